#include "cli/setup/bundle_setup.h"

#include "cli/command.h"
#include "cli/setup/kit/edits.h"
#include "cli/setup/managers.h"
#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/os/wire.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMMAND_LINK "/usr/local/bin/pkgwicket"
#define PROFILE_MARK " # by pkgwicket setup"

static bool
put_policy_once(struct arena *a, const char *name, const char *text, struct error *error)
{
    const char *path = text_path(a, layout()->policy, name);
    return file_exists(path) || (text ? file_put(path, text, 0644, error) : FAIL(error, "the bundle lacks %s", name));
}

/* The default port is one that only root can take, and each user needs their own. */
static bool
choose_port(struct arena *a, struct error *error)
{
    int port = 0;
    AUTO_CLOSE int fd = wire_listen_loopback(&port);
    return fd < 0 ? FAIL_ERRNO(error, "find a free port")
                  : put_policy_once(a, "05-port.conf",
                                    text_format(a, "# Chosen by `pkgwicket setup`.\nport = %d;\n", port), error);
}

static bool
link_command(struct arena *a, struct error *error)
{
    const char *folder = text_dirname(a, COMMAND_LINK);
    if (!file_exists(folder) && !file_make_folder(folder, 0755, NULL, error))
        return false;
    if (symlink(layout()->cli, COMMAND_LINK) < 0 && errno != EEXIST)
        return FAIL_ERRNO(error, "make " COMMAND_LINK);
    return text_eq(file_real(a, COMMAND_LINK), file_real(a, layout()->cli)) ||
           FAIL(error, COMMAND_LINK " is another program, which would be run in this one's place; remove it");
}

bool
door_bundle_prepare(struct arena *a, struct error *error)
{
    const struct layout *l = layout();
    if (!l->bundle)
        return true;
    if (!l->private_state && file_exists(PKGLIBEXECDIR "/pkgwicket-run"))
        return FAIL(error,
                    "pkgwicket is installed from a package here; use " BINDIR "/pkgwicket, or remove that first");
    if (l->private_state &&
        !(file_make_folder(l->bundle, 0700, NULL, error) && file_make_folder(l->private_state, 0700, NULL, error)))
        return false;
    return (file_exists(l->policy) || file_make_folder(l->policy, 0755, NULL, error)) &&
           put_policy_once(a, "00-default.conf", file_text(a, text_path(a, l->bundle, "share/00-default.conf")),
                           error) &&
           (l->private_state ? choose_port(a, error) : link_command(a, error));
}

/* NULL for a user who has none of their own, as a container's may not. */
static const char *
own_home(struct arena *a)
{
    const char *homes[] = { text_or(getenv("HOME"), ""), user_by_id(a, geteuid()).home };
    struct stat st;
    for (size_t i = 0; i < COUNT(homes); i++)
        if (text_starts(homes[i], "/") && stat(homes[i], &st) == 0 && st.st_uid == geteuid())
            return homes[i];
    return NULL;
}

static const char *
config_path(struct arena *a, const char *name)
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    return text_path(a, text_starts(folder, "/") ? folder : text_path(a, text_or(own_home(a), "/"), ".config"), name);
}

const char *
door_uv_conf(struct arena *a)
{
    return layout()->private_state ? config_path(a, "uv/uv.toml") : UV_CONF;
}

static const char *
without_line(struct arena *a, const char *text)
{
    struct buf out = { .arena = a };
    strv lines = text_lines(a, text);
    EACH (line, lines)
        if (!text_ends(*line, PROFILE_MARK))
            buf_printf(&out, "%s\n", *line);
    return strstr(text, PROFILE_MARK) ? buf_text(&out) : text;
}

/* bash reads only the first of these that exists; other shells read the last. */
static strv
profiles(struct arena *a, const char *home)
{
    strv paths = STRV(a, text_path(a, home, ".profile")), own = STRV(a, ".bash_profile", ".bash_login");
    EACH (name, own)
        if (file_exists(text_path(a, home, *name)))
            PUSH(a, paths, text_path(a, home, *name));
    return paths;
}

static bool
add_line(struct arena *a, const char *path, struct error *error)
{
    const char *cli = text_shell_quote(a, layout()->cli), *old = file_text(a, path);
    if (!old && file_exists(path))
        return FAIL(error, "%s is not a text file", path);
    old = without_line(a, text_or(old, ""));
    return edits_rewrite(path,
                         text_format(a,
                                     "%s%sif [ -x %s ]; then eval \"$(%s env --export)\"; %s start 2>/dev/null || :; "
                                     "fi" PROFILE_MARK "\n",
                                     old, *old && !text_ends(old, "\n") ? "\n" : "", cli, cli, cli),
                         without_line, error);
}

bool
door_private_open(struct arena *a, const struct policy *policy, struct error *error)
{
    const char *home = own_home(a);
    strv paths = home ? profiles(a, home) : (strv){ 0 };
    EACH (path, paths)
        if (!add_line(a, *path, error))
            return false;
    return !home ||
           door_managers_point_user(a, policy, config_path(a, "pip/pip.conf"), text_path(a, home, ".npmrc"), error);
}

bool
door_private_close(struct arena *a, struct error *error)
{
    strv paths = own_home(a) ? profiles(a, own_home(a)) : (strv){ 0 }, changed = edits_paths(a);
    EACH (path, paths)
        if (strv_has(changed, *path) && !edits_undo(*path, without_line, error))
            return false;
    return true;
}

void
door_private_tell(struct arena *a, const struct policy *policy)
{
    print_line(a, "sudo: off, as it needs root");
    print_line(a, "apt:  off, as it needs root");
    EACH_SERVED_ECOSYSTEM (e) {
        const char *upstream = policy_section(policy, e)->upstream.url;
        print_line(a, "%s:  %s%s", ecosystem_name(e), upstream ? "on, with " : "off until it is installed",
                   text_or(upstream, ""));
    }
    if (!own_home(a))
        print_line(a, "This user has no home, so a manager that is started past the wrappers is not gated.");
    print_line(a, "This is a guardrail for %s alone, who owns its policy and can switch it off.",
               user_by_id(a, geteuid()).name);
    print_line(a, "To put the wrappers on PATH outside a login shell: eval \"$(%s env --export)\"",
               text_shell_quote(a, layout()->cli));
}
