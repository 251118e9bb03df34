#include "cli/setup/sudo.h"

#include "cli/setup/kit/edits.h"
#include "cli/setup/kit/files.h"
#include "cli/setup/sudo_conf.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CHECK_SECONDS = 20, SUDO_SECONDS = 30 };

const char *
sudo_program(struct arena *a)
{
    return program_find(a, "sudo", SYSTEM_PATH);
}

/* What `sudo -V` prints, which names the plugins that it has loaded too. */
static const char *
version_text(struct arena *a)
{
    struct spawn spawn = { .argv = STRV(a, sudo_program(a), "-V"), .in = SPAWN_NULL, .err = SPAWN_NULL };
    struct buf output = { .arena = a };
    struct error ignored;
    spawn_capture(spawn, CHECK_SECONDS, &output, &ignored);
    return buf_text(&output);
}

static bool
is_sudo_rs(struct arena *a)
{
    const char *real = text_or(file_real(a, sudo_program(a)), "");
    if (strstr(real, "sudo-rs") || strstr(real, "/cargo/"))
        return true;
    return strstr(text_lower(a, version_text(a)), "sudo-rs") != NULL;
}

const char *
sudo_obstacle(struct arena *a)
{
    if (!sudo_program(a))
        return "sudo is not installed";
    if (!file_exists(layout()->plugin))
        return "this build has no plugin";
    if (is_sudo_rs(a))
        return "this sudo is sudo-rs, which loads no plugins";
    if (text_starts(version_text(a), "Sudo version 1.8"))
        return "the plugin needs sudo 1.9 or later";

    const char *conf = file_text(a, SUDO_CONF);
    if (!conf && file_exists(SUDO_CONF))
        return "sudo.conf cannot be read as text";
    return sudo_conf_obstacle(a, conf);
}

bool
sudo_has_no_new_privs(void)
{
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
}

static bool
is_plugin(void *handle)
{
    if (!handle)
        return false;
    if (!dlsym(handle, "pkgwicket_policy"))
        return false;
    return dlsym(handle, "pkgwicket_audit") != NULL;
}

/* Runs in a child, and prints why it fails. */
static int
try_loading(void *unused)
{
    (void)unused;
    if (is_plugin(dlopen(layout()->plugin, RTLD_NOW)) && dlopen(layout()->judge, RTLD_NOW))
        return EXIT_SUCCESS;

    bool told = fd_puts(STDOUT_FILENO, text_or(dlerror(), "it is not the plugin"));
    (void)told; /* it has failed either way */
    return EXIT_FAILURE;
}

/* A plugin that does not load locks everyone out, so it is tried before sudo.conf names it. */
static bool
check_plugin_loads(struct arena *a, struct error *error)
{
    if (!trusted_path(a, layout()->plugin, error) || !trusted_path(a, layout()->judge, error))
        return false;

    struct buf why = { .arena = a };
    if (spawn_capture((struct spawn){ .function = try_loading }, CHECK_SECONDS, &why, error) != 0)
        return FAIL(error, "the plugin does not load: %s", buf_text(&why));
    return true;
}

/*
 * Whatever the machine's other Defaults, a caller gives the runner no variable: SUDO_UID says whose rights it drops
 * to. sudo-rs knows no such settings.
 */
static const char *
rule_text(struct arena *a)
{
    const char *runner = text_replace(a, layout()->runner, " ", "\\ ");
    struct buf out = { .arena = a };
    buf_puts(&out, "# Written by `pkgwicket setup`. The runner judges every command itself.\n");
    if (!is_sudo_rs(a))
        buf_printf(&out, "Defaults!%s env_reset, !setenv, !env_keep\n", runner);
    buf_printf(&out, "%%" GATE_GROUP " ALL=(root) NOPASSWD: %s\n", runner);
    return buf_text(&out);
}

/* Of sudoers' rules the last that matches counts, hence the file's name. */
static bool
grant_runner(struct arena *a, struct error *error)
{
    const char *text = rule_text(a);
    const char *draft = text_path(a, layout()->state, "saved/sudoers");
    if (!file_put(draft, text, 0440, error))
        return false;

    const char *visudo = program_find(a, "visudo", SYSTEM_PATH);
    if (visudo) {
        struct spawn check = { .argv = STRV(a, visudo, "-cf", draft) };
        if (!spawn_quietly(check, CHECK_SECONDS, error))
            return false;
    }
    return files_put(SUDOERS_RULE, text, 0440, error);
}

static bool
add_plugin(struct arena *a, struct error *error)
{
    const char *without = sudo_conf_without_plugin(a, text_or(file_text(a, SUDO_CONF), ""));
    const char *with = sudo_conf_with_plugin(a, without, layout()->plugin);
    if (!edits_rewrite(SUDO_CONF, with, sudo_conf_without_plugin, error))
        return false;

    if (!strstr(version_text(a), "pkgwicket policy plugin"))
        return FAIL(error, "sudo does not load the plugin");
    return true;
}

static bool
check_root_can_sudo(struct arena *a, struct error *error)
{
    struct spawn spawn = {
        .argv = STRV(a, sudo_program(a), "-n", "true"),
        .env = STRV(a, "PATH=" SYSTEM_PATH),
        .clean = true,
    };
    return spawn_quietly(spawn, SUDO_SECONDS, error);
}

static bool
check_user_reaches_runner(struct arena *a, const struct user *user, struct error *error)
{
    if (!user || user->uid == 0)
        return true;
    if (sudo_has_no_new_privs())
        return true;

    struct spawn spawn = {
        .argv = STRV(a, sudo_program(a), "-n", layout()->runner, "--start"),
        .user = user,
        .cwd = "/",
        .clean = true,
    };
    if (!spawn_quietly(spawn, SUDO_SECONDS, error))
        return FAIL(error, "%s cannot reach the runner; does /etc/sudoers include /etc/sudoers.d? %s", user->name,
                    error->text);
    return true;
}

/* Where the plugin cannot be used, the rule alone still lets the wrappers and `pkgwicket exec` reach the runner. */
static bool
configure(struct arena *a, struct error *error)
{
    if (sudo_obstacle(a))
        return grant_runner(a, error);

    if (!check_plugin_loads(a, error))
        return false;
    if (!grant_runner(a, error))
        return false;
    return add_plugin(a, error);
}

static bool
configure_and_prove(struct arena *a, const struct user *user, struct error *error)
{
    struct error ignored;
    bool worked_before = check_root_can_sudo(a, &ignored);

    if (!configure(a, error))
        return false;
    if (worked_before) {
        if (!check_root_can_sudo(a, error))
            return false;
    }
    return check_user_reaches_runner(a, user, error);
}

bool
sudo_turn_on(struct arena *a, const struct user *user, struct error *error)
{
    if (!sudo_program(a) || !file_is_directory(text_dirname(a, SUDOERS_RULE)))
        return true;
    if (configure_and_prove(a, user, error))
        return true;

    struct error undo_error;
    if (!sudo_turn_off(&undo_error))
        error_set(error, "%s; and sudo.conf could not be put back: %s", error->text, undo_error.text);
    return false;
}

bool
sudo_turn_off(struct error *error)
{
    if (!edits_undo(SUDO_CONF, sudo_conf_without_plugin, error))
        return false;
    return files_delete(SUDOERS_RULE, error);
}
