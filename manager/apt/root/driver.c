/* Plans an apt request through libapt-pkg, and runs its canonical argv. The hook checks what apt then really does. */
#include "manager/apt/root/driver.h"

#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/network.h"
#include "runner/job/foreign.h"
#include "runner/job/manager.h"

#include <unistd.h>

struct state {
    strv options, judged;
    struct error lists; /* why they could not be fetched, if they could not */
    bool fetched;
};

static const struct {
    const char *option, *setting;
} planned_options[] = {
    { "install-recommends", "APT::Install-Recommends" }, { "install-suggests", "APT::Install-Suggests" },
    { "target-release", "APT::Default-Release" },        { "auto-remove", "APT::Get::AutomaticRemove" },
    { "only-upgrade", "APT::Get::Only-Upgrade" },        { "upgrade", "APT::Get::Upgrade" },
    { "new-pkgs", "APT::Get::Upgrade-Allow-New" },       { "ignore-hold", "APT::Ignore-Hold" }
};

static strv
plan_settings(struct job *job)
{
    struct arena *a = job->arena;
    const struct order *order = job->order;
    strv settings = { 0 };
    if (text_eq(order->verb, "install") && job->step->elevated)
        PUSH(a, settings, "APT::Install-Recommends=false");
    EACH (option, order->options) {
        const char *name = order_option_name(a, order, option);
        if (text_eq(name, "option") && text_starts(text_lower(a, option->value), "apt::"))
            PUSH(a, settings, option->value);
        for (size_t i = 0; i < COUNT(planned_options); i++)
            if (text_eq(name, planned_options[i].option))
                PUSH(a, settings,
                     text_format(a, "%s=%s", planned_options[i].setting,
                                 text_or(option->value, option->negated ? "false" : "true")));
    }
    return settings;
}

static struct verdict
unknown_name(struct job *job, const struct json *item)
{
    struct arena *a = job->arena;
    const struct state *s = job->state;
    const char *typed = json_get_text(item, "typed"), *detail = json_get_text(item, "detail"),
               *problem = json_get_text(item, "problem");
    if (*s->lists.text && !text_eq(problem, "virtual"))
        return verdict_fault(a, &s->lists);
    if (text_eq(problem, "virtual"))
        return verdict_stop(a, REASON_BAD_NAME, text_format(a, "Name one of them: %.600s.", detail),
                            "apt package \"%s\" is virtual, and several packages provide it.", typed);
    if (text_eq(problem, "version"))
        return verdict_stop(a, REASON_NOT_FOUND, text_format(a, "The archives have: %.600s.", detail),
                            "no archive has the version that \"%s\" asks for.", typed);
    return verdict_stop(a, REASON_NOT_FOUND,
                        "Check the spelling; `apt-cache search WORD` finds names. Only a literal name counts, never a "
                        "pattern or a final + or -.",
                        "apt package \"%s\" does not exist in the configured archives.", typed);
}

static void
plan(struct job *job)
{
    struct arena *a = job->arena;
    struct state *s = job->state;
    const struct step *step = job->step;
    strv names = { 0 };
    EACH (item, job->order->items)
        if (item->name)
            PUSH(a, names, order_item_text(a, job->order, item));
    if (text_eq(step->verb, "build-dep"))
        return; /* these are source packages: apt reads their needs, and the hook judges those */
    const struct json *answer = apt_ask_helper(job, step->verb, plan_settings(job), names);
    JSON_EACH (item, json_get(answer, "unknown"))
        job_add(job, unknown_name(job, item));
    if (job->stops.n || !apt_judge_changes(job, json_get(answer, "changes")))
        return;
    JSON_EACH (change, json_get(answer, "changes"))
        PUSH(a, s->judged,
             json_get_bool(change, "remove")
                 ? text_format(a, "-%s", json_get_text(change, "name"))
                 : text_format(a, "%s=%s", json_get_text(change, "name"), json_get_text(change, "version")));
}

static bool
has_setting(struct job *job, const char *start)
{
    if (!job->order)
        return false;
    EACH (option, job->order->options)
        if (option->value && text_starts(text_lower(job->arena, option->value), start))
            return true;
    return false;
}

bool
apt_prepare(struct job *job, strv *options)
{
    struct arena *a = job->arena;
    struct network network;
    struct error error;
    if (!manager_clean_env(job) ||
        !(network_load(a, &network, &error) || job_add(job, verdict_policy_error(a, &error))))
        return false;
    strv_extend(a, &job->env,
                STRV(a, "DEBIAN_FRONTEND=noninteractive", "DEBCONF_NONINTERACTIVE_SEEN=true",
                     "APT_LISTCHANGES_FRONTEND=none", "APT_LISTBUGS_FRONTEND=none", "NEEDRESTART_MODE=l"));
    env_set(a, &job->env, APT_RUN_VARIABLE, job->folder);
    env_set(a, &job->env, "http_proxy", network.proxy);
    env_set(a, &job->env, "https_proxy", network.proxy);
    env_set(a, &job->env, "no_proxy",
            network.proxy
                ? text_format(a, "127.0.0.1,localhost%s%s", network.no_proxy ? "," : "", text_or(network.no_proxy, ""))
                : NULL);

    strv settings = text_eq(job->step->verb, "clean") ? (strv){ 0 } : apt_cache_settings(a);
    PUSH(a, settings, text_format(a, "DPkg::Pre-Install-Pkgs::pkgwicket=%s", layout_program(a, "apt-hook")));
    PUSH(a, settings, text_format(a, "DPkg::Tools::Options::%s::Version=3", layout_program(a, "apt-hook")));
    PUSH(a, settings, "Dpkg::Use-Pty=false");
    PUSH(a, settings, "Dir::Log::Planner="); /* a dump for debugging apt, which takes a tenth of a second to pack */
    if (!has_setting(job, "dpkg::lock::timeout"))
        PUSH(a, settings, "DPkg::Lock::Timeout=-1"); /* the runner keeps the time */
    if (!has_setting(job, "dpkg::options::=--force-confnew"))
        strv_extend(a, &settings, STRV(a, "Dpkg::Options::=--force-confdef", "Dpkg::Options::=--force-confold"));
    *options = (strv){ 0 };
    EACH (setting, settings)
        PUSH(a, *options, text_format(a, "--option=%s", *setting));
    return true;
}

