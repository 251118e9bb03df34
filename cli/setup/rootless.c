#include "cli/setup/rootless.h"

#include "cli/setup/kit/edits.h"
#include "cli/setup/kit/places.h"
#include "cli/setup/setup_managers.h"
#include "lib/state/layout.h"

#define PROFILE_MARK " # by pkgwicket setup"

/* bash reads only the first of its own that exists; other shells read .profile. */
static strv
profiles(struct arena *a, const char *home)
{
    strv paths = STRV(a, text_path(a, home, ".profile"));
    strv bashs_own = STRV(a, text_path(a, home, ".bash_profile"), text_path(a, home, ".bash_login"));
    EACH (path, bashs_own)
        if (file_exists(*path))
            PUSH(a, paths, *path);
    return paths;
}

static const char *
without_line(struct arena *a, const char *text)
{
    if (!strstr(text, PROFILE_MARK))
        return text;

    struct buf out = { .arena = a };
    strv lines = text_lines(a, text);
    EACH (line, lines)
        if (!text_ends(*line, PROFILE_MARK))
            buf_printf(&out, "%s\n", *line);
    return buf_text(&out);
}

static bool
add_line(struct arena *a, const char *path, struct error *error)
{
    const char *present = file_text(a, path);
    if (!present && file_exists(path))
        return FAIL(error, "%s is not a text file", path);

    struct buf out = { .arena = a };
    buf_puts(&out, without_line(a, text_or(present, "")));
    if (out.len > 0 && !text_ends(buf_text(&out), "\n"))
        buf_putc(&out, '\n');

    const char *cli = text_shell_quote(a, layout()->cli);
    buf_printf(&out, "if [ -x %s ]; then eval \"$(%s env --export)\"; %s start 2>/dev/null || :; fi", cli, cli, cli);
    buf_puts(&out, PROFILE_MARK "\n");
    return edits_rewrite(path, buf_text(&out), without_line, error);
}

bool
rootless_turn_on(struct arena *a, const struct policy *policy, struct error *error)
{
    const char *home = places_home(a);
    if (!home)
        return true;

    strv paths = profiles(a, home);
    EACH (path, paths)
        if (!add_line(a, *path, error))
            return false;
    return setup_managers_point_user(a, policy, home, error);
}

bool
rootless_turn_off(struct arena *a, struct error *error)
{
    const char *home = places_home(a);
    if (!home)
        return true;

    strv paths = profiles(a, home);
    strv changed = edits_paths(a);
    EACH (path, paths) {
        if (!strv_has(changed, *path))
            continue;
        if (!edits_undo(*path, without_line, error))
            return false;
    }
    return true;
}
