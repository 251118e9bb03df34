#include "runner/root/changes.h"

#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "runner/job/work.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* After this come three strings for each change, each ended by a NUL, as a file's name may hold anything else. */
static const char heading[] = "pkgwicket changes 1";

enum { MAX_LIST = 1 << 30 };

static bool
rename_list(const char *directory, const char *from, const char *to, struct error *error)
{
    SCRATCH(scratch);
    if (rename(text_path(&scratch, directory, from), text_path(&scratch, directory, to)) < 0)
        return FAIL_ERRNO(error, "note the install's progress in %s", directory);
    return true;
}

bool
changes_propose(const char *directory, changev changes, struct error *error)
{
    SCRATCH(scratch);
    struct buf list = { .arena = &scratch };
    buf_add(&list, heading, sizeof(heading));
    EACH (change, changes) {
        buf_add(&list, (char[]){ (char)change->kind, '\0' }, 2);
        buf_add(&list, change->path, strlen(change->path) + 1);
        buf_add(&list, change->temporary, strlen(change->temporary) + 1);
    }
    AUTO_CLOSE int fd = open(text_path(&scratch, directory, "changes"), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || !fd_write(fd, list.data, list.len))
        return FAIL_ERRNO(error, "write the list of changes in %s", directory);
    return rename_list(directory, "changes", WORK_PROPOSED, error);
}

bool
changes_decide(const char *directory, struct error *error)
{
    return rename_list(directory, WORK_PROPOSED, WORK_DECIDED, error);
}

/* *FOUND is false if there is no list of that name. */
static bool
read_list(struct arena *a, const char *path, bool *found, changev *changes, struct error *error)
{
    struct buf list = { .arena = a };
    *found = file_read(path, MAX_LIST, &list, error);
    if (!*found)
        return errno == ENOENT;
    if (!text_eq(buf_text(&list), heading))
        return FAIL(error, "%s is not a list of changes in format 1", path);

    strv fields = { 0 };
    for (size_t at = sizeof(heading); at < list.len; at += strlen(list.data + at) + 1)
        PUSH(a, fields, list.data + at);
    for (size_t i = 0; i + 2 < fields.n; i += 3)
        PUSH(a, *changes, (struct change){ (enum change_kind) * fields.v[i], fields.v[i + 1], fields.v[i + 2] });
    return true;
}

static bool
is_gone(void)
{
    return errno == ENOENT || errno == ENOTDIR;
}

/* Moving the old directory aside keeps the gap short. Where that is refused, it is removed where it is. */
static bool
move_into_place(const struct change *change)
{
    SCRATCH(scratch);
    const char *aside = text_format(&scratch, "%s.old", change->temporary);
    struct stat st;
    if (lstat(change->temporary, &st) < 0)
        return is_gone() && tree_remove(aside);
    if (rename(change->temporary, change->path) == 0)
        return tree_remove(aside); /* an earlier pass may have come as far as moving it */
    if (errno != ENOTEMPTY && errno != EEXIST && errno != EISDIR && errno != ENOTDIR)
        return false;
    if (rename(change->path, aside) < 0 && !tree_remove(change->path))
        return false;
    return rename(change->temporary, change->path) == 0 && tree_remove(aside);
}

static bool
carry_out(const struct change *change)
{
    switch (change->kind) {
    case CHANGE_REMOVE_FILE:
        return unlink(change->path) == 0 || is_gone() || errno == EISDIR;
    case CHANGE_REMOVE_TREE:
        return tree_remove(change->path);
    case CHANGE_REMOVE_EMPTY:
        rmdir(change->path);
        return true;
    case CHANGE_MOVE:
        return move_into_place(change);
    }
    errno = EINVAL;
    return false;
}

static bool
take_back(const char *path, changev changes, struct error *error)
{
    EACH (change, changes)
        if (change->kind == CHANGE_MOVE && !tree_remove(change->temporary))
            return FAIL_ERRNO(error, "remove %s", change->temporary);
    return unlink(path) == 0 || FAIL_ERRNO(error, "remove %s", path);
}

bool
changes_settle(const char *directory, struct error *error)
{
    SCRATCH(scratch);
    const char *proposed = text_path(&scratch, directory, WORK_PROPOSED);
    changev changes = { 0 };
    bool found;
    if (!read_list(&scratch, proposed, &found, &changes, error))
        return false;
    if (found)
        return take_back(proposed, changes, error);

    if (!read_list(&scratch, text_path(&scratch, directory, WORK_DECIDED), &found, &changes, error))
        return false;
    if (!found)
        return true;
    EACH (change, changes)
        if (!carry_out(change))
            return FAIL_ERRNO(error, "change %s", change->path);
    return rename_list(directory, WORK_DECIDED, WORK_DONE, error);
}
