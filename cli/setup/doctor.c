#include "cli/setup/doctor.h"

#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/sandbox.h"
#include "lib/os/spawn.h"
#include "lib/state/layout.h"
#include "registry/pypi/names.h"

#include <grp.h>
#include <unistd.h>

static const char *const states[] = { [FINDING_ON] = "on", [FINDING_NOTE] = "note", [FINDING_OFF] = "off" };

void
doctor_find(struct doctor *d, const char *topic, enum finding_state state, const char *remedy, const char *format, ...)
{
    struct arena *a = d->arena;
    struct json *finding = json_object(a);
    va_list args;
    va_start(args, format);
    json_put_text(a, finding, "topic", topic);
    json_put_text(a, finding, "state", states[state]);
    json_put_text(a, finding, "detail", url_redact(a, text_vformat(a, format, args)));
    json_put_text(a, finding, "remedy", remedy);
    va_end(args);
    json_put(a, d->findings, NULL, finding);
    d->failed |= state == FINDING_OFF;
}

const char *
doctor_try(struct doctor *d, strv argv, int *status)
{
    struct buf output = { .arena = d->arena };
    struct error error;
    struct spawn spawn = { .argv = argv,
                           .env = d->env,
                           .in = SPAWN_NULL,
                           .err = SPAWN_CAPTURED,
                           .user = &d->user,
                           .cwd = d->user.uid == geteuid() ? NULL : "/" };
    *status = spawn_capture(spawn, 60, &output, &error);
    return *status < 0 ? text_copy(d->arena, error.text) : text_trim(d->arena, buf_text(&output));
}

static void
try_data(struct doctor *d, const struct json *status)
{
    struct arena *a = d->arena;
    time_t built = json_get_number(status, "feed_built");
    if (!built)
        doctor_find(d, "malware feed", FINDING_NOTE, "pkgwicket feed update",
                    "there is none, so only age stops known malware");
    else
        doctor_find(d, "malware feed", time(NULL) - built > 7L * DAY ? FINDING_NOTE : FINDING_ON,
                    time(NULL) - built > 7L * DAY ? "pkgwicket feed update" : NULL, "%lld advisories, built %s",
                    json_get_number(status, "advisories"), date_ago(a, built, time(NULL)));
    EACH_SERVED_ECOSYSTEM (e)
        if (d->rules.policy.lookalikes && policy_section(&d->rules.policy, e)->upstream.url &&
            !file_exists(layout_popular(a, ecosystem_name(e))))
            doctor_find(d, "lookalikes", FINDING_NOTE, "pkgwicket popular update",
                        "there is no list of popular %s names, so none is held as a lookalike", ecosystem_name(e));
}

static void
try_service(struct doctor *d)
{
    struct arena *a = d->arena;
    struct api_failure failure;
    const struct json *status = api_ask(a, client_request(a, "status"), false, &failure);
    if (!status || json_get_text(status, "fault")) {
        doctor_find(d, "service", FINDING_OFF, status ? "Mend that file." : "As root: pkgwicket start", "%s",
                    text_or(json_get_text(status, "fault"), failure.error.text));
        return;
    }
    doctor_find(d, "service", FINDING_ON, NULL, "version %s, process %lld", json_get_text(status, "version"),
                json_get_number(status, "pid"));
    if (json_get_number(status, "port") != d->rules.policy.port)
        doctor_find(
            d, "index", FINDING_OFF,
            "End the program that has it, or set `port` and run `pkgwicket setup`; then: pkgwicket start --restart",
            "the service does not have port %lld", d->rules.policy.port);
    if (json_get_text(status, "log"))
        doctor_find(d, "log", FINDING_OFF, "Make room on its disk; installs are refused until then.", "%s",
                    json_get_text(status, "log"));
    JSON_EACH (r, json_get(api_ask(a, client_request(a, "probe"), true, &failure), "registries")) {
        const char *name = json_get_text(r, "ecosystem"), *url = json_get_text(r, "url"),
                   *topic = text_format(a, "%s registry", name);
        if (json_get_text(r, "failure"))
            doctor_find(d, topic, FINDING_NOTE,
                        "Check the network, and the proxy, authorities and credentials in network.conf.",
                        "%s is unavailable: %s", url, json_get_text(r, "failure"));
        else if (json_get_bool(r, "undated"))
            doctor_find(
                d, topic, FINDING_NOTE,
                text_format(
                    a, "Set %s.dates to a registry that has them, or %s.min_name_age and %s.min_release_age to \"0\".",
                    name, name, name),
                "%s gives no dates, so every install is held as undated", url);
        else
            doctor_find(d, topic, FINDING_ON, NULL, "%s answers", url);
    }
    try_data(d, status);
}

