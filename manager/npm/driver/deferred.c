#include "manager/npm/driver/deferred.h"

#include "lib/base/json_read.h"
#include "lib/base/table.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/rules.h"
#include "manager/npm/driver/script_report.h"
#include "manager/npm/driver/scripts.h"
#include "manager/npm/grammar/lockfile.h"

#include <stdio.h>
#include <unistd.h>

enum { REBUILD_SECONDS = 3600 };

/* npx has put what it installed first on PATH. */
static const char *
install_directory(struct arena *a, strv env)
{
    strv path = text_split(a, env_get(env, "PATH"), ":");
    EACH (each, path)
        if (strstr(*each, "/_npx/") && text_ends(*each, "/node_modules/.bin"))
            return text_dirname(a, text_dirname(a, *each));
    return NULL;
}

static const char *
aliases_in(struct arena *a, const struct json *lock)
{
    struct step locked = { 0 };
    lockfile_npm(a, lock, NULL, &locked);
    strv aliases = { 0 };
    EACH (package, locked.packages)
        if (package->alias)
            PUSH(a, aliases, package->alias);
    return strv_join(a, aliases, " ");
}

/* Each script comes back through the script shell, which leaves what it has to report in the file REPORT. */
static bool
rebuild(struct arena *a, const char *directory, const struct json *lock, const char *report, strv env,
        struct error *error)
{
    struct spawn npm = { .argv = STRV(a, text_or(env_get(env, "npm_node_execpath"), "node"),
                                      text_or(env_get(env, "npm_execpath"), "npm"), "rebuild", "--prefix", directory),
                         .env = strv_from(a, env, 0) };
    env_set(a, &npm.env, SCRIPTS_ALIASES, aliases_in(a, lock));
    env_set(a, &npm.env, SCRIPTS_REPORT, report);
    return spawn_quietly(npm, REBUILD_SECONDS, error);
}

static decisionv
decisions_on_scripts(struct arena *a, decisionv all)
{
    decisionv some = { 0 };
    EACH (decision, all)
        if (decision->subject.kind == SUBJECT_SCRIPT)
            PUSH(a, some, *decision);
    return some;
}

/* Its name says which state of the directory has been seen to, under which rules. It holds what was reported then. */
static const char *
mark_for(struct arena *a, const char *directory, const char *lock, const struct rules *rules)
{
    const char *state = text_format(a, "%s%s", lock, decisions_render(a, decisions_on_scripts(a, rules->decisions)));
    return text_format(a, "%s/.pkgwicket-%s-%llx", directory, rules->policy.hash,
                       (unsigned long long)table_hash(state));
}

static bool
run_and_mark(struct arena *a, const char *directory, const char *lock, const char *mark, strv env, struct error *error)
{
    const char *draft = text_format(a, "%s.%d", mark, getpid());
    if (!file_put(draft, "", 0644, error))
        return false;
    bool done = rebuild(a, directory, json_parse(a, lock), draft, env, error);
    if (!done || rename(draft, mark) < 0)
        unlink(draft);
    return done;
}

static bool
run_in(struct arena *a, const char *directory, strv env, struct error *error)
{
    const char *lock = file_text(a, text_path(a, directory, "package-lock.json"));
    if (!lock || !strstr(lock, "hasInstallScript"))
        return true;

    struct rules rules;
    rules_load(a, &rules);
    const char *mark = mark_for(a, directory, lock, &rules);
    if (!file_exists(mark) && !run_and_mark(a, directory, lock, mark, env, error))
        return false;

    script_reports reports = script_reports_read(a, file_text(a, mark));
    EACH (report, reports)
        script_report_send(a, report, &rules, env);
    return true;
}

void
npm_deferred_scripts_run(struct arena *a, strv *env)
{
    if (!env_get(*env, SCRIPTS_DEFERRED) || !text_eq(env_get(*env, "npm_lifecycle_event"), "npx"))
        return;
    env_set(a, env, SCRIPTS_DEFERRED, NULL);
    env_set(a, env, "npm_config_ignore_scripts", NULL);

    struct error error;
    const char *directory = install_directory(a, *env);
    if (directory && !run_in(a, directory, *env, &error))
        say("%s.", error.text);
}
