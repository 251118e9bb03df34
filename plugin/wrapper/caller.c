#include "plugin/wrapper/caller.h"

#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/state/layout.h"
#include "lib/state/sudo_rule.h"

#include <sys/stat.h>
#include <unistd.h>

enum { ANSWER_SECONDS = 30, NOT_ALLOWED = 1 };

/* Debian and Ubuntu give these all of sudo, behind a password. */
#define ADMIN_GROUPS "sudo admin"

static bool
is_in_group(struct caller *caller, const char *names)
{
    if (caller->groups.n == 0) {
        const struct user user = user_by_id(caller->arena, getuid());
        caller->groups = user_groups(caller->arena, &user);
    }
    EACH (group, caller->groups)
        if (text_among(*group, names))
            return true;
    return false;
}

bool
caller_is_member(struct caller *caller)
{
    return getuid() != 0 && is_in_group(caller, GATE_GROUP);
}

/* The exit status, or -1. It stays in this session, as sudoers may require a terminal. */
static int
ask(struct caller *caller, strv argv, const char **output)
{
    struct arena *a = caller->arena;
    const struct spawn spawn = {
        .argv = argv, .env = STRV(a, "PATH=" SYSTEM_PATH, "LC_ALL=C"), .in = SPAWN_NULL, .err = SPAWN_CAPTURED
    };
    struct buf printed = { .arena = a };
    struct error ignored; /* each question says what counts in doubt */
    int status = spawn_capture(spawn, ANSWER_SECONDS, &printed, &ignored);
    *output = buf_text(&printed);
    return status;
}

/* Reading the policy takes libraries, which no other command is to depend on. */
bool
caller_is_left_to_sudoers(struct caller *caller, bool unjudged_manager)
{
    strv argv = STRV(caller->arena, layout()->runner, "--exempt");
    if (unjudged_manager)
        PUSH(caller->arena, argv, "unjudged");
    const char *ignored;
    return ask(caller, argv, &ignored) == 0;
}

bool
caller_is_gate_only(struct caller *caller)
{
    if (!caller_is_member(caller))
        return false;
    if (!caller->listing && ask(caller, STRV(caller->arena, caller->sudo, "-n", "-l"), &caller->listing) != 0)
        caller->listing = "";
    return sudo_rule_is_alone(caller->listing);
}

static int
ask_about(struct caller *caller, strv runas, strv command, const char **output)
{
    strv argv = STRV(caller->arena, caller->sudo, "-n", "-l");
    strv_extend(caller->arena, &argv, runas);
    PUSH(caller->arena, argv, "--");
    strv_extend(caller->arena, &argv, command);
    return ask(caller, argv, output);
}

/* A denial is silent. A sudo that wants a password first, or has failed, has the same status and says why. */
bool
caller_is_denied(struct caller *caller, strv command)
{
    const char *output;
    return ask_about(caller, (strv){ 0 }, command, &output) == NOT_ALLOWED && *output == '\0';
}

const char *
caller_allowed_path(struct caller *caller, strv runas, strv command)
{
    const char *path = program_behind_wrapper(caller->arena, command.v[0]);
    if (!path || getuid() == 0 || is_in_group(caller, ADMIN_GROUPS))
        return NULL;
    const char *output;
    if (ask_about(caller, runas, command, &output) != NOT_ALLOWED || *output != '\0')
        return NULL;

    strv by_path = strv_from(caller->arena, command, 0);
    by_path.v[0] = path;
    if (ask_about(caller, runas, by_path, &output) != 0)
        return NULL;
    return path;
}

/* Asking for an administrator would log a missing password, and PAM may count that as a failure. */
bool
caller_may_have_runner(struct caller *caller)
{
    if (getuid() == 0 || is_in_group(caller, GATE_GROUP " " ADMIN_GROUPS))
        return true;
    return !caller_is_denied(caller, STRV(caller->arena, layout()->runner));
}

static bool
is_newer(const char *path, struct timespec than)
{
    struct stat st;
    if (stat(path, &st) < 0)
        return false;
    if (st.st_mtim.tv_sec != than.tv_sec)
        return st.st_mtim.tv_sec > than.tv_sec;
    return st.st_mtim.tv_nsec > than.tv_nsec;
}

bool
caller_had_other_rules(struct caller *caller)
{
    struct stat mark;
    if (stat(sudo_rule_others_mark(caller->arena, getuid()), &mark) < 0)
        return false;

    static const char *const sources[] = { SUDOERS_FILE, SUDOERS_DIRECTORY, "/etc/group" };
    for (size_t i = 0; i < COUNT(sources); i++)
        if (is_newer(sources[i], mark.st_mtim))
            return false;
    return true;
}
