#include "cli/setup/sudo_wrapper.h"

#include "cli/setup/kit/files.h"
#include "lib/os/spawn.h"
#include "lib/os/tree.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "lib/state/sudo_rule.h"

#include <grp.h>
#include <limits.h>
#include <unistd.h>

enum { SUDO_SECONDS = 30 };

strv
sudo_wrapper_places(struct arena *a)
{
    return STRV(a, text_path(a, layout()->wrappers, "sudo"), WRAPPER_LINKS "/sudo");
}

/* Empty if PATH is no link. */
static const char *
link_target(struct arena *a, const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof(target));
    if (len < 0)
        return "";
    return text_slice(a, target, (size_t)len);
}

bool
sudo_wrapper_is_at(const char *path)
{
    SCRATCH(scratch);
    return text_eq(text_basename(link_target(&scratch, path)), SUDO_WRAPPER_NAME);
}

bool
sudo_wrapper_is_on(void)
{
    SCRATCH(scratch);
    strv places = sudo_wrapper_places(&scratch);
    EACH (place, places)
        if (sudo_wrapper_is_at(*place))
            return true;
    return false;
}

/* Everyone's sudo goes through it, so it is tried before it is on PATH. */
static bool
check_wrapper_runs(struct arena *a, struct error *error)
{
    if (!trusted_path(a, layout()->sudo_wrapper, error))
        return false;
    if (!spawn_quietly((struct spawn){ .argv = STRV(a, layout()->sudo_wrapper, "-V") }, SUDO_SECONDS, error))
        return FAIL(error, "the sudo wrapper does not run: %s", error->text);
    return true;
}

static bool
link_wrapper(struct arena *a, const char *place, struct error *error)
{
    if (text_eq(link_target(a, place), layout()->sudo_wrapper))
        return true;
    if (sudo_wrapper_is_at(place) && !files_delete(place, error))
        return false;
    if (!files_ensure_directory(text_dirname(a, place), error))
        return false;
    return files_link_if_free(layout()->sudo_wrapper, place, error);
}

static bool
has_other_rules(struct arena *a, const struct user *user)
{
    const struct spawn spawn = { .argv = STRV(a, sudo_program(a), "-n", "-l", "-U", user->name),
                                 .env = STRV(a, "PATH=" SYSTEM_PATH, "LC_ALL=C"),
                                 .in = SPAWN_NULL,
                                 .err = SPAWN_NULL };
    struct buf listing = { .arena = a };
    struct error ignored; /* the wrapper then asks for itself */
    spawn_capture(spawn, SUDO_SECONDS, &listing, &ignored);
    return sudo_rule_others(a, buf_text(&listing)).n > 0;
}

static strv
members(struct arena *a)
{
    strv names = { 0 };
    const struct group *group = getgrnam(GATE_GROUP);
    if (!group)
        return names;
    for (char **name = group->gr_mem; *name; name++)
        PUSH(a, names, text_copy(a, *name));
    return names;
}

static bool
mark_members_with_other_rules(struct arena *a, struct error *error)
{
    tree_remove(layout()->other_rules);
    if (!file_make_directory(layout()->other_rules, 0755, NULL, error))
        return false;

    strv names = members(a);
    EACH (name, names) {
        struct user user;
        if (!user_by_name(a, *name, &user) || !has_other_rules(a, &user))
            continue;
        if (!file_create(sudo_rule_others_mark(a, user.uid), "", error))
            return false;
    }
    return true;
}

bool
sudo_wrapper_turn_on(struct arena *a, struct error *error)
{
    if (!check_wrapper_runs(a, error))
        return false;
    strv places = sudo_wrapper_places(a);
    EACH (place, places)
        if (!link_wrapper(a, *place, error))
            return false;
    return mark_members_with_other_rules(a, error);
}

bool
sudo_wrapper_turn_off(struct error *error)
{
    SCRATCH(scratch);
    strv places = sudo_wrapper_places(&scratch);
    EACH (place, places)
        if (sudo_wrapper_is_at(*place) && !files_delete(*place, error))
            return false;
    tree_remove(layout()->other_rules);
    return true;
}
