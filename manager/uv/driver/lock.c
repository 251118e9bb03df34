#include "manager/uv/driver/lock.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/grammar/grammar.h"
#include "manager/uv/grammar/lockfile.h"
#include "runner/job/ask.h"
#include "runner/job/caller.h"
#include "runner/job/foreign.h"
#include "runner/job/registry.h"

/* Any registry that policy knows may be a lock's, and a file is the same from each. */
static strv
registries_of(const struct job *job, const struct json *lock)
{
    strv registries = strv_from(job->arena, job->registries, 0);
    JSON_EACH (entry, json_get(lock, "package")) {
        const char *url = json_get_text(json_get(entry, "source"), "registry");
        const struct registry *known = policy_registry(job->policy, &pypi_ecosystem, url);
        if (known)
            strv_add_once(job->arena, &registries, known->url);
    }
    return registries;
}

void
uv_lock_judge(struct job *job, const struct uv_project *project)
{
    struct arena *a = job->arena;
    const char *path = uv_lock_path(job, project);
    struct error error = { "" };
    const struct json *lock = path ? caller_toml(job, path, &error) : NULL;
    if (*error.text) {
        job_add(job, verdict_stop(a, REASON_BAD_NAME, "Write it anew with `uv lock`.", "%s.", error.text));
        return;
    }

    struct step locked = { .ecosystem = &pypi_ecosystem, .grammar = &uv_grammar, .frontend = &uv_frontend };
    if (!job_add(job, lockfile_uv(a, lock, &locked)) || !job_open(job))
        return;
    foreign_pin_all(job, &locked);
    registry_judge(job, locked.packages, (struct asking){ .registries = registries_of(job, lock) });
}

/* uv writes a registry's URL without its last slash, unless it was given one. */
static const char *
registry_as_spelled(const struct job *job, const char *old_lock)
{
    struct arena *a = job->arena;
    const char *url = text_or(python_first_registry(job), "/");
    if (old_lock && strstr(old_lock, text_format(a, "\"%s\"", url)))
        return url;
    return text_slice(a, url, strlen(url) - 1);
}

/* The first quoted URL of the gate's in TEXT, as long as that has the gate for a registry; or NULL. */
static const char *
next_gate_url(struct arena *a, const char *text)
{
    const char *registry = strstr(text, "registry = \"http://127.0.0.1:");
    if (!registry || !strstr(registry, URL_GATE_SEGMENT))
        return NULL;
    const char *start = strstr(text, URL_GATE_SEGMENT);
    while (start > text && start[-1] != '"')
        start--;
    return text_slice(a, start, strcspn(start, "\""));
}

const char *
uv_lock_without_gate(const struct job *job, const char *lock, const char *old_lock)
{
    const char *registry = registry_as_spelled(job, old_lock);
    for (const char *url = next_gate_url(job->arena, lock); url; url = next_gate_url(job->arena, lock))
        lock = text_replace(job->arena, lock, url, registry);
    return lock;
}
