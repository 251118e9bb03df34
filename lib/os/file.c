#include "lib/os/file.h"

#include "lib/base/digest.h"
#include "lib/base/json_read.h"
#include "lib/os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool
file_exists(const char *path)
{
    struct stat st;
    return path && stat(path, &st) == 0;
}

bool
file_is_folder(const char *path)
{
    struct stat st;
    return path && stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

bool
file_read(const char *path, size_t limit, struct buf *bytes, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return (fd >= 0 && fd_read_all(fd, limit, bytes)) || FAIL_ERRNO(error, "read %s", path);
}

const char *
file_text(struct arena *a, const char *path)
{
    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch };
    struct error ignored;
    struct stat st;
    if (!path || stat(path, &st) < 0 || !S_ISREG(st.st_mode) || !file_read(path, FILE_MAX, &bytes, &ignored))
        return NULL;
    return text_decode(a, buf_text(&bytes), bytes.len);
}

const struct json *
file_json(struct arena *a, const char *path)
{
    SCRATCH(scratch);
    return json_parse(a, file_text(&scratch, path));
}

bool
file_list(struct arena *a, const char *folder, strv *names, struct error *error)
{
    DIR *dir = opendir(folder);
    *names = (strv){ 0 };
    if (!dir)
        return errno == ENOENT || FAIL_ERRNO(error, "list %s", folder);
    for (const struct dirent *entry; errno = 0, (entry = readdir(dir));)
        if (!text_among(entry->d_name, ". .."))
            PUSH(a, *names, text_copy(a, entry->d_name));
    bool ok = errno == 0 || FAIL_ERRNO(error, "list %s", folder);
    closedir(dir);
    strv_sort(*names);
    return ok;
}

strv
file_glob(struct arena *a, const char *pattern)
{
    strv paths = { 0 };
    glob_t found = { 0 };
    if (glob(pattern, 0, NULL, &found) == GLOB_NOSPACE)
        arena_exhausted();
    for (size_t i = 0; i < found.gl_pathc; i++)
        PUSH(a, paths, text_copy(a, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *
file_nearest(struct arena *a, const char *folder, const char *name)
{
    for (;; folder = text_dirname(a, folder)) {
        const char *path = text_path(a, folder, name);
        if (file_exists(path))
            return path;
        if (!folder[0] || !folder[1])
            return NULL;
    }
}

const char *
file_real(struct arena *a, const char *path)
{
    char real[PATH_MAX];
    return path ? text_copy(a, realpath(path, real)) : NULL;
}

bool
file_replace(const char *path, const void *bytes, size_t len, mode_t mode, const struct file_owner *owner,
             struct error *error)
{
    SCRATCH(scratch);
    /* sudo, apt and the policy reader all skip such a name, should it be left behind. */
    char *temporary =
        text_format(&scratch, "%s/.%s" FILE_DRAFT "XXXXXX", text_dirname(&scratch, path), text_basename(path));
    AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(error, "write %s", path);
    if (fd_write(fd, bytes, len) && (!owner || fchown(fd, owner->uid, owner->gid) == 0) && fchmod(fd, mode) == 0 &&
        fsync(fd) == 0 && rename(temporary, path) == 0)
        return true;
    error_from_errno(error, "write %s", path);
    unlink(temporary);
    return false;
}

bool
file_put(const char *path, const char *text, mode_t mode, struct error *error)
{
    return file_replace(path, text, strlen(text), mode, NULL, error);
}

bool
file_create(const char *path, const char *text, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    return (fd >= 0 && fd_puts(fd, text)) || FAIL_ERRNO(error, "write %s", path);
}

bool
file_make_folder(const char *path, mode_t mode, const struct file_owner *owner, struct error *error)
{
    SCRATCH(scratch);
    const char *parent = text_dirname(&scratch, path);
    if (!text_eq(parent, path) && !file_exists(parent) && !file_make_folder(parent, 0755, NULL, error))
        return false;
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return FAIL_ERRNO(error, "make %s", path);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return (fd >= 0 && (!owner || fchown(fd, owner->uid, owner->gid) == 0) && fchmod(fd, mode) == 0) ||
           FAIL_ERRNO(error, "make %s", path);
}

const char *
file_temp_folder(struct arena *a, const char *parent, struct error *error)
{
    const char *folder = mkdtemp(text_format(a, "%s/pkgwicket-XXXXXX", parent));
    if (!folder)
        error_from_errno(error, "make a folder in %s", parent);
    return folder;
}

const char *
file_digest(struct arena *a, int fd, int copy)
{
    const long long limit = 16LL << 30;
    struct digest digest;
    char chunk[32768];
    digest_start(&digest);
    for (long long total = 0; total < limit;) {
        ssize_t n = read(fd, chunk, sizeof(chunk));
        if (n == 0)
            return digest_finish(a, &digest);
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0 || (copy >= 0 && !fd_write(copy, chunk, (size_t)n)))
            return NULL;
        digest_add(&digest, chunk, (size_t)n);
        total += n;
    }
    errno = EFBIG;
    return NULL;
}
