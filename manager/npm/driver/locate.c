#include "manager/npm/driver/locate.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "manager/npm/driver/own_rights.h"
#include "manager/npm/root/prefix.h"
#include "runner/job/survey.h"

/* npx has a directory for each list of packages, and other commands may fill theirs while this one's program runs. */
static void
watch_npx_cache(struct job *job, const struct npm_facts *facts)
{
    struct arena *a = job->arena;
    const char *pattern = "_npx/*/node_modules";
    EACH (package, job->step->packages) {
        const char *name = text_or(package->alias, package->name);
        if (!name)
            continue;
        const char *back = strchr(name, '/') ? "../.." : "..";
        pattern = text_format(a, "_npx/*/node_modules/%s/%s", file_glob_literal(a, name), back);
    }
    survey_watch(job, npm_config_cache(job, facts->settings), pattern);
}

static bool
may_be_global(const struct job *job, const struct npm_facts *facts)
{
    if (npm_config_is_global(job) || text_eq(job->step->verb, "link"))
        return true;
    return npm_config_get(facts->settings, "global") || npm_config_get(facts->settings, "location");
}

/* Where node is a shim, the real prefixes lie beside it, as nodenv, asdf and mise keep them. */
static void
watch_global(struct job *job, const struct npm_facts *facts)
{
    struct arena *a = job->arena;
    survey_watch(job, npm_config_global_prefix(job, facts->settings), NPM_MODULES);

    const char *node = program_find(a, "node", text_or(env_get(job->env, "PATH"), ""));
    if (!text_ends(node, "/shims/node"))
        return;
    const char *home = text_dirname(a, text_dirname(a, node));
    survey_watch(job, home, "versions/*/" NPM_MODULES);
    survey_watch(job, home, "installs/node*/*/" NPM_MODULES);
}

void
npm_locate(struct job *job)
{
    const struct npm_facts *facts = job->state;
    if (job->step->action == ACTION_EXECUTE) {
        watch_npx_cache(job, facts);
        return;
    }

    const char *root = facts->workspace.root;
    if (root) {
        job->record.target.project = text_or(file_real(job->arena, root), root);
        survey_watch(job, root, "node_modules");
    }
    if (may_be_global(job, facts))
        watch_global(job, facts);
}
