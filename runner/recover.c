#include "runner/recover.h"

#include "lib/os/builder.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/policy/record.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "manager/apt/root/driver.h"
#include "registry/apt/names.h"
#include "runner/job/work.h"
#include "runner/root/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LIFELINE_FD = 3 };

struct outcome {
    bool began, ok;
    const struct json *installed;
};

static bool
dpkg_has(struct arena *a, const struct installed *package)
{
    struct buf output = { .arena = a };
    struct error ignored;
    const struct spawn query = { .argv = STRV(a, "/usr/bin/dpkg-query", "--show",
                                              "--showformat=${Version} ${db:Status-Status}\\n", "--", package->name),
                                 .env = STRV(a, "PATH=" DISTRIBUTION_PATH),
                                 .in = SPAWN_NULL,
                                 .err = SPAWN_NULL };
    if (spawn_capture(query, 60, &output, &ignored) != 0)
        return false;
    return strv_has(text_lines(a, buf_text(&output)), text_format(a, "%s installed", package->version));
}

/* apt has held the directory's lock, so it has ended. Its hook has noted what dpkg was given. */
static struct outcome
outcome_of_apt(struct arena *a, const char *folder)
{
    const struct json *noted = file_json(a, text_path(a, folder, APT_OUTCOME));
    if (!noted || json_first(json_get(noted, "stops")))
        return (struct outcome){ 0 };
    installedv given = installed_from_json(a, json_get(noted, "installed")), installed = { 0 };
    EACH (package, given)
        if (dpkg_has(a, package))
            PUSH(a, installed, *package);
    return (
        struct outcome){ .began = true, .ok = installed.n == given.n, .installed = installed_to_json(a, installed) };
}

static struct outcome
outcome_of(struct arena *a, const char *folder, const struct json *record)
{
    if (text_eq(json_get_text(record, "ecosystem"), apt_ecosystem.name))
        return outcome_of_apt(a, folder);
    if (commit_is_done(folder))
        return (struct outcome){ .began = true, .ok = true, .installed = json_get(record, "installed") };
    return (struct outcome){ 0 };
}

/* Of two members with one name the last counts, so these replace what the runner had expected. */
static void
amend(struct arena *a, struct json *record, struct outcome outcome)
{
    struct verdict v = ALLOW;
    v.cause = "the runner was interrupted after the install had begun, and the install was carried through.";
    if (!outcome.began)
        v = verdict_stop(a, REASON_UNAVAILABLE, "", "the runner was interrupted, and no package was changed.");
    else if (!outcome.ok)
        v.cause = "the runner was interrupted after dpkg had begun, and dpkg did not install everything.";
    json_put_text(a, record, "verdict", verdict_word(v));
    json_put_text(a, record, "reason", verdict_reason_word(v));
    json_put_text(a, record, "cause", v.cause);
    json_put(a, record, "installed", outcome.installed ? outcome.installed : json_array(a));
    json_put_bool(a, record, "ok", outcome.ok);
    json_put_number(a, record, "status", outcome.ok ? 0 : -1);
}

static bool
write_record(struct arena *a, const struct policy *policy, const char *folder)
{
    const char *path = text_path(a, folder, WORK_RECORD);
    const struct json *kept = file_json(a, path);
    const char *user = json_get_text(kept, "user");
    if (!user || !json_is(json_get(kept, "record"), JSON_OBJECT))
        return true; /* the runner got no further than the service knows */

    struct json record = *json_get(kept, "record");
    struct error ignored; /* the next command tries again */
    amend(a, &record, outcome_of(a, folder, &record));
    if (!journal_append(policy, user, &record, &ignored))
        return false;
    unlink(path);
    return true;
}

static void
recover(const struct policy *policy, const char *folder, bool wait)
{
    SCRATCH(scratch);
    struct error ignored; /* the next install meets it again, and says it */
    AUTO_CLOSE int lock = work_lock(folder, wait);
    if (lock < 0)
        return;
    builder_end_strays();
    if (commit_is_unsettled(folder)) {
        AUTO_CLOSE int turn = commit_lock(&ignored);
        if (turn < 0)
            return;
    }
    if (write_record(&scratch, policy, folder))
        tree_remove(folder);
}

void
recover_all(const struct policy *policy)
{
    SCRATCH(scratch);
    strv folders = work_list(&scratch);
    EACH (folder, folders)
        recover(policy, *folder, false);
}

struct watched {
    const struct policy *policy;
    const char *folder;
};

static int
janitor_main(void *argument)
{
    const struct watched *watched = argument;
    char nothing;
    prctl(PR_SET_NAME, "pkgwicket-sweep");
    while (read(LIFELINE_FD, &nothing, 1) < 0 && errno == EINTR)
        continue;
    recover(watched->policy, watched->folder, true);
    return 0;
}

struct janitor
janitor_start(const struct policy *policy, const char *folder)
{
    struct watched watched = { policy, folder };
    struct error ignored;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return (struct janitor){ 0 };
    const struct spawn spawn = { .function = janitor_main,
                                 .argument = &watched,
                                 .cwd = "/",
                                 .clean = true,
                                 .in = SPAWN_NULL,
                                 .out = SPAWN_NULL,
                                 .err = SPAWN_NULL,
                                 .passed = { ends[0] } };
    pid_t pid = spawn_start(&spawn, &ignored);
    close(ends[0]);
    if (pid > 0)
        return (struct janitor){ pid, ends[1] };
    close(ends[1]);
    return (struct janitor){ 0 };
}

void
janitor_dismiss(struct janitor *janitor)
{
    if (!janitor->pid)
        return;
    kill(janitor->pid, SIGKILL);
    spawn_wait(janitor->pid);
    close(janitor->lifeline);
    *janitor = (struct janitor){ 0 };
}
