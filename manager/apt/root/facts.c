/* What libapt-pkg says about a transaction, and the verdict on it. */
#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "manager/apt/root/driver.h"
#include "manager/apt/root/guard.h"
#include "registry/apt/names.h"

#include <unistd.h>

strv
apt_cache_settings(struct arena *a)
{
    /* apt would write the other one, which has dpkg's state too, anew after each install. That costs more than it
     * saves. */
    return STRV(a,
                "Dir::Cache::pkgcache=", text_format(a, "Dir::Cache::srcpkgcache=%s/srcpkgcache.bin", layout()->cache));
}

/* A bundle's helper does not load where libapt-pkg is another version; its twin then asks apt's own programs. */
int
apt_run_helper(struct arena *a, strv args, struct buf *output, struct error *error)
{
    enum { NOT_LOADED = 127 };
    const struct layout *l = layout();
    struct spawn spawn = { .argv = STRV(a, layout_program(a, "pkgwicket-apt")),
                           .env = STRV(a, "PATH=" DISTRIBUTION_PATH),
                           .cwd = "/",
                           .clean = true,
                           .in = SPAWN_NULL,
                           .err = l->bundle ? SPAWN_NULL : 0 };
    strv_extend(a, &spawn.argv, args);
    int status = file_exists(layout_program(a, "pkgwicket-apt")) || !l->bundle
                     ? spawn_capture(spawn, 300, output, error)
                     : NOT_LOADED;
    if (status != NOT_LOADED || !l->bundle)
        return status;
    spawn.argv.v[0] = layout_program(a, "pkgwicket-apt-tools");
    return spawn_capture(spawn, 300, output, error);
}

const struct json *
apt_ask_helper(struct job *job, const char *verb, strv settings, strv names)
{
    struct arena *a = job->arena;
    struct buf output = { .arena = a };
    struct error error;
    strv argv = STRV(a, verb);
    strv_extend(a, &argv, apt_cache_settings(a));
    strv_extend(a, &argv, settings);
    PUSH(a, argv, "--");
    strv_extend(a, &argv, names);
    int status = apt_run_helper(a, argv, &output, &error);
    const struct json *answer = status == 0 ? json_parse(a, buf_text(&output)) : NULL;
    if (json_get(answer, "changes") && !json_get(answer, "failure"))
        return answer;
    if (status >= 0)
        error_set(&error, "apt's cache cannot be read: %s",
                  text_or(json_get_text(answer, "failure"), "the helper failed"));
    job_fault(job, &error);
    return NULL;
}

static apt_effectv
effects_of(struct arena *a, const struct json *changes)
{
    apt_effectv effects = { 0 };
    JSON_EACH (change, changes) {
        struct apt_effect effect = { .name = json_get_text(change, "name"), .arch = json_get_text(change, "arch") };
        if (!json_get_bool(change, "remove"))
            effect.version = json_get_text(change, "version");
        PUSH(a, effects, effect);
    }
    return effects;
}

bool
apt_judge_changes(struct job *job, const struct json *changes)
{
    struct arena *a = job->arena;
    struct json *third_party = json_array(a), *request = client_request(a, "judge");
    if (job->step->elevated)
        apt_guard(job, effects_of(a, changes));
    JSON_EACH (change, changes) {
        const char *name = text_or(json_get_text(change, "name"), ""),
                   *version = text_or(json_get_text(change, "version"), "");
        if (json_get_bool(change, "remove")) {
            job_add(job, release_removal(a, job->policy, &apt_ecosystem, name, json_get_bool(change, "essential")));
            continue;
        }
        PUSH(a, job->expected, (struct installed){ name, version });
        job_add(job, release_denial(a, job->policy, &apt_ecosystem, name, version));
        if (json_get_bool(change, "distribution"))
            continue;
        struct json *item = json_object(a);
        json_put_text(a, item, "name", name);
        json_put_text(a, item, "range", version);
        json_put_text(a, item, "source", json_get_text(change, "uri"));
        json_put(a, third_party, NULL, item);
    }
    json_put_text(a, request, "ecosystem", "apt");
    json_put(a, request, "packages", third_party);
    if (third_party->first && !job->stops.n)
        job_ask(job, request);
    return !job->stops.n;
}
