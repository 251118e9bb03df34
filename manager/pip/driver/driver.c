/* Judges a pip command. With the caller's own rights, runs it against the run's index, with the gate as its proxy. */
#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/pypi/names.h"
#include "runner/job/foreign.h"
#include "runner/job/manager.h"
#include "runner/job/registry.h"
#include "runner/root/install.h"

static strv
config_files(struct job *job)
{
    struct arena *a = job->arena;
    const char *home = text_or(env_get(job->env, "HOME"), job->request->caller.home),
               *named = env_get(job->env, "PIP_CONFIG_FILE");
    const char *config = text_or(env_get(job->env, "XDG_CONFIG_HOME"), text_path(a, home, ".config"));
    strv program = manager_argv(job), files = STRV(a, "/etc/xdg/pip/pip.conf", "/etc/pip.conf");
    if (text_eq(named, "/dev/null"))
        return (strv){ 0 };
    if (!file_exists(named) && !words_flag(&job->step->words, "isolated"))
        strv_extend(a, &files, STRV(a, text_path(a, home, ".pip/pip.conf"), text_path(a, config, "pip/pip.conf")));
    strv_extend(
        a, &files,
        STRV(a, text_path(a, text_dirname(a, text_dirname(a, program.n ? program.v[0] : "/")), "pip.conf"), named));
    return files;
}

/* The gate's options would override a configured index in silence, so it is judged like a typed one. Later ones win. */
static void
read_configuration(struct job *job)
{
    static const struct {
        const char *key, *variable;
        enum option_class class;
    } settings[] = { { "index-url", "PIP_INDEX_URL", OPTION_INDEX },
                     { "extra-index-url", "PIP_EXTRA_INDEX_URL", OPTION_MORE_INDEX },
                     { "find-links", "PIP_FIND_LINKS", OPTION_LINKS } };
    struct arena *a = job->arena;
    strv files = config_files(job);
    for (size_t i = 0; i < COUNT(settings); i++) {
        const char *value = NULL, *where = NULL;
        EACH (file, files) {
            const char *own = ini_get(ini_parse(a, file_text(a, *file)), text_format(a, "global %s", job->step->verb),
                                      settings[i].key);
            where = own ? *file : where;
            value = text_or(own, value);
        }
        if (env_get(job->env, settings[i].variable) && !words_flag(&job->step->words, "isolated"))
            value = env_get(job->env, where = settings[i].variable);
        if (settings[i].class != OPTION_INDEX || !words_last(&job->step->words, "index-url"))
            python_add_indexes(job, value, settings[i].class, where);
    }
    job->step->no_index |= text_among(text_lower(a, text_or(env_get(job->env, "PIP_NO_INDEX"), "")), "1 true yes on");
}

/* A removal goes by name, wherever the package came from. */
static void
keep_names_alone(struct job *job)
{
    EACH (package, job->step->packages) {
        if (package->name)
            *package = (struct package){ .typed = package->typed,
                                         .name = package->name,
                                         .range = "",
                                         .listed = package->listed,
                                         .constraint = package->constraint };
        else
            job_add(job, ecosystem_bad_name(job->arena, &pypi_ecosystem, package->typed,
                                            "the name of the package to uninstall"));
    }
}

static void
judge(struct job *job)
{
    struct step *step = job->step;
    job->locking = text_eq(step->verb, "lock") || words_last(&step->words, "report");
    if (!step->elevated)
        read_configuration(job);
    python_read_files(job);
    if (step->elevated && pip_is_personal(step) && step->action == ACTION_INSTALL)
        step_parse(job->arena, step->typed, false, step);
    else if (!job->stops.n && step->action == ACTION_INSTALL)
        python_judge(job);
    else if (step->action == ACTION_REMOVE)
        keep_names_alone(job);
}

/* An --index-url in a requirements file replaces every index that came before it, so the gate's file comes last. */
static strv
own_args(struct job *job)
{
    struct arena *a = job->arena;
    strv more = STRV(a, "--disable-pip-version-check", text_format(a, "--proxy=%s", job->gate)), lines = { 0 };
    PUSH(a, more,
         text_format(a, "--index-url=%s",
                     registry_pip_url(job, job->gate, job->registries.n ? job->registries.v[0] : NULL)));
    bool named = false;
    EACH (index, job->step->indexes)
        named |= index->class != OPTION_LINKS && !url_is_gate(index->url);
    EACH (url, job->registries)
        PUSH(a, lines,
             text_format(a, "--%sindex-url %s\n", lines.n ? "extra-" : "", registry_pip_url(job, job->gate, *url)));
    if (named)
        PUSH(a, more,
             text_format(a, "--requirement=%s", text_or(job_write(job, "indexes.txt", strv_join(a, lines, "")), "")));

    /* With a proxy of its own, a newer pip no longer reads these. */
    const char *authorities = text_or(env_get(job->env, "REQUESTS_CA_BUNDLE"), env_get(job->env, "CURL_CA_BUNDLE"));
    if (authorities && *authorities && !env_get(job->env, "PIP_CERT"))
        env_set(a, &job->env, "PIP_CERT", authorities);
    env_set(a, &job->env, "PIP_PROXY", job->gate); /* an older pip does not pass --proxy on to its builds */
    manager_bypass_proxy(job);
    return manager_typed_args(job, more);
}

static void
read_report(struct job *job, const char *path)
{
    struct arena *a = job->arena;
    if (!file_exists(path)) /* the caller has asked for the report, or pip is too old to write one */
        job->record.installed = job->expected;
    JSON_EACH (item, json_get(file_json(a, path), "install")) {
        const char *name = json_get_text(json_get(item, "metadata"), "name"),
                   *version = json_get_text(json_get(item, "metadata"), "version");
        if (name && version)
            PUSH(a, job->record.installed, (struct installed){ pypi_ecosystem.name_normal(a, name), version });
    }
}

static int
rerun(void *context, struct launch *launch)
{
    struct job *job = context;
    env_set(job->arena, &job->env, "PIP_DRY_RUN", "1");
    return manager_run(job, launch);
}

static int
run(struct job *job)
{
    struct arena *a = job->arena;
    const struct step *step = job->step;
    if (step->elevated)
        return pip_install_as_root(job);

    struct launch launch = { .args = own_args(job) };
    const char *report =
        text_eq(step->verb, "install") && job_folder(job) ? text_path(a, job->folder, "report.json") : NULL;
    if (job->stops.n)
        return 0;
    if (report && !env_get(job->env, "PIP_REPORT"))
        env_set(a, &job->env, "PIP_REPORT", report); /* as a variable, which a pip that is too old for it ignores */
    if (!env_get(job->env, "PIP_TIMEOUT") && !env_get(job->env, "PIP_DEFAULT_TIMEOUT"))
        env_set(a, &job->env, "PIP_TIMEOUT", "600"); /* the gate has a file whole before it sends any of it */
    foreign_guard_git(job, &job->env, true);

    int status = manager_run(job, &launch);
    if (status == 0 && report && !words_flag(&step->words, "dry-run"))
        read_report(job, report);
    const struct json *found = registry_explain(job, status, launch.output.data);
    if (status != 0)
        python_explain_conflict(job, found, &launch, rerun, job);
    return status;
}

const struct driver pip_driver = { judge, run };
