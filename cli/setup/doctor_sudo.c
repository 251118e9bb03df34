/* The part of `pkgwicket doctor` that tries the doors, each as an agent would use it. */
#include "cli/setup/bundle_setup.h"
#include "cli/setup/doctor.h"
#include "cli/setup/managers.h"
#include "cli/setup/sudo.h"
#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/state/layout.h"
#include "manager/apt/root/driver.h"

#define SET_UP_AGAIN "As root: pkgwicket setup"

static void
find_other_rules(struct doctor *d, const char *sudo)
{
    int status;
    strv lines = text_lines(d->arena, doctor_try(d, STRV(d->arena, sudo, "-n", "-l"), &status));
    EACH (line, lines) {
        const char *rule = text_trim(d->arena, *line);
        if (*rule == '(' && !text_eq(rule, text_format(d->arena, "(root) NOPASSWD: %s", layout()->runner)))
            doctor_find(d, "sudoers", FINDING_NOTE, "For a boundary, take that rule away.",
                        "%s also has \"%s\", which can make the gate only a guardrail", d->user.name, rule);
    }
}

void
doctor_sudo(struct doctor *d)
{
    struct arena *a = d->arena;
    const char *obstacle = door_sudo_obstacle(a), *sudo = program_find(a, "sudo", SYSTEM_PATH);
    bool wanted = strstr(text_or(file_text(a, SUDO_CONF), ""), "pkgwicket");
    int status;
    if (obstacle) {
        doctor_find(
            d, "sudo", wanted ? FINDING_OFF : FINDING_NOTE,
            "The wrappers, the index and apt's hook still work, and so does `pkgwicket exec` wherever sudo runs.", "%s",
            obstacle);
        return;
    }
    if (door_sudo_no_new_privs() && d->user.uid != 0) {
        doctor_find(d, "sudo", FINDING_OFF,
                    "Run the container without no-new-privileges. Until then the wrappers and the index work, if root "
                    "has started the service.",
                    "no_new_privs is set, so sudo cannot become root");
        return;
    }
    /* The gate refuses this, and sudoers alone would only print apt's complaint. */
    const char *answer = doctor_try(d, STRV(a, sudo, "-n", "apt-get", "install", "--pkgwicket-doctor"), &status);
    if (d->user.uid == 0)
        doctor_find(d, "sudoers", FINDING_NOTE, NULL, "the user is root, for whom the gate is only a guardrail");
    else
        find_other_rules(d, sudo);
    if (strstr(answer, "pkgwicket: refuse") &&
        (d->user.uid == 0 || (doctor_try(d, STRV(a, sudo, "-n", layout()->runner, "--start"), &status) && status == 0)))
        doctor_find(d, "sudo", FINDING_ON, NULL, "the plugin judges %s's installs", d->user.name);
    else if (user_is_listed(&d->user, d->rules.policy.exempt))
        doctor_find(d, "sudo", FINDING_NOTE, NULL, "%s is exempt", d->user.name);
    else
        doctor_find(d, "sudo", FINDING_OFF, text_format(a, SET_UP_AGAIN " --user %s", d->user.name),
                    "%s's installs do not reach the gate: %.200s", d->user.name, answer);
}

void
doctor_apt(struct doctor *d)
{
    struct arena *a = d->arena;
    const char *config = program_find(a, "apt-config", SYSTEM_PATH);
    int status;
    if (!config)
        return;
    bool hooked = strstr(doctor_try(d, STRV(a, config, "dump", "DPkg::Pre-Install-Pkgs"), &status),
                         layout_program(a, "apt-hook")) &&
                  file_exists(layout_program(a, "apt-hook"));
    struct buf output = { .arena = a };
    struct error error = { "its helper does not run" };
    status = hooked ? apt_run_helper(a, STRV(a, "describe", "--"), &output, &error) : 0;
    const char *answer = !hooked ? "apt's configuration does not name it" : status ? error.text : buf_text(&output);
    if (hooked && status == 0 && !strstr(answer, "\"failure\""))
        doctor_find(d, "apt hook", FINDING_ON, NULL, "apt asks the gate before dpkg runs");
    else
        doctor_find(d, "apt hook", FINDING_OFF, SET_UP_AGAIN, "%.300s", answer);
}

