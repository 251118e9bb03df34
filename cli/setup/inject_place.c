#include "cli/setup/inject_place.h"

#include "cli/setup/sudo.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/os/trusted.h"
#include "lib/state/bundle.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Libraries come before what needs them, and the mark last: it says that the rest has arrived. */
static strv
in_order(struct arena *a, strv names)
{
    strv ordered = strv_has(names, "lib") ? STRV(a, "lib") : (strv){ 0 };
    EACH (name, names)
        if (!text_among(*name, "lib " BUNDLE_MARK))
            PUSH(a, ordered, *name);
    if (strv_has(names, BUNDLE_MARK))
        PUSH(a, ordered, BUNDLE_MARK);
    return ordered;
}

/* File by file: sudo is never without its plugin, and an overlay cannot rename a folder of its image. */
static bool
move_over(struct arena *a, const char *from, const char *to, strv *stale, struct error *error)
{
    struct stat st;
    strv fresh, old;
    if (lstat(to, &st) < 0 || !S_ISDIR(st.st_mode))
        return rename(from, to) == 0 || FAIL_ERRNO(error, "replace %s", to);
    if (!file_list(a, from, &fresh, error) || !file_list(a, to, &old, error))
        return false;
    EACH (name, old)
        if (!strv_has(fresh, *name) && !text_eq(*name, "state"))
            PUSH(a, *stale, text_path(a, to, *name));
    fresh = in_order(a, fresh);
    EACH (name, fresh)
        if (!move_over(a, text_path(a, from, *name), text_path(a, to, *name), stale, error))
            return false;
    return true;
}

/* A plugin that sudo.conf names and that is gone breaks sudo for everyone. */
static bool
keeps_sudo_working(struct arena *a, const char *folder, struct error *error)
{
    const char *plugin = text_path(a, folder, text_after(layout()->plugin, layout()->bundle) + 1);
    return file_exists(layout()->plugin) || !strstr(text_or(file_text(a, SUDO_CONF), ""), plugin) ||
           FAIL(error, "sudo loads %s, and this bundle has no plugin; run `pkgwicket disable` first", plugin);
}

static bool
replace(struct arena *a, const char *own, const char *folder, struct error *error)
{
    strv stale = { 0 };
    if (!bundle_verify(folder, geteuid(), error))
        return FAIL(error, "%s. A folder that someone else prepared is never adopted; remove it", error->text);
    bool same = text_eq(file_text(a, text_path(a, own, BUNDLE_MARK)), file_text(a, text_path(a, folder, BUNDLE_MARK)));
    if (!keeps_sudo_working(a, folder, error) || !move_over(a, own, folder, &stale, error))
        return false;
    EACH (path, stale)
        tree_remove(*path);
    strv restart = STRV(a, text_path(a, folder, "bin/pkgwicket"), "start", "--restart", "--if-running");
    return same || spawn_quietly((struct spawn){ .argv = restart, .clean = true }, 20, error);
}

bool
inject_place(struct arena *a, const char *folder, struct error *error)
{
    const char *own = layout()->bundle;
    if (!own || *folder != '/' || text_eq(file_real(a, own), file_real(a, folder)))
        return FAIL(error, "only an unpacked bundle can be moved, and only to another, absolute path");
    if (geteuid() == 0 && !text_eq(folder, BUNDLE_FOLDER))
        return FAIL(error, "root's bundle belongs in " BUNDLE_FOLDER);
    if (!bundle_verify(own, geteuid(), error))
        return false;
    /* Another injection can come between the look and the move. */
    if (!trusted_path(a, folder, error) && errno == ENOENT && rename(own, folder) == 0)
        return bundle_verify(folder, geteuid(), error);
    return replace(a, own, folder, error);
}
