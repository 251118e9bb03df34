#include "runner/root/staged.h"

#include "lib/base/digest.h"
#include "lib/os/file.h"
#include "lib/os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* Room is left for the destination, and for a temporary name. */
enum { MAX_PATH_LENGTH = 3000, MAX_DEPTH = 100 };

struct scan {
    struct staged_tree *tree;
    long long bytes;
    struct error *error;
};

static bool scan_directory(struct scan *scan, int parent, const char *name, const char *path, int depth);

static bool
scan_entry(struct scan *scan, int parent, const char *name, const char *path, int depth)
{
    struct staged_tree *tree = scan->tree;
    struct staged *entry = NEW(tree->arena, struct staged);
    entry->path = path;
    if (fstatat(parent, name, &entry->st, AT_SYMLINK_NOFOLLOW) < 0)
        return FAIL_ERRNO(scan->error, "read %.300s in the stage", path);
    if (strlen(path) > MAX_PATH_LENGTH || depth > MAX_DEPTH)
        return FAIL(scan->error, "a path in the stage is too long or too deep: %.200s", path);
    if (entry->st.st_size >> 30 < STAGED_MAX_GIB)
        scan->bytes += entry->st.st_size;
    if (tree->entries.n == STAGED_MAX_FILES || (scan->bytes | entry->st.st_size) >> 30 >= STAGED_MAX_GIB)
        return FAIL(scan->error, "the stage has more than %d files or %d GiB", STAGED_MAX_FILES, STAGED_MAX_GIB);

    PUSH(tree->arena, tree->entries, entry);
    table_put(tree->arena, &tree->by_path, path, entry);
    if (S_ISDIR(entry->st.st_mode))
        return scan_directory(scan, parent, name, path, depth + 1);
    if (!S_ISLNK(entry->st.st_mode))
        return true;

    char target[PATH_MAX];
    ssize_t len = readlinkat(parent, name, target, sizeof(target));
    if (len < 0)
        return FAIL_ERRNO(scan->error, "read the link %.300s in the stage", path);
    entry->target = text_slice(tree->arena, target, (size_t)len);
    return true;
}

static bool
scan_directory(struct scan *scan, int parent, const char *name, const char *path, int depth)
{
    struct arena *a = scan->tree->arena;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        fd_close(&fd);
        return FAIL_ERRNO(scan->error, "list %.300s in the stage", path);
    }

    strv names = { 0 };
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));)
        if (!text_among(entry->d_name, ". .."))
            PUSH(a, names, text_copy(a, entry->d_name));
    bool ok = errno == 0 || FAIL_ERRNO(scan->error, "list %.300s in the stage", path);
    strv_sort(names);
    for (size_t i = 0; ok && i < names.n; i++)
        ok = scan_entry(scan, fd, names.v[i], text_path(a, path, names.v[i]), depth);
    closedir(directory);
    return ok;
}

bool
staged_scan(struct staged_tree *tree, struct error *error)
{
    *tree = (struct staged_tree){ tree->arena, tree->root, { tree->owners[0], tree->owners[1] } };
    return scan_directory(&(struct scan){ .tree = tree, .error = error }, AT_FDCWD, tree->root, ".", 0);
}

struct staged *
staged_find(const struct staged_tree *tree, const char *path)
{
    return table_get(&tree->by_path, path);
}

/* A hard link could bring in a file that only root can read. */
static bool
is_build_users(const struct staged_tree *tree, const struct stat *st)
{
    return st->st_uid != 0 && (st->st_uid == tree->owners[0] || st->st_uid == tree->owners[1]);
}

const char *
staged_fault(const struct staged_tree *tree, const struct staged *entry)
{
    mode_t mode = entry->st.st_mode;
    if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode))
        return "is neither a regular file, a directory nor a link";
    if (S_ISREG(mode) && (mode & (S_ISUID | S_ISGID)))
        return "has a setuid or setgid bit";
    if (!is_build_users(tree, &entry->st))
        return "was not made by the build user";
    return NULL;
}

int
staged_open(const struct staged_tree *tree, const struct staged *entry, int flags, struct error *error)
{
    SCRATCH(scratch);
    struct stat st;
    int fd = open(text_path(&scratch, tree->root, entry->path), flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &st) < 0) {
        error_from_errno(error, "open %.300s in the stage", entry->path);
        fd_close(&fd);
        return -1;
    }
    bool same = st.st_dev == entry->st.st_dev && st.st_ino == entry->st.st_ino &&
                (st.st_mode & S_IFMT) == (entry->st.st_mode & S_IFMT);
    if (!same || !is_build_users(tree, &st)) {
        error_set(error, "%.300s in the stage is not the build user's file that was listed", entry->path);
        fd_close(&fd);
    }
    return fd;
}

bool
staged_read(const struct staged_tree *tree, struct staged *entry, struct error *error)
{
    if (entry->content.data)
        return true;
    if (!S_ISREG(entry->st.st_mode))
        return FAIL(error, "%.300s in the stage is not a regular file", entry->path);
    AUTO_CLOSE int fd = staged_open(tree, entry, O_RDONLY, error);
    if (fd < 0)
        return false;
    struct buf content = { .arena = tree->arena };
    buf_puts(&content, "");
    if (!fd_read_all(fd, STAGED_MAX_TEXT, &content))
        return FAIL_ERRNO(error, "read %.300s in the stage", entry->path);
    entry->content = content;
    return true;
}

void
staged_set_content(struct arena *a, struct staged *entry, const char *text)
{
    entry->content = (struct buf){ .arena = a };
    buf_puts(&entry->content, text);
}

bool
staged_copy(const struct staged_tree *tree, const struct staged *entry, int to, struct error *error)
{
    if (entry->content.data)
        return fd_write(to, entry->content.data, entry->content.len) || FAIL_ERRNO(error, "copy %.300s", entry->path);
    AUTO_CLOSE int from = staged_open(tree, entry, O_RDONLY, error);
    if (from < 0)
        return false;
    for (off_t left = entry->st.st_size; left > 0;) {
        ssize_t n = sendfile(to, from, NULL, (size_t)left);
        if (n == 0)
            return FAIL(error, "%.300s in the stage has changed since it was listed", entry->path);
        if (n < 0 && errno != EINTR)
            return FAIL_ERRNO(error, "copy %.300s", entry->path);
        if (n > 0)
            left -= n;
    }
    return true;
}

const char *
staged_digest(const struct staged_tree *tree, const struct staged *entry)
{
    if (entry->content.data)
        return digest_bytes(tree->arena, entry->content.data, entry->content.len);
    struct error ignored;
    AUTO_CLOSE int fd = S_ISREG(entry->st.st_mode) ? staged_open(tree, entry, O_RDONLY, &ignored) : -1;
    return fd < 0 ? NULL : file_digest(tree->arena, fd, -1);
}

bool
staged_chown(const struct staged_tree *tree, struct staged *entry, uid_t uid, gid_t gid, struct error *error)
{
    AUTO_CLOSE int fd = staged_open(tree, entry, O_PATH, error);
    if (fd < 0)
        return false;
    if (fchownat(fd, "", uid, gid, AT_EMPTY_PATH) < 0)
        return FAIL_ERRNO(error, "hand over %.300s in the stage", entry->path);
    entry->st.st_uid = uid;
    return true;
}
