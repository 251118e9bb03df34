#include "manager/uv/driver/gated.h"

#include "lib/base/no_proxy.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/driver/config.h"
#include "runner/job/git_guard.h"
#include "runner/job/registry.h"

/* uv keeps its cache by the index's URL, so a port for each run would make every run cold. */
const char *
uv_index_url(const struct job *job, const char *url)
{
    const char *base = job->gate;
    if (job->fixed_port)
        base = text_format(job->arena, "http://run:%s@127.0.0.1:%d", job->token, job->fixed_port);
    return python_index_url(job, base, url);
}

/* The last option may have a value of its own after it. */
static strv
with_typed_indexes_replaced(const struct job *job, strv args, size_t options_end)
{
    struct arena *a = job->arena;
    strv replaced = strv_from(a, args, 0);
    EACH (index, job->step->indexes) {
        if (index->where || index->class == OPTION_LINKS)
            continue;
        for (size_t i = 0; i < replaced.n && i < options_end + 2; i++)
            if (text_ends(replaced.v[i], index->url))
                replaced.v[i] = text_replace(a, replaced.v[i], index->url, uv_index_url(job, index->url));
    }
    return replaced;
}

static strv
more_index_urls(const struct job *job)
{
    strv urls = { 0 };
    for (size_t i = 1; i < job->registries.n; i++)
        PUSH(job->arena, urls, uv_index_url(job, job->registries.v[i]));
    return urls;
}

/* Not as options, as `uv pip compile` writes those into its output. */
static void
point_by_variables(struct job *job)
{
    struct arena *a = job->arena;
    uv_config_unset_indexes(job);
    env_set(a, &job->env, "UV_DEFAULT_INDEX", uv_index_url(job, python_first_registry(job)));
    strv more = more_index_urls(job);
    if (more.n > 0)
        env_set(a, &job->env, "UV_INDEX", strv_join(a, more, " "));
    git_guard(job, &job->env, true);
}

/* Not as variables, as the program that uv starts would inherit those. */
static strv
pointed_by_options(const struct job *job, strv args, size_t options_end)
{
    struct arena *a = job->arena;
    strv all = strv_from(a, (strv){ .v = args.v, .n = options_end }, 0);
    if (!words_last(&job->step->words, "default-index"))
        PUSH(a, all, text_format(a, "--default-index=%s", uv_index_url(job, python_first_registry(job))));
    strv more = more_index_urls(job);
    EACH (url, more)
        PUSH(a, all, text_format(a, "--index=%s", *url));
    strv_extend(a, &all, strv_from(a, args, options_end));
    return all;
}

/* uv lists what it has installed as " + name==version". */
static void
read_installed(struct job *job, const char *output)
{
    struct arena *a = job->arena;
    strv lines = text_lines(a, text_without_colours(a, output));
    EACH (line, lines) {
        const char *entry = text_after(*line, " + ");
        if (!entry || !strstr(entry, "=="))
            continue;
        const char *equals = strstr(entry, "==");
        const char *version = equals + strlen("==");
        PUSH(a, job->record.installed,
             (struct installed){ text_slice(a, entry, (size_t)(equals - entry)),
                                 text_slice(a, version, strcspn(version, " \r")) });
    }
}

int
uv_run_gated(struct job *job, strv args, size_t options_end)
{
    struct launch launch = { .args = with_typed_indexes_replaced(job, args, options_end) };
    if (job->step->action == ACTION_EXECUTE)
        launch.args = pointed_by_options(job, launch.args, options_end);
    else
        point_by_variables(job);
    no_proxy_add_loopback(job->arena, job->env, &job->env);

    int status = launch_run(job, &launch);
    if (status == 0 && !words_flag(&job->step->words, "dry-run"))
        read_installed(job, buf_text(&launch.output));
    if (status == 0 && job->record.installed.n == 0 && job->request->tool)
        job->record.installed = job->expected;
    registry_explain(job, status, buf_text(&launch.output));
    return status;
}
