#include "manager/pip/driver/outcome.h"

#include "lib/os/file.h"
#include "manager/pip/driver/interpreter.h"
#include "manager/pip/root/distribution.h"
#include "registry/pypi/names.h"

#include <sys/stat.h>

static distributionv
present(struct job *job)
{
    struct arena *a = job->arena;
    strv sites = interpreter_sites(job);
    const char *target = text_or(words_value(&job->step->words, "target"), env_get(job->env, "PIP_TARGET"));
    if (target)
        strv_add_once(a, &sites, target);

    distributionv all = { 0 };
    EACH (site, sites) {
        distributionv found = distributions_in(a, *site);
        EACH (d, found)
            PUSH(a, all, *d);
    }
    return all;
}

/* It differs once the same version has been installed again. */
static const char *
identity_of(struct arena *a, const struct distribution *d)
{
    struct stat st;
    if (stat(d->info, &st) < 0)
        return d->info;
    return text_format(a, "%s %lld.%ld", d->info, (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

struct table
outcome_before(struct job *job)
{
    struct table known = { 0 };
    distributionv all = present(job);
    EACH (d, all) {
        table_put(job->arena, &known, identity_of(job->arena, d), d);
        table_put(job->arena, &known, d->name, d);
    }
    return known;
}

static installedv
from_report(struct arena *a, const char *report)
{
    installedv installed = { 0 };
    JSON_EACH (item, json_get(file_json(a, report), "install")) {
        const char *name = json_get_text(json_get(item, "metadata"), "name");
        const char *version = json_get_text(json_get(item, "metadata"), "version");
        if (name && version)
            PUSH(a, installed, (struct installed){ pypi_ecosystem.name_normal(a, name), version });
    }
    return installed;
}

installedv
outcome_installed(struct job *job, const char *report, const struct table *before)
{
    struct arena *a = job->arena;
    if (file_exists(report))
        return from_report(a, report);

    installedv installed = { 0 };
    distributionv all = present(job);
    EACH (d, all)
        if (!table_get(before, identity_of(a, d)))
            PUSH(a, installed, (struct installed){ d->name, d->version });
    if (installed.n > 0)
        return installed;

    /* pip may have been sent to a place that is not known here. */
    EACH (each, job->expected)
        if (!table_get(before, each->name))
            PUSH(a, installed, *each);
    return installed;
}
