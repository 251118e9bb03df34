#include "cli/setup/sudo.h"

#include "cli/setup/kit/edits.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <unistd.h>

#define BEGIN "# BEGIN pkgwicket: `pkgwicket disable` takes these lines out."
#define END "# END pkgwicket"
#define OFF "#pkgwicket# "

static const char *
sudo_program(struct arena *a)
{
    return program_find(a, "sudo", SYSTEM_PATH);
}

static const char *
sudo_version(struct arena *a)
{
    struct buf output = { .arena = a };
    struct error ignored;
    spawn_capture((struct spawn){ .argv = STRV(a, sudo_program(a), "-V"), .in = SPAWN_NULL, .err = SPAWN_NULL }, 20,
                  &output, &ignored);
    return buf_text(&output);
}

static bool
is_sudo_rs(struct arena *a)
{
    const char *real = text_or(file_real(a, sudo_program(a)), "");
    return strstr(real, "sudo-rs") || strstr(real, "/cargo/") || strstr(text_lower(a, sudo_version(a)), "sudo-rs");
}

static strv
plugin_line(struct arena *a, const char *line)
{
    strv words = text_split(a, text_slice(a, line, strcspn(line, "#")), " \t");
    return words.n >= 3 && text_eq(text_lower(a, words.v[0]), "plugin") ? words : (strv){ 0 };
}

const char *
door_sudo_obstacle(struct arena *a)
{
    if (!sudo_program(a))
        return "sudo is not installed";
    if (!file_exists(layout()->plugin))
        return "this build has no plugin";
    if (is_sudo_rs(a))
        return "this sudo is sudo-rs, which loads no plugins";
    if (text_starts(sudo_version(a), "Sudo version 1.8"))
        return "the plugin needs sudo 1.9 or later";
    strv lines = text_lines(a, file_text(a, SUDO_CONF));
    if (file_exists(SUDO_CONF) && !file_text(a, SUDO_CONF))
        return "sudo.conf cannot be read as text";
    EACH (line, lines) {
        strv words = plugin_line(a, *line);
        if (words.n && text_ends(words.v[words.n - 1], "\\"))
            return text_format(a, "sudo.conf continues the line for %s on the next; join the two", words.v[1]);
        if (words.n && text_ends(words.v[1], "_policy") && !text_among(words.v[1], "sudoers_policy pkgwicket_policy"))
            return text_format(a, "sudo.conf has another policy plugin, %s", words.v[1]);
    }
    return NULL;
}

static const char *
without_plugin(struct arena *a, const char *text)
{
    struct buf out = { .arena = a };
    strv lines = text_lines(a, text);
    EACH (line, lines) {
        strv words = plugin_line(a, *line);
        bool ours = text_eq(*line, BEGIN) || text_eq(*line, END) || text_ends(*line, "# for pkgwicket") ||
                    (words.n && text_starts(words.v[1], "pkgwicket_"));
        if (!ours)
            buf_printf(&out, "%s\n", text_or(text_after(*line, OFF), *line));
    }
    return strstr(text, "pkgwicket") ? buf_text(&out) : text;
}

/* sudoers' own options are carried over. With no policy or I/O line, sudo would have loaded sudoers' I/O plugin by
 * itself. */
static const char *
with_plugin(struct arena *a, const char *text)
{
    struct buf out = { .arena = a };
    strv lines = text_lines(a, text);
    const char *policy = NULL, *audit = NULL;
    bool io = false;
    EACH (line, lines) {
        strv words = plugin_line(a, *line);
        bool replaced = words.n && text_among(words.v[1], "sudoers_policy sudoers_audit");
        if (replaced)
            *(text_ends(words.v[1], "policy") ? &policy : &audit) = strv_join(a, strv_from(a, words, 3), " ");
        io |= words.n && text_ends(words.v[1], "_io");
        buf_printf(&out, "%s%s\n", replaced ? OFF : "", *line);
    }
    buf_printf(&out, BEGIN "\n%s\n%s\n%s" END "\n",
               text_trim(a, text_format(a, "Plugin pkgwicket_policy %s %s", layout()->plugin, text_or(policy, ""))),
               text_trim(a, text_format(a, "Plugin pkgwicket_audit %s %s", layout()->plugin,
                                        audit && *audit ? audit : text_or(policy, ""))),
               io || policy ? "" : "Plugin sudoers_io sudoers.so # for pkgwicket\n");
    return buf_text(&out);
}