static void
try_wrapper(struct doctor *d, const char *name, const char *path)
{
    struct arena *a = d->arena;
    const char *first = NULL;
    strv folders = text_split(a, path, ":");
    EACH (folder, folders)
        if (!first && file_exists(text_path(a, *folder, name)))
            first = text_path(a, *folder, name);
    if (program_is_wrapper(first))
        doctor_find(d, text_format(a, "%s wrapper", name), FINDING_ON, NULL, "first on PATH, before %s",
                    program_find(a, name, path));
    else /* a virtual environment's pip is meant to come first, and has the index behind it */
        doctor_find(d, text_format(a, "%s wrapper", name),
                    text_starts(first, env_get(d->env, "VIRTUAL_ENV")) ? FINDING_NOTE : FINDING_OFF,
                    "Put the wrappers first: eval \"$(pkgwicket env --export)\"", "shadowed by %s", first);
}

/* What the manager says that it would use, when it is started past the wrappers. */
static void
try_setting(struct doctor *d, const char *name, const char *program, const char *used, const char *suspects)
{
    struct arena *a = d->arena;
    const char *topic = text_format(a, "%s index", name);
    if (url_is_gate(used))
        doctor_find(d, topic, FINDING_ON, NULL, "%s uses the gate's", program);
    else
        doctor_find(
            d, topic, FINDING_OFF,
            text_format(
                a,
                "Remove that setting (%s), or use the variables of `pkgwicket env`. If there is none: pkgwicket setup",
                suspects),
            "a setting overrides the gate's: %s would use %s", program, used && *used ? used : "its default registry");
}

/* pip lists its settings as section.key='value'. Variables win over a verb's section, and that over the global one. */
static const char *
pip_index(struct doctor *d, const char *pip, const char **where)
{
    static const char *const sections[] = { "global", "install", ":env:" };
    struct arena *a = d->arena;
    int status;
    const char *index = NULL;
    strv lines = text_lines(a, doctor_try(d, STRV(a, pip, "config", "list"), &status));
    for (size_t i = 0; i < COUNT(sections); i++) {
        const char *value = env_get(lines, text_format(a, "%s.index-url", sections[i]));
        index = value ? text_replace(a, value, "'", "") : index;
        *where = value && i == 2 ? "PIP_INDEX_URL" : *where;
    }
    return index;
}

/* uv has no command that prints a setting. Variables win over the user's file, and that over the system's. */
static const char *
uv_index(struct doctor *d)
{
    struct arena *a = d->arena;
    const char *folder = text_or(env_get(d->env, "XDG_CONFIG_HOME"), text_path(a, d->user.home, ".config")),
               *only = env_get(d->env, "UV_CONFIG_FILE"),
               *index = text_or(env_get(d->env, "UV_DEFAULT_INDEX"), env_get(d->env, "UV_INDEX_URL"));
    strv files = only ? STRV(a, only) : STRV(a, text_path(a, folder, "uv/uv.toml"), door_uv_conf(a));
    EACH (file, files)
        index = text_or(index, ini_get(ini_parse(a, file_text(a, *file)), "pip", "index-url"));
    return index;
}

void
doctor_managers(struct doctor *d)
{
    struct arena *a = d->arena;
    const char *path = text_or(env_get(d->env, "PATH"), SYSTEM_PATH), *where = "`pip config debug` shows the files";
    strv names = text_split(a, WRAPPED_NAMES, " ");
    int status;
    EACH (name, names)
        if (program_find(a, *name, path))
            try_wrapper(d, *name, path);
    const char *pip = program_find(a, "pip3", path), *npm = program_find(a, "npm", path),
               *uv = program_find(a, "uv", path);
    const char *index = pip ? pip_index(d, pip, &where) : NULL;
    if (pip)
        try_setting(d, "pip", pip, index, where);
    if (npm)
        try_setting(
            d, "npm", npm,
            doctor_try(d, STRV(a, npm, "config", "get", "registry", "--loglevel=silent", "--logs-max=0"), &status),
            "NPM_CONFIG_REGISTRY, an .npmrc, or another prefix");
    if (uv)
        try_setting(d, "uv", uv, uv_index(d), "UV_DEFAULT_INDEX, UV_INDEX_URL, or the user's uv.toml");
}
