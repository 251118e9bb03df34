#include "plugin/judge/rights.h"

#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "lib/state/sudo_rule.h"

enum { LISTING_SECONDS = 30, NOT_ALLOWED = 1 };

/* The exit status of `sudo -l`, or -1. */
static int
list_rights(struct arena *a, const struct judge_caller *caller, strv runas, strv command, struct buf *output)
{
    struct error ignored; /* sudoers then has the command as it was typed */
    const char *sudo = sudo_program(a);
    if (!sudo || !trusted_path(a, sudo, &ignored))
        return -1;

    /* It stays in this session, as sudoers may require a terminal. */
    const struct user root = user_by_id(a, 0);
    struct spawn spawn = { .argv = STRV(a, sudo, "-n", "-l", "-U", caller->name),
                           .env = STRV(a, "PATH=" SYSTEM_PATH, "LC_ALL=C", JUDGE_LISTING_VARIABLE "=1"),
                           .user = &root,
                           .cwd = "/",
                           .in = SPAWN_NULL,
                           .err = SPAWN_NULL };
    strv_extend(a, &spawn.argv, runas);
    PUSH(a, spawn.argv, "--");
    strv_extend(a, &spawn.argv, command);
    return spawn_capture(spawn, LISTING_SECONDS, output, &ignored);
}

bool
rights_are_gate_only(const struct judge_caller *caller)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    struct buf output = { .arena = a };
    if (list_rights(a, caller, (strv){ 0 }, (strv){ 0 }, &output) != 0)
        return false;
    return sudo_rule_is_alone(buf_text(&output));
}

bool
rights_deny(const struct judge_caller *caller, strv words)
{
    SCRATCH(scratch);
    struct buf output = { .arena = &scratch };
    return list_rights(&scratch, caller, (strv){ 0 }, words, &output) == NOT_ALLOWED;
}

const char *
rights_allowed_path(struct arena *a, const struct judge_caller *caller, strv runas, strv words)
{
    struct buf output = { .arena = a };
    const char *path = program_behind_wrapper(a, words.v[0]);
    if (!path || list_rights(a, caller, runas, words, &output) != NOT_ALLOWED)
        return NULL;

    strv by_path = strv_from(a, words, 0);
    by_path.v[0] = path;
    if (list_rights(a, caller, runas, by_path, &output) != 0)
        return NULL;
    return path;
}
