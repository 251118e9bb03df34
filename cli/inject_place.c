#include "cli/inject_place.h"

#include "os/bundle.h"
#include "os/file.h"
#include "os/layout.h"
#include "os/spawn.h"
#include "os/system.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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
    /* Backwards, so that the program comes after its libraries. */
    for (size_t i = fresh.n; i-- > 0;)
        if (!move_over(a, text_path(a, from, fresh.v[i]), text_path(a, to, fresh.v[i]), stale, error))
            return false;
    return true;
}

static bool
replace(struct arena *a, const char *own, const char *folder, struct error *error)
{
    strv stale = { 0 };
    if (!bundle_verify(folder, geteuid(), error))
        return FAIL(error, "%s. A folder that someone else prepared is never adopted; remove it", error->text);
    bool same = text_eq(file_text(a, text_path(a, own, BUNDLE_MARK)), file_text(a, text_path(a, folder, BUNDLE_MARK)));
    if (!move_over(a, own, folder, &stale, error))
        return false;
    EACH (path, stale)
        file_remove_tree(*path);
    strv restart = STRV(a, text_path(a, folder, "bin/pkgwicket"), "start", "--restart", "--if-running");
    return same || spawn_quietly((struct spawn){ .argv = restart, .clean = true }, 20, error);
}

bool
inject_place(struct arena *a, const char *folder, struct error *error)
{
    const char *own = layout()->bundle;
    struct stat st;
    if (!own || *folder != '/' || text_eq(file_real(a, own), file_real(a, folder)))
        return FAIL(error, "only an unpacked bundle can be moved, and only to another, absolute path");
    if (geteuid() == 0 && !text_eq(folder, BUNDLE_FOLDER))
        return FAIL(error, "root's bundle belongs in " BUNDLE_FOLDER);
    if (!bundle_verify(own, geteuid(), error))
        return false;
    /* Another injection can come between the look and the move. */
    if (lstat(folder, &st) < 0 && rename(own, folder) == 0)
        return bundle_verify(folder, geteuid(), error);
    return replace(a, own, folder, error);
}
