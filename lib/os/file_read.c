/* The reading part of lib/os/file.h. */
#include "lib/base/digest.h"
#include "lib/base/json_read.h"
#include "lib/os/fd.h"
#include "lib/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* A device or a pipe may never end. */
#define MAX_DIGESTED_BYTES (16LL << 30)

enum { CHUNK_SIZE = 32768 };

bool
file_read(const char *path, size_t limit, struct buf *bytes, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || !fd_read_all(fd, limit, bytes))
        return FAIL_ERRNO(error, "read %s", path);
    return true;
}

static bool
is_regular(const char *path)
{
    struct stat st;
    if (!path || stat(path, &st) < 0)
        return false;
    return S_ISREG(st.st_mode);
}

const char *
file_text(struct arena *a, const char *path)
{
    if (!is_regular(path))
        return NULL;

    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch };
    struct error ignored;
    if (!file_read(path, FILE_MAX, &bytes, &ignored))
        return NULL;
    return text_decode(a, buf_text(&bytes), bytes.len);
}

const struct json *
file_json(struct arena *a, const char *path)
{
    SCRATCH(scratch);
    return json_parse(a, file_text(&scratch, path));
}

const char *
file_digest(struct arena *a, int fd, int copy)
{
    struct digest digest;
    digest_start(&digest);

    char chunk[CHUNK_SIZE];
    long long total = 0;
    while (total < MAX_DIGESTED_BYTES) {
        ssize_t n = fd_read(fd, chunk, sizeof(chunk));
        if (n < 0)
            return NULL;
        if (n == 0)
            return digest_finish(a, &digest);

        if (copy >= 0 && !fd_write(copy, chunk, (size_t)n))
            return NULL;
        digest_add(&digest, chunk, (size_t)n);
        total += n;
    }

    errno = EFBIG;
    return NULL;
}
