#include "manager/uv/driver/sources.h"

#include "lib/base/url.h"
#include "manager/uv/driver/manifests.h"
#include "runner/job/foreign.h"

static struct step *
step_with(struct job *job, void (*add)(struct job *, struct uv_manifest *, struct step *))
{
    struct step *step = step_copy(job->arena, job->step);
    step->packages = (packagev){ 0 };
    EACH (manifest, uv_state(job)->manifests)
        add(job, *manifest, step);
    EACH (package, step->packages)
        package->conditional = false;
    return step;
}

static bool
all_pass(struct job *job, struct step *step)
{
    if (job_add(job, step_refusal(job->arena, step, job->policy)))
        foreign_pin_all(job, step);
    return job->stops.n == 0;
}

static bool
is_being_removed(const struct job *job, const struct package *package)
{
    if (!text_eq(job->step->verb, "remove"))
        return false;
    EACH (operand, job->step->words.operands)
        if (text_eq(job->step->ecosystem->name_normal(job->arena, *operand), package->name))
            return true;
    return false;
}

bool
uv_sources_may_resolve(struct job *job)
{
    struct step *step = step_with(job, uv_manifest_add_foreign);
    packagev kept = { 0 };
    EACH (package, step->packages)
        if (!is_being_removed(job, package))
            PUSH(job->arena, kept, *package);
    step->packages = kept;
    return all_pass(job, step);
}

bool
uv_sources_may_build(struct job *job)
{
    return all_pass(job, step_with(job, uv_manifest_add_foreign_to_build));
}

packagev
uv_sources_approved(struct job *job)
{
    packagev approved = { 0 };
    if (!foreign_any_approved(job, SUBJECT_GIT))
        return approved;

    struct step *step = step_with(job, uv_manifest_add_foreign);
    EACH (package, step->packages) {
        struct url url;
        bool has_login = url_parse(job->arena, text_after(package->source, "git+"), &url) && url.userinfo;
        if (has_login && !verdict_stops(foreign_pin(job, step, package)))
            PUSH(job->arena, approved, *package);
    }
    return approved;
}