static int
try_loading(void *unused)
{
    (void)unused;
    void *handle = dlopen(layout()->plugin, RTLD_NOW);
    if (handle && dlsym(handle, "pkgwicket_policy") && dlsym(handle, "pkgwicket_audit"))
        return 0;
    return !fd_puts(STDOUT_FILENO, text_or(dlerror(), "it is not the plugin")) + 1;
}

/* A plugin that does not load locks everyone out, so it is tried before sudo.conf names it. */
static bool
plugin_loads(struct arena *a, struct error *error)
{
    struct buf why = { .arena = a };
    return trusted_path(a, layout()->plugin, error) &&
           (spawn_capture((struct spawn){ .function = try_loading }, 20, &why, error) == 0 ||
            FAIL(error, "the plugin does not load: %s", buf_text(&why)));
}

/*
 * Of sudoers' rules the last that matches counts, hence the file's name. Whatever the machine's other Defaults, a
 * caller gives the runner no variable: SUDO_UID says whose rights it drops to. sudo-rs knows no such settings.
 */
static bool
grant_runner(struct arena *a, bool classic, struct error *error)
{
    const char *runner = text_replace(a, layout()->runner, " ", "\\ "),
               *visudo = program_find(a, "visudo", SYSTEM_PATH);
    const char *draft = text_path(a, layout()->state, "saved/sudoers");
    const char *defaults = text_format(a, "Defaults!%s env_reset, !setenv, !env_keep\n", runner);
    const char *text =
        text_format(a,
                    "# Written by `pkgwicket setup`. The runner judges every command itself.\n%s%%" GATE_GROUP
                    " ALL=(root) NOPASSWD: %s\n",
                    classic ? defaults : "", runner);
    return file_put(draft, text, 0440, error) &&
           (!visudo || spawn_quietly((struct spawn){ .argv = STRV(a, visudo, "-cf", draft) }, 20, error)) &&
           edits_put(SUDOERS_RULE, text, 0440, error);
}

bool
door_sudo_no_new_privs(void)
{
    return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
}

bool
door_sudo_is_open(struct arena *a, struct error *error)
{
    return strstr(sudo_version(a), "pkgwicket policy plugin") || FAIL(error, "sudo does not load the plugin");
}

static bool
root_can_sudo(struct arena *a, struct error *error)
{
    return spawn_quietly((struct spawn){ .argv = STRV(a, sudo_program(a), "-n", "true"),
                                         .env = STRV(a, "PATH=" SYSTEM_PATH),
                                         .clean = true },
                         30, error);
}

bool
door_sudo_open(struct arena *a, const struct user *user, struct error *error)
{
    struct error ignored;
    if (!sudo_program(a) || !file_is_folder(text_dirname(a, SUDOERS_RULE)))
        return true;
    bool plugin = !door_sudo_obstacle(a), worked = root_can_sudo(a, &ignored);
    bool ok = (!plugin || plugin_loads(a, error)) && grant_runner(a, !is_sudo_rs(a), error);
    if (ok && plugin)
        ok = edits_rewrite(SUDO_CONF, with_plugin(a, without_plugin(a, text_or(file_text(a, SUDO_CONF), ""))),
                           without_plugin, error) &&
             door_sudo_is_open(a, error);
    ok = ok && (!worked || root_can_sudo(a, error));
    if (ok && user && user->uid != 0 && !door_sudo_no_new_privs())
        ok = spawn_quietly((struct spawn){ .argv = STRV(a, sudo_program(a), "-n", layout()->runner, "--start"),
                                           .user = user,
                                           .cwd = "/",
                                           .clean = true },
                           30, error) ||
             FAIL(error, "%s cannot reach the runner; does /etc/sudoers include /etc/sudoers.d? %s", user->name,
                  error->text);
    if (!ok && !door_sudo_close(&ignored))
        error_set(error, "%s; and sudo.conf could not be put back: %s", error->text, ignored.text);
    return ok;
}

bool
door_sudo_close(struct error *error)
{
    return edits_undo(SUDO_CONF, without_plugin, error) && edits_delete(SUDOERS_RULE, error);
}