static void
find_uncovered(struct doctor *d)
{
    struct arena *a = d->arena;
    strv names = text_split(a, "yarn pnpm bun deno poetry pdm pipenv pipx conda mamba micromamba cargo gem go composer",
                            " "),
         found = { 0 };
    EACH (name, names)
        if (program_find(a, *name, text_or(env_get(d->env, "PATH"), SYSTEM_PATH)))
            PUSH(a, found, *name);
    if (found.n)
        doctor_find(d, "other managers", FINDING_NOTE,
                    "Remove them from the image, or cut the network down to `pkgwicket hosts`.",
                    "present, and not covered: %s", strv_join(a, found, ", "));
}

static void
find_sandbox(struct doctor *d)
{
    if (sandbox_available())
        doctor_find(d, "sandbox", FINDING_ON, NULL, "Landlock ABI %d, and seccomp", sandbox_abi());
    else
        doctor_find(d, "sandbox", FINDING_NOTE, "Use Linux 5.19 or later with Landlock, and let the container use it.",
                    "there is none: this kernel lacks seccomp, or Landlock ABI %d. Installs under sudo still run as a "
                    "build user, and a source distribution that pip.build does not list is held",
                    SANDBOX_OLDEST_ABI);
}

/* Root asks on an agent's behalf: the one that is named, or else the group's first member. */
static bool
choose_user(struct doctor *d, const char *name)
{
    const struct group *group = geteuid() == 0 ? getgrnam(GATE_GROUP) : NULL;
    d->user = user_by_id(d->arena, geteuid());
    name = name ? name : group ? text_copy(d->arena, group->gr_mem[0]) : NULL;
    if (name && (!user_by_name(d->arena, name, &d->user) || (geteuid() != 0 && d->user.uid != geteuid())))
        return false;
    if (d->user.uid != geteuid())
        env_set(d->arena, &d->env, "HOME", d->user.home);
    return true;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct doctor d = { .arena = a, .env = call->env, .findings = json_array(a) };
    if (!choose_user(&d, words_value(&call->words, "user")))
        return command_usage_error(call, "--user takes an existing user, and only root may name another.");
    rules_load(a, &d.rules);
    if (verdict_stops(d.rules.fault))
        doctor_find(&d, "policy", FINDING_OFF, "Mend that file; installs are refused until then.", "%s",
                    d.rules.fault.cause);
    else
        doctor_find(&d, "policy", d.rules.policy.observe ? FINDING_NOTE : FINDING_ON, NULL, "%s%s", d.rules.policy.hash,
                    d.rules.policy.observe ? ", in observe mode: what is too new is let through" : "");
    if (!file_exists(layout()->setup)) {
        doctor_find(&d, "setup", FINDING_OFF, "As root: pkgwicket setup --user NAME", "the gate is not set up");
    } else {
        try_service(&d);
        if (layout()->private_state) {
            doctor_find(&d, "setup", FINDING_NOTE, NULL, "for one user, without sudo and apt: a guardrail");
        } else {
            doctor_sudo(&d);
            doctor_apt(&d);
        }
        doctor_managers(&d);
        find_sandbox(&d);
        find_uncovered(&d);
    }

    struct json *result = json_object(a);
    json_put_bool(a, result, "ok", !d.failed);
    json_put_text(a, result, "user", d.user.name);
    json_put(a, result, "findings", d.findings);
    if (words_flag(&call->words, "json"))
        print_json(a, result);
    JSON_EACH (f, words_flag(&call->words, "json") ? NULL : d.findings) {
        print_line(a, "%-4s  %s: %s", json_get_text(f, "state"), json_get_text(f, "topic"), json_get_text(f, "detail"));
        if (json_get_text(f, "remedy"))
            print_line(a, "      %s", json_get_text(f, "remedy"));
    }
    return d.failed;
}

const struct command doctor_command = { "doctor",
                                        NULL,
                                        "Try each door, and say how to mend what is off.",
                                        "Tries sudo, apt's hook, the wrappers, each manager's settings, the service "
                                        "and the registries. It exits 1 if a door that was set up is off.\n\n"
                                        "It is best run by the agent, with the agent's own PATH. Run by root, it tries "
                                        "the doors as the first member of the group pkgwicket.",
                                        { JSON_OPTION, { "user", "NAME", "Try the doors as NAME." } },
                                        .run = run };
