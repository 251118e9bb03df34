#include "service/base/blob.h"

#include "lib/base/digest.h"
#include "lib/os/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { IN_MEMORY = 256 << 10, KEPT_IN_MEMORY = 4 << 10, PAGE = 4096 };

static const char *spool_folder;
static int shared_fd = -1;
static _Atomic off_t shared_end;

static int
nameless_file(void)
{
    SCRATCH(scratch);
    char *path = text_format(&scratch, "%s/blob-XXXXXX", spool_folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

void
blob_init(const char *folder)
{
    spool_folder = folder;
    shared_fd = nameless_file();
}

static bool
flush(struct blob *b, size_t waiting)
{
    int fd = b->fd ? b->fd : nameless_file();
    b->fd = fd < 0 ? 0 : fd;
    return fd >= 0 && fd_write(fd, b->memory, waiting);
}

/* Memory holds the bytes after the last whole multiple of IN_MEMORY, and the file holds those before. */
bool
blob_add(struct blob *b, const void *bytes, size_t len)
{
    for (const char *p = bytes; len;) {
        size_t waiting = b->len % IN_MEMORY, n = len < IN_MEMORY - waiting ? len : IN_MEMORY - waiting;
        if (waiting + n > b->cap) {
            size_t cap = 2 * (waiting + n) < IN_MEMORY ? 2 * (waiting + n) : IN_MEMORY;
            char *larger = realloc(b->memory, cap);
            if (!larger)
                return false;
            b->memory = larger;
            b->cap = cap;
        }
        memcpy(b->memory + waiting, p, n);
        if (waiting + n == IN_MEMORY && !flush(b, IN_MEMORY))
            return false;
        b->len += n;
        p += n;
        len -= n;
    }
    return true;
}

bool
blob_read(const struct blob *b, size_t offset, void *into, size_t len)
{
    size_t filed = b->shared ? b->len : b->len - b->len % IN_MEMORY;
    if (offset > b->len || len > b->len - offset)
        return false;
    size_t n = offset >= filed ? 0 : len < filed - offset ? len : filed - offset;
    if (n && pread(b->fd, into, n, b->offset + (off_t)offset) != (ssize_t)n)
        return false;
    if (len > n)
        memcpy((char *)into + n, b->memory + offset + n - filed, len - n);
    return true;
}

static off_t
whole_pages(size_t len)
{
    return (off_t)((len + PAGE - 1) / PAGE * PAGE);
}

bool
blob_settle(struct blob *b)
{
    if (b->len <= KEPT_IN_MEMORY)
        return true;
    char chunk[32768];
    struct blob settled = {
        .len = b->len, .fd = shared_fd, .offset = atomic_fetch_add(&shared_end, whole_pages(b->len)), .shared = true
    };
    bool ok = true;
    for (size_t at = 0, n; ok && at < b->len; at += n) {
        n = b->len - at < sizeof(chunk) ? b->len - at : sizeof(chunk);
        ok = blob_read(b, at, chunk, n) && pwrite(shared_fd, chunk, n, settled.offset + (off_t)at) == (ssize_t)n;
    }
    blob_free(b);
    *b = settled;
    return ok;
}

const char *
blob_text(struct arena *a, const struct blob *blob, size_t offset, size_t len)
{
    char *text = arena_alloc(a, len + 1, 1);
    return blob_read(blob, offset, text, len) ? text : NULL;
}

const char *
blob_digest(struct arena *a, const struct blob *blob, int copy)
{
    struct digest digest;
    char chunk[32768];
    digest_start(&digest);
    for (size_t at = 0, n; at < blob->len; at += n) {
        n = blob->len - at < sizeof(chunk) ? blob->len - at : sizeof(chunk);
        if (!blob_read(blob, at, chunk, n) || (copy >= 0 && !fd_write(copy, chunk, n)))
            return NULL;
        digest_add(&digest, chunk, n);
    }
    return digest_finish(a, &digest);
}

bool
blob_of_file(int fd, struct blob *blob)
{
    struct stat st;
    if (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode))
        return false;
    *blob = (struct blob){ .len = (size_t)st.st_size, .fd = fd, .shared = true };
    return true;
}

void
blob_free(struct blob *b)
{
    if (b->shared)
        fallocate(b->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, b->offset, whole_pages(b->len));
    else if (b->fd)
        close(b->fd);
    free(b->memory);
    *b = (struct blob){ 0 };
}

static bool
refill(struct json_reader *reader)
{
    struct blob_cursor *c = reader->source;
    size_t left = c->blob->len - c->offset, n = left < sizeof(c->chunk) ? left : sizeof(c->chunk);
    if (!n)
        return false;
    reader->failed |= !blob_read(c->blob, c->offset, c->chunk, n);
    bool marked = c->offset == 0 && n >= 3 && memcmp(c->chunk, "\xef\xbb\xbf", 3) == 0;
    reader->at = c->chunk + (marked ? 3 : 0);
    reader->end = c->chunk + n;
    c->offset += n;
    return true;
}

void
blob_open(struct blob_cursor *cursor, const struct blob *blob)
{
    cursor->reader = (struct json_reader){ .refill = refill, .source = cursor, .budget = 8 << 20 };
    cursor->blob = blob;
    cursor->offset = 0;
}

int
blob_getc(struct blob_cursor *cursor)
{
    struct json_reader *r = &cursor->reader;
    while (r->at == r->end)
        if (r->failed || !refill(r))
            return -1;
    return (unsigned char)*r->at++;
}

bool
blob_window_read(struct blob_window *w, size_t offset, void *into, size_t len)
{
    if (len > sizeof(w->bytes) / 2 || offset > w->blob->len || len > w->blob->len - offset)
        return blob_read(w->blob, offset, into, len);
    if (offset < w->start || offset + len > w->start + w->len) {
        size_t left = w->blob->len - offset, n = left < sizeof(w->bytes) ? left : sizeof(w->bytes);
        w->start = offset;
        w->len = blob_read(w->blob, offset, w->bytes, n) ? n : 0;
    }
    memcpy(into, w->bytes + (offset - w->start), len);
    return len <= w->len;
}

const char *
blob_window_text(struct arena *a, struct blob_window *window, size_t offset, size_t len)
{
    char *text = arena_alloc(a, len + 1, 1);
    return blob_window_read(window, offset, text, len) ? text : NULL;
}
