/* The part of `pkgwicket doctor` that tries sudo. */
#include "cli/setup/doctor.h"
#include "cli/setup/sudo.h"
#include "cli/setup/text_table.h"
#include "lib/os/file.h"
#include "lib/state/layout.h"

/* Runs `sudo -n WORDS` as the user. */
static const char *
try_sudo(struct doctor *d, strv words, int *status)
{
    strv argv = STRV(d->arena, sudo_program(d->arena), "-n");
    strv_extend(d->arena, &argv, words);
    return doctor_try(d, argv, status);
}

static void
check_other_rules(struct doctor *d)
{
    struct arena *a = d->arena;
    if (d->user.uid == 0) {
        doctor_find(d, "sudoers", FINDING_NOTE, NULL, "the user is root, for whom the gate is only a guardrail");
        return;
    }

    const char *own_rule = text_format(a, "(root) NOPASSWD: %s", layout()->runner);
    strv lines = text_lines(a, try_sudo(d, STRV(a, "-l"), NULL));
    EACH (line, lines) {
        const char *rule = text_trim(a, *line);
        if (text_starts(rule, "(") && !text_eq(rule, own_rule))
            doctor_find(d, "sudoers", FINDING_NOTE, "For a boundary, take that rule away.",
                        "%s also has \"%s\", which can make the gate only a guardrail", d->user.name, rule);
    }
}

/* ANSWER is what sudo has said to a command that the gate refuses. */
static bool
reaches_gate(struct doctor *d, const char *answer)
{
    if (!strstr(answer, "pkgwicket: refuse") || strstr(answer, "(unavailable)"))
        return false;
    if (d->user.uid == 0)
        return true;

    int status;
    try_sudo(d, STRV(d->arena, layout()->runner, "--start"), &status);
    return status == 0;
}

/* It is a fault only if sudo.conf asks for the plugin. */
static void
report_obstacle(struct doctor *d, const char *obstacle)
{
    enum finding_state state = FINDING_NOTE;
    if (strstr(text_or(file_text(d->arena, SUDO_CONF), ""), "pkgwicket"))
        state = FINDING_OFF;
    doctor_find(d, "sudo", state, doctor_no_sudo_remedy, "%s", obstacle);
}

void
doctor_check_sudo(struct doctor *d)
{
    struct arena *a = d->arena;
    const char *obstacle = sudo_obstacle(a);
    if (obstacle) {
        report_obstacle(d, obstacle);
        return;
    }
    if (sudo_has_no_new_privs() && d->user.uid != 0) {
        doctor_find(d, "sudo", FINDING_OFF,
                    "Run the container without no-new-privileges. Until then the wrappers and the index work, if root "
                    "has started the service.",
                    "no_new_privs is set, so sudo cannot become root");
        return;
    }

    const char *answer = try_sudo(d, text_split(a, doctor_refused_command, " "), NULL);
    check_other_rules(d);

    const char *name = d->user.name;
    if (reaches_gate(d, answer))
        doctor_find(d, "sudo", FINDING_ON, NULL, "the plugin judges %s's installs", name);
    else if (user_is_listed(&d->user, d->rules.policy.exempt))
        doctor_find(d, "sudo", FINDING_NOTE, NULL, "%s is exempt", name);
    else
        doctor_find(d, "sudo", FINDING_OFF, text_format(a, DOCTOR_SET_UP_AGAIN " --user %s", name),
                    "%s's installs do not reach the gate: %.200s", name, answer);
}
