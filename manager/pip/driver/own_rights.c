#include "manager/pip/driver/own_rights.h"

#include "lib/base/netrc.h"
#include "lib/base/no_proxy.h"
#include "lib/base/url.h"
#include "manager/pip/driver/build_shell.h"
#include "manager/pip/driver/needless.h"
#include "manager/pip/driver/python.h"
#include "runner/job/directory.h"
#include "runner/job/git_guard.h"
#include "runner/job/manager.h"
#include "runner/job/registry.h"

static bool
names_other_index(const struct step *step)
{
    EACH (index, step->indexes)
        if (index->class != OPTION_LINKS && !url_is_gate(index->url))
            return true;
    return false;
}

static const char *
index_lines(const struct job *job)
{
    struct buf lines = { .arena = job->arena };
    const char *option = "--index-url";
    EACH (url, job->registries) {
        buf_printf(&lines, "%s %s\n", option, python_index_url(job, job->gate, *url));
        option = "--extra-index-url";
    }
    return buf_text(&lines);
}

static strv
gate_options(struct job *job)
{
    struct arena *a = job->arena;
    strv options = STRV(a, "--disable-pip-version-check", text_format(a, "--proxy=%s", job->gate),
                        text_format(a, "--index-url=%s", python_index_url(job, job->gate, python_first_registry(job))));

    /* An --index-url in a requirements file replaces every index that came before it, so the gate's file comes last. */
    if (names_other_index(job->step)) {
        const char *file = job_write(job, "indexes.txt", index_lines(job));
        PUSH(a, options, text_format(a, "--requirement=%s", text_or(file, "")));
    }
    return options;
}

/* Where pip writes down the files' own URLs it fetches them itself, and the gate's index URL has no login for that. */
static void
lend_logins(struct job *job)
{
    struct arena *a = job->arena;
    if (!job->writes_lock || job->logins.n == 0)
        return;

    /* Of two entries for one machine, Python takes the last. */
    struct buf entries = { .arena = a };
    EACH (login, job->logins) {
        struct url url;
        if (url_parse(a, login->url, &url))
            buf_printf(&entries, "machine %s login %s password %s\n", url.host, netrc_quote(a, login->user),
                       netrc_quote(a, text_or(login->password, "")));
    }
    env_set(a, &job->env, "NETRC", job_write(job, "netrc", buf_text(&entries)));
}

/* Variables, as a pip that is too old for a setting ignores it there, and builds inherit them. */
static void
set_variables(struct job *job)
{
    struct arena *a = job->arena;
    strv *env = &job->env;
    env_set(a, env, "PIP_PROXY", job->gate);
    no_proxy_add_loopback(a, *env, env);

    /* With a proxy of its own, a newer pip no longer reads these. */
    const char *certificates = text_or(env_get(*env, "REQUESTS_CA_BUNDLE"), env_get(*env, "CURL_CA_BUNDLE"));
    if (certificates && *certificates && !env_get(*env, "PIP_CERT"))
        env_set(a, env, "PIP_CERT", certificates);

    if (!env_get(*env, "PIP_TIMEOUT") && !env_get(*env, "PIP_DEFAULT_TIMEOUT"))
        env_set(a, env, "PIP_TIMEOUT", "600"); /* the gate has a file whole before it sends any of it */
    git_guard(job, env, true);
}

bool
pip_prepare_environment(struct job *job)
{
    if (!pip_builds_watch(job))
        return false;
    set_variables(job);
    return true;
}

static int
rerun(void *context, struct launch *launch)
{
    struct job *job = context;
    env_set(job->arena, &job->env, "PIP_DRY_RUN", "1");
    return launch_run(job, launch);
}

strv
pip_point_at_gate(struct job *job)
{
    strv args = manager_typed_args(job, gate_options(job));
    lend_logins(job);
    if (job->stops.n == 0)
        pip_prepare_environment(job);
    return args;
}

int
pip_run_with_own_rights(struct job *job)
{
    struct launch launch = { .args = pip_point_at_gate(job) };
    if (job->stops.n > 0)
        return EXIT_UNAVAILABLE;

    int status = launch_run(job, &launch);
    const struct json *found = registry_explain(job, status, buf_text(&launch.output));
    if (status == 0)
        needless_forget_installed(job);
    else
        python_explain_conflict(job, found, &launch, rerun, job);
    return status;
}
