#include "manager/uv/driver/needs.h"

#include "manager/uv/driver/gated.h"
#include "manager/uv/driver/indexes.h"
#include "manager/uv/driver/tools.h"
#include "runner/job/directory.h"
#include "runner/job/registry.h"

/* The typed options that choose the environment. */
#define ENVIRONMENT                                                                                                    \
    "python system no-system target prefix python-version python-platform universal break-system-packages project "    \
    "config-file no-config cache-dir no-cache managed-python no-managed-python"

/* Without an index, uv succeeds only if the REQUIREMENT is met, or does not apply. */
static bool
needs_no_index(struct job *job, strv args, const char *requirement)
{
    struct arena *a = job->arena;
    const char *file = job_write(job, text_format(a, "needs-%u.txt", uv_state(job)->files_written++), requirement);
    if (!file)
        return false;
    strv_extend(a, &args, STRV(a, file, "--no-index", "--no-deps"));
    return uv_succeeds_offline(job, args, NULL);
}

/* The words before a file of requirements; none if the verb has no such trial. */
static strv
trial_args(const struct job *job, const char *name)
{
    struct arena *a = job->arena;
    const char *verb = job->step->verb;
    if (text_eq(verb, "pip compile"))
        return uv_with_options(job, STRV(a, "pip", "compile"), ENVIRONMENT);

    strv args = STRV(a, "pip", "install", "--dry-run");
    if (text_among(text_after(verb, "pip "), "install sync"))
        args = uv_with_options(job, args, ENVIRONMENT);
    else if (text_eq(verb, "tool install") && name)
        PUSH(a, args, text_format(a, "--python=%s/%s/bin/python", uv_tools_directory(job), name));
    else
        return (strv){ 0 };
    PUSH(a, args, "--requirement");
    return args;
}

/* Which extras are on depends on what asks for the package. */
static bool
is_ruled_out(struct job *job, const struct package *package)
{
    if (!package->marker || strstr(package->marker, "extra"))
        return false;
    strv args = trial_args(job, NULL);
    return args.n > 0 && needs_no_index(job, args, text_format(job->arena, "pkgwicket-none ; %s\n", package->marker));
}

void
uv_needs_drop_unused(struct job *job, struct step *draft)
{
    packagev used = { 0 };
    EACH (package, draft->packages) {
        bool is_remote = package->origin == ORIGIN_URL || package->origin == ORIGIN_GIT;
        if (is_remote && is_ruled_out(job, package))
            continue;
        if (is_remote)
            package->conditional = false;
        PUSH(job->arena, used, *package);
    }
    draft->packages = used;
}

static bool
is_installed(struct job *job, const char *name, const char *range)
{
    strv args = trial_args(job, name);
    return args.n > 0 && needs_no_index(job, args, text_format(job->arena, "%s%s\n", name, range));
}

static bool
is_satisfied(struct job *job, const struct verdict *stop)
{
    const char *name = stop->subject.name;
    if (!verdict_holds(*stop) || !subject_is_release(&stop->subject))
        return false;

    bool is_named = false;
    EACH (package, job->step->packages) {
        if (package->origin != ORIGIN_REGISTRY || !text_eq(package->name, name))
            continue;
        if (!is_installed(job, name, package->range))
            return false;
        is_named = true;
    }
    return is_named || is_installed(job, name, text_format(job->arena, "==%s", text_or(stop->subject.version, "")));
}

void
uv_needs_excuse_installed(struct job *job)
{
    if (words_last(&job->step->words, "reinstall force-reinstall reinstall-package force isolated"))
        return;
    if (text_eq(job->step->verb, "pip compile"))
        return;

    const verdictv stops = job->stops;
    job->stops = (verdictv){ 0 };
    EACH (stop, stops)
        if (!is_satisfied(job, stop))
            job_add(job, *stop);
}

/* The explicit indexes that may have NAME. */
static strv
tied_registries(struct job *job, const char *name)
{
    strv urls = { 0 };
    EACH (index, uv_state(job)->indexes)
        if (index->role == UV_ROLE_EXPLICIT && name && strv_has(uv_names_tied_to(job, index->url), name))
            PUSH(job->arena, urls, policy_registry(job->policy, job->step->ecosystem, index->url)->url);
    return urls;
}

bool
uv_needs_judge(struct job *job)
{
    struct arena *a = job->arena;
    packagev untied = { 0 };
    EACH (package, job->step->packages) {
        if (job->step->no_index && !package->locked)
            continue;
        strv registries = tied_registries(job, package->name);
        if (registries.n == 0) {
            PUSH(a, untied, *package);
            continue;
        }
        /* A marker may leave it to the other indexes here. */
        strv_extend(a, &registries, job->registries);
        registry_judge(job, (packagev){ .v = package, .n = 1 },
                       (struct asking){ .registries = registries, .alone = true });
    }
    registry_judge(job, untied, (struct asking){ .registries = job->registries });

    uv_needs_excuse_installed(job);
    return job->stops.n == 0;
}
