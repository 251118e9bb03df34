#include "runner/root/commit.h"

#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "runner/job/work.h"
#include "runner/root/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* One thing to make before the decision. Without an entry, a directory. */
struct copy {
    const char *path;
    const struct staged *entry;
};

struct plan {
    struct arena *arena;
    struct error *error;
    const char *tag; /* in the temporary names */
    struct table leaving, emptied, placed;
    struct table directories; /* where each is until the decision: its own path, or a temporary one */
    VEC(struct copy) copies;
    changev moves;
};

static void
index_paths(struct arena *a, struct table *table, strv paths)
{
    EACH (path, paths)
        table_put(a, table, *path, table);
}

/* Nobody but root can then change what lies on the way to it. */
static bool
check_directory(struct plan *p, const char *path)
{
    const char *real = trusted_path(p->arena, path, p->error);
    if (!real)
        return false;
    if (!text_eq(real, path))
        return FAIL(p->error, "%s is a link, and root follows none when it installs", path);
    return access(path, W_OK) == 0 || errno != EROFS || FAIL_ERRNO(p->error, "write to %s", path);
}

static const char *find_directory(struct plan *p, const char *path);

/* The name that something new has until the decision. */
static const char *
make_room(struct plan *p, const char *path, const struct staged *entry)
{
    struct arena *a = p->arena;
    const char *parent = text_dirname(a, path), *home = find_directory(p, parent);
    if (!home)
        return NULL;
    const char *temporary = text_path(a, home, text_basename(path));
    if (text_eq(home, parent)) {
        if (!check_directory(p, parent))
            return NULL;
        temporary = text_format(a, "%s/.pkgwicket-%s-%zu", parent, p->tag, p->moves.n);
        PUSH(a, p->moves, (struct change){ CHANGE_MOVE, path, temporary });
    }
    PUSH(a, p->copies, (struct copy){ temporary, entry });
    table_put(a, &p->placed, path, p);
    return temporary;
}

enum presence { PRESENCE_UNKNOWN, PRESENCE_NONE, PRESENCE_DIRECTORY, PRESENCE_OTHER };

/* What will be at PATH once the old files have gone. */
static enum presence
presence_at(struct plan *p, const char *path)
{
    const char *parent = text_dirname(p->arena, path), *home = find_directory(p, parent);
    struct stat st;
    if (!home)
        return PRESENCE_UNKNOWN;
    if (!text_eq(home, parent) || table_get(&p->leaving, path))
        return PRESENCE_NONE;
    if (lstat(path, &st) == 0)
        return S_ISDIR(st.st_mode) ? PRESENCE_DIRECTORY : PRESENCE_OTHER;
    if (errno == ENOENT)
        return PRESENCE_NONE;
    error_from_errno(p->error, "read %s", path);
    return PRESENCE_UNKNOWN;
}

static const char *
find_directory(struct plan *p, const char *path)
{
    const char *home = text_eq(path, "/") ? path : table_get(&p->directories, path);
    if (home)
        return home;
    switch (presence_at(p, path)) {
    case PRESENCE_NONE:
        home = make_room(p, path, NULL);
        break;
    case PRESENCE_DIRECTORY:
        home = path;
        break;
    case PRESENCE_OTHER:
        error_set(p->error, "%s is a file or a link, where the install needs a directory", path);
        break;
    case PRESENCE_UNKNOWN:
        break;
    }
    if (home)
        table_put(p->arena, &p->directories, path, (void *)home);
    return home;
}

/* Will nothing but directories be left in it, once the old files have gone? */
static bool
ends_up_empty(struct plan *p, const char *directory)
{
    strv names = { 0 };
    if (!file_list(p->arena, directory, &names, p->error))
        return false;
    EACH (name, names) {
        const char *path = text_path(p->arena, directory, *name);
        struct stat st;
        if (table_get(&p->leaving, path))
            continue;
        if (lstat(path, &st) < 0 || !S_ISDIR(st.st_mode) || !ends_up_empty(p, path))
            return false;
    }
    return true;
}

static bool
place(struct plan *p, const struct placement *placement)
{
    const char *path = placement->path;
    if (S_ISDIR(placement->entry->st.st_mode))
        return find_directory(p, path) != NULL;
    if (table_get(&p->placed, path) || table_get(&p->directories, path))
        return FAIL(p->error, "the install has two things for %s", path);

    enum presence presence = presence_at(p, path);
    if (presence == PRESENCE_UNKNOWN)
        return false;
    if (presence == PRESENCE_DIRECTORY && !(table_get(&p->emptied, path) && ends_up_empty(p, path)))
        return FAIL(p->error, "%s is a directory, where the install has a file", path);
    return make_room(p, path, placement->entry) != NULL;
}