/* `pkgwicket check` has no root of its own, and has the runner fetch the lists. */
static void
refresh_lists(struct job *job)
{
    struct arena *a = job->arena;
    struct state *s = job->state;
    bool wanted = job->step->action == ACTION_INSTALL && apt_lists_are_stale(a), ok = !wanted;
    if (wanted && job->request->dry)
        ok = spawn_quietly((struct spawn){ .argv = daemon_runner_argv(a, STRV(a, "--lists")) }, 600, &s->lists);
    else if (wanted)
        s->fetched = ok = apt_lists_fetch(job, &s->lists);
    if (ok)
        *s->lists.text = '\0';
}

static void
judge(struct job *job)
{
    struct state *s = job->state = NEW(job->arena, struct state);
    if (job->step->action == ACTION_INSTALL)
        foreign_judge(job);
    if (job->stops.n || !job->step->verb || !job_order(job))
        return;
    if (!job->request->dry) {
        job->lock = job_open(job) ? apt_wait_for_locks(job) : -1;
        if (job->lock < 0 || !apt_prepare(job, &s->options))
            return;
    }
    refresh_lists(job);
    if (job->step->action != ACTION_MAINTAIN && !job->interrupted)
        plan(job);
}

static int
run_apt(struct job *job, struct launch *launch)
{
    struct arena *a = job->arena;
    const struct state *s = job->state;
    strv judged = strv_from(a, s->judged, 0);
    EACH (item, job->order->items)
        if (item->location)
            PUSH(a, judged, item->location);
    launch->shown = order_argv(a, job->order, (strv){ 0 });
    launch->args = strv_from(a, order_argv(a, job->order, s->options), 1);
    launch->commit_file = text_path(a, job->folder, APT_COMMIT);
    launch->inherited = job->work.lock; /* if the runner dies, nothing is cleared away until apt has ended */

    PUSH(a, job->record.run, launch->shown);
    bool ready = job_write(job, APT_JUDGED, strv_join(a, judged, "\n")) && job_keep_record(job);
    job->record.run.n--; /* starting it adds it */
    return ready ? manager_run(job, launch) : EXIT_UNAVAILABLE;
}

/* A killed guest can leave dpkg half-way, and the agent has no other way to run this. */
static bool
finish_interrupted_dpkg(struct job *job)
{
    struct error error;
    say("an earlier dpkg was interrupted, and is being finished first.");
    struct spawn dpkg = { .argv = STRV(job->arena, "/usr/bin/dpkg", "--force-confdef", "--force-confold", "--configure",
                                       "-a"),
                          .env = job->env,
                          .cwd = "/",
                          .clean = true,
                          .in = SPAWN_NULL };
    pid_t pid = spawn_start(&dpkg, &error);
    return pid > 0 && spawn_wait(pid) == 0;
}

/* Lists that are less than a day old can still name a file that the archive has replaced. */
static bool
mend(struct job *job, const char *output)
{
    struct state *s = job->state;
    if (strstr(output, "dpkg was interrupted"))
        return finish_interrupted_dpkg(job);
    if (s->fetched || !strstr(output, "404  Not Found") || job->step->action != ACTION_INSTALL ||
        !apt_lists_fetch(job, &s->lists))
        return false;
    s->fetched = true;
    plan(job);
    return !job->stops.n;
}

static int
run(struct job *job)
{
    struct arena *a = job->arena;
    struct launch launch = { 0 };
    int status = run_apt(job, &launch);
    if (status == 100 && !job->interrupted && mend(job, launch.output.data))
        status = run_apt(job, &launch);
    const char *output = buf_text(&launch.output), *failed = strstr(output, "E: Failed to fetch");
    const struct json *outcome = file_json(a, text_path(a, job->folder, APT_OUTCOME));
    verdicts_from_json(a, &job->filed, json_get(outcome, "stops"));
    if (status == 0)
        job->record.installed = installed_from_json(a, json_get(outcome, "installed"));
    if (status == 100 && failed)
        job_add(job, verdict_stop(a, REASON_UNAVAILABLE, "Try again later.", "apt could not reach its archive: %.*s.",
                                  (int)strcspn(failed + 3, "\n"), failed + 3));
    if (status == 0 && text_eq(job->step->verb, "update") && !strstr(output, "Failed to fetch"))
        apt_lists_mark_fetched(a);
    if (status == 0 && text_eq(job->step->verb, "clean")) {
        strv caches = file_glob(a, text_path(a, layout()->cache, "*.bin"));
        EACH (cache, caches)
            unlink(*cache);
    }
    return status;
}

const struct driver apt_driver = { judge, run };
