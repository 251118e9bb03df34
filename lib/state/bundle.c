#include "lib/state/bundle.h"

#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 4 };

struct walk {
    struct arena *arena;
    const char *cli, *state;
    uid_t owner;
};

static bool
is_closed(const char *path, struct error *error)
{
    struct stat st;
    return lstat(path, &st) < 0 || (S_ISDIR(st.st_mode) && (st.st_mode & 0777) == 0700) ||
           FAIL(error, "%s is not a folder with mode 0700", path);
}

static bool
verify_entry(const struct walk *w, const char *path, int depth, struct error *error)
{
    struct stat st;
    strv names;
    if (lstat(path, &st) < 0) /* a new version can be taking an old file away */
        return (depth && errno == ENOENT) || FAIL_ERRNO(error, "read %s", path);
    if (S_ISLNK(st.st_mode) && !(depth && text_eq(file_real(w->arena, path), w->cli)))
        return FAIL(error, "%s is a symbolic link", path);
    if (st.st_uid != w->owner)
        return FAIL(error, "%s does not belong to %s", path, w->owner ? "this user" : "root");
    if (text_eq(path, w->state))
        return is_closed(path, error);
    if (!S_ISLNK(st.st_mode) && (st.st_mode & (S_IWGRP | S_IWOTH)))
        return FAIL(error, "%s can be written by others than its owner", path);
    if (!S_ISDIR(st.st_mode))
        return true;
    if (depth > MAX_DEPTH)
        return FAIL(error, "%s is no part of a bundle", path);
    if (!file_list(w->arena, path, &names, error))
        return false;
    EACH (name, names)
        if (!verify_entry(w, text_path(w->arena, path, *name), depth + 1, error))
            return false;
    return true;
}

bool
bundle_verify(const char *folder, uid_t owner, struct error *error)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const struct walk w = { a, text_path(a, text_or(file_real(a, folder), folder), "bin/pkgwicket"),
                            text_path(a, folder, "state"), owner };
    return verify_entry(&w, folder, 0, error) && trusted_path(a, folder, error) &&
           (file_exists(text_path(a, folder, BUNDLE_MARK)) || FAIL(error, "%s is not a bundle of pkgwicket", folder));
}

/* Every user reads root's policy and approvals. What is secret in root's state lies in these. */
static bool
state_is_closed(struct arena *a, const struct layout *l, struct error *error)
{
    return is_closed(text_path(a, l->state, "saved"), error) && is_closed(l->pending, error) &&
           is_closed(text_path(a, l->cache, "service"), error);
}

struct verdict
bundle_judge(struct arena *a)
{
    const struct layout *l = layout();
    struct error error;
    if (!l->bundle)
        return ALLOW;
    if (!l->private_state && !text_eq(l->bundle, BUNDLE_FOLDER))
        return verdict_stop(a, REASON_POLICY_ERROR, "Unpack it there, or use `pkgwicket inject`.",
                            "root runs a bundle from " BUNDLE_FOLDER " alone, and this one is in %s.", l->bundle);
    if (bundle_verify(l->bundle, l->owner, &error) && state_is_closed(a, l, &error))
        return ALLOW;
    return verdict_stop(a, REASON_POLICY_ERROR,
                        "Ask a person to mend that; if its files may have been changed, to remove the bundle and "
                        "inject it again.",
                        "the bundle cannot be trusted: %s.", error.text);
}

void
bundle_insist(void)
{
    SCRATCH(scratch);
    struct verdict v = bundle_judge(&scratch);
    if (!verdict_stops(v))
        return;
    say_text(verdict_render(&scratch, v, NULL));
    _exit(verdict_exit_code(v));
}
