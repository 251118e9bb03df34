/* The part of `pkgwicket doctor` that asks the service. */
#include "cli/api.h"
#include "cli/managers.h"
#include "cli/setup/doctor.h"
#include "lib/base/date.h"
#include "lib/os/file.h"
#include "lib/state/layout.h"

#define UPDATE_FEED "pkgwicket feed update"
#define STALE_FEED_AGE (7L * DAY)

static void
check_feed(struct doctor *d, const struct json *status)
{
    time_t built = json_get_number(status, "feed_built");
    if (!built) {
        doctor_find(d, "malware feed", FINDING_NOTE, UPDATE_FEED, "there is none, so only age stops known malware");
        return;
    }

    time_t now = time(NULL);
    const char *detail = text_format(d->arena, "%lld advisories, built %s", json_get_number(status, "advisories"),
                                     date_ago(d->arena, built, now));
    if (now - built > STALE_FEED_AGE)
        doctor_find(d, "malware feed", FINDING_NOTE, UPDATE_FEED, "%s", detail);
    else
        doctor_find(d, "malware feed", FINDING_ON, NULL, "%s", detail);
}

static void
check_popular_names(struct doctor *d)
{
    if (!d->rules.policy.lookalikes)
        return;

    EACH_SERVED_ECOSYSTEM (e) {
        if (!policy_section(&d->rules.policy, e)->upstream.url || !managers_have_popular_source(e))
            continue;
        if (!file_exists(layout_popular(d->arena, ecosystem_name(e))))
            doctor_find(d, "lookalikes", FINDING_NOTE, "pkgwicket popular update",
                        "there is no list of popular %s names, so none is held as a lookalike", ecosystem_name(e));
    }
}

/* PROBE is what the service says of one registry. */
static void
check_registry(struct doctor *d, const struct json *probe)
{
    struct arena *a = d->arena;
    const char *name = json_get_text(probe, "ecosystem");
    const char *url = json_get_text(probe, "url");
    const char *failure = json_get_text(probe, "failure");
    const char *topic = text_format(a, "%s registry", name);

    if (failure) {
        const char *remedy = "Check the network, and the proxy, authorities and credentials in network.conf.";
        doctor_find(d, topic, FINDING_NOTE, remedy, "%s is unavailable: %s", url, failure);
    } else if (json_get_bool(probe, "undated")) {
        const char *remedy = text_format(
            a, "Set %s.dates to a registry that has them, or %s.min_name_age and %s.min_release_age to \"0\".", name,
            name, name);
        doctor_find(d, topic, FINDING_NOTE, remedy, "%s gives no dates, so every install is held as undated", url);
    } else {
        doctor_find(d, topic, FINDING_ON, NULL, "%s answers", url);
    }
}

static void
check_port_and_log(struct doctor *d, const struct json *status)
{
    if (json_get_number(status, "port") != d->rules.policy.port) {
        const char *remedy =
            "End the program that has it, or set `port` and run `pkgwicket setup`; then: pkgwicket start --restart";
        doctor_find(d, "index", FINDING_OFF, remedy, "the service does not have port %lld", d->rules.policy.port);
    }

    const char *log_fault = json_get_text(status, "log");
    if (log_fault)
        doctor_find(d, "log", FINDING_OFF, "Make room on its disk; installs are refused until then.", "%s", log_fault);
}

void
doctor_check_service(struct doctor *d)
{
    struct arena *a = d->arena;
    struct api_failure failure;
    const struct json *status = api_ask(a, client_request(a, "status"), false, &failure);
    if (!status) {
        doctor_find(d, "service", FINDING_OFF, "As root: pkgwicket start", "%s", failure.error.text);
        return;
    }
    const char *fault = json_get_text(status, "fault");
    if (fault) {
        doctor_find(d, "service", FINDING_OFF, "Mend that file.", "%s", fault);
        return;
    }

    doctor_find(d, "service", FINDING_ON, NULL, "version %s, process %lld", json_get_text(status, "version"),
                json_get_number(status, "pid"));
    check_port_and_log(d, status);

    const struct json *probes = api_ask(a, client_request(a, "probe"), true, &failure);
    JSON_EACH (probe, json_get(probes, "registries"))
        check_registry(d, probe);

    check_feed(d, status);
    check_popular_names(d);
}