/* What something new takes the place of goes with that move, so that a second pass cannot remove the new one. */
static bool
is_replaced(struct plan *p, const char *path)
{
    for (; path[1]; path = text_dirname(p->arena, path))
        if (table_get(&p->placed, path))
            return true;
    return false;
}

static bool
add_removals(struct plan *p, strv paths, enum change_kind kind, changev *changes)
{
    const char *checked = NULL;
    EACH (path, paths) {
        const char *parent = text_dirname(p->arena, *path);
        if (is_replaced(p, *path))
            continue;
        if (!text_eq(parent, checked) && !check_directory(p, parent))
            return false;
        checked = parent;
        PUSH(p->arena, *changes, (struct change){ kind, *path, "" });
    }
    return true;
}

static bool
plan_changes(struct plan *p, const struct commit *c, changev *changes)
{
    struct arena *a = p->arena;
    index_paths(a, &p->leaving, c->old_files);
    index_paths(a, &p->leaving, c->old_trees);
    index_paths(a, &p->emptied, c->old_directories);
    EACH (placement, c->placements) {
        const char *parent = text_dirname(a, placement->path);
        if (table_get(&p->placed, parent) && !table_get(&p->directories, parent))
            return FAIL(p->error, "the install has two things for %s", parent);
        if (!place(p, placement))
            return false;
    }

    strv sorted = strv_from(a, c->old_directories, 0), deepest_first = { 0 };
    strv_sort(sorted);
    for (size_t i = sorted.n; i-- > 0;)
        PUSH(a, deepest_first, sorted.v[i]);
    if (!add_removals(p, c->old_files, CHANGE_REMOVE_FILE, changes) ||
        !add_removals(p, c->old_trees, CHANGE_REMOVE_TREE, changes) ||
        !add_removals(p, deepest_first, CHANGE_REMOVE_EMPTY, changes))
        return false;
    EACH (move, p->moves)
        PUSH(a, *changes, *move);
    return true;
}

/* Python knows stale bytecode by its source's time, so that is kept. */
static bool
copy_file(const struct staged_tree *tree, const struct copy *copy, struct error *error)
{
    const struct stat *st = &copy->entry->st;
    mode_t mode = 0644 | (st->st_mode & 0111);
    AUTO_CLOSE int fd = open(copy->path, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, mode);
    if (fd < 0)
        return FAIL_ERRNO(error, "copy %.300s", copy->entry->path);
    if (!staged_copy(tree, copy->entry, fd, error))
        return false;
    const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, st->st_mtim };
    if (st->st_mtim.tv_sec && futimens(fd, times) < 0)
        return FAIL_ERRNO(error, "copy %.300s", copy->entry->path);
    return true;
}

static bool
make_copy(const struct staged_tree *tree, const struct copy *copy, struct error *error)
{
    if (!copy->entry)
        return mkdir(copy->path, 0755) == 0 || FAIL_ERRNO(error, "make a directory for the install");
    if (copy->entry->target)
        return symlink(copy->entry->target, copy->path) == 0 || FAIL_ERRNO(error, "copy %.300s", copy->entry->path);
    return copy_file(tree, copy, error);
}

static bool
prepare(const struct commit *c, const char *work_directory, struct error *error)
{
    SCRATCH(scratch);
    struct plan plan = { .arena = &scratch, .error = error, .tag = random_hex(&scratch, 12) };
    changev changes = { 0 };
    if (!plan_changes(&plan, c, &changes) || !changes_propose(work_directory, changes, error))
        return false;
    EACH (copy, plan.copies)
        if (!make_copy(c->tree, copy, error))
            return false;
    return changes_decide(work_directory, error);
}

/* A passing fault is worth a second try, as the machine is between two states until this succeeds. */
static bool
settle(const char *work_directory, struct error *error)
{
    for (int tries = 0; tries < 2; tries++)
        if (changes_settle(work_directory, error))
            return true;
    return false;
}

bool
commit_run(const struct commit *c, const char *work_directory, struct error *error)
{
    struct error later;
    bool decided = prepare(c, work_directory, error);
    bool settled = settle(work_directory, &later);
    if (!decided)
        return FAIL(error, "%s; nothing was changed", error->text);
    return settled || FAIL(error, "%s; the next command finishes the install", later.text);
}

/* A runner has this lock from its proposal to the end, so any list that is found under it was cut short. */
int
commit_lock(struct error *error)
{
    SCRATCH(scratch);
    const char *path = text_path(&scratch, layout()->cache, "commit.lock");
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 || flock(fd, LOCK_EX) < 0) {
        error_from_errno(error, "lock %s", path);
        fd_close(&fd);
        return -1;
    }
    strv work_directories = work_list(&scratch);
    EACH (work_directory, work_directories) {
        if (settle(*work_directory, error))
            continue;
        error_set(error, "an earlier install was cut short, and cannot be finished until root mends this: %s",
                  error->text);
        fd_close(&fd);
        break;
    }
    return fd;
}
