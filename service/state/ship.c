#include "service/state/ship.h"

#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "service/base/fetch.h"
#include "service/base/thread.h"

#include <fcntl.h>
#include <unistd.h>

enum { BATCH_BYTES = 2 * RECORD_MAX };

struct cursor {
    long long file, offset;
};

static const char *
cursor_path(struct arena *a)
{
    return text_path(a, layout()->log, ".shipped");
}

/* Opens the file that the cursor is in, or the next that is still kept. *LAST says whether it is the current one. */
static int
open_at(struct arena *a, struct cursor *cursor, bool *last, struct error *error)
{
    journal_files files;
    AUTO_CLOSE int lock = journal_lock(error);
    if (lock < 0 || !journal_list(a, &files, error))
        return -1;
    const struct journal_file *file = files.v;
    while (file->number < cursor->file && file < files.v + files.n - 1)
        file++;
    *last = file == files.v + files.n - 1;
    int fd = open(file->path, O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0)
        error_from_errno(error, "read %s", file->path);
    else if (file->number != cursor->file || cursor->offset > lseek(fd, 0, SEEK_END))
        *cursor = (struct cursor){ file->number, 0 };
    return fd;
}

static bool
post(struct arena *a, const struct snapshot *s, const char *lines, struct error *error)
{
    struct buf whole = { .arena = a };
    strv all = text_lines(a, lines);
    EACH (line, all) {
        SCRATCH(scratch);
        if (json_parse(&scratch, *line)) /* not a torn one */
            buf_printf(&whole, "%s\n", *line);
    }
    struct fetch f = { .kind = FETCH_POST,
                       .url = s->rules.policy.log_url,
                       .header = "Content-Type: application/x-ndjson",
                       .post = whole.data,
                       .post_len = whole.len };
    bool ok = !whole.len || fetch_ok(a, s, &f, error) || FAIL(error, "the collector at log.url: %s", error->text);
    blob_free(&f.body);
    return ok;
}

static bool
ship_batch(const struct snapshot *s, bool *done, struct error *error)
{
    SCRATCH(scratch);
    const struct json *saved = file_json(&scratch, cursor_path(&scratch));
    struct cursor cursor = { json_get_number(saved, "file"), json_get_number(saved, "offset") };
    bool last = false;
    AUTO_CLOSE int fd = open_at(&scratch, &cursor, &last, error);
    if (fd < 0)
        return false;
    if ((*done = last && cursor.offset == lseek(fd, 0, SEEK_END)))
        return true;
    char *bytes = arena_alloc(&scratch, BATCH_BYTES + 1, 1);
    ssize_t got = pread(fd, bytes, BATCH_BYTES, cursor.offset);
    if (got < 0)
        return FAIL_ERRNO(error, "read the log");
    for (char *hole = bytes; (hole = memchr(hole, '\0', (size_t)(bytes + got - hole)));)
        *hole = '\n'; /* what a crash can leave */
    const char *end = strrchr(bytes, '\n');
    ssize_t len = end ? end + 1 - bytes : got == BATCH_BYTES ? got : 0;
    bytes[len] = '\0';
    if ((*done = last && !len))
        return true;
    cursor = len ? (struct cursor){ cursor.file, cursor.offset + len } : (struct cursor){ cursor.file + 1, 0 };
    return post(&scratch, s, bytes, error) &&
           file_put(cursor_path(&scratch),
                    text_format(&scratch, "{\"v\":1,\"file\":%lld,\"offset\":%lld}\n", cursor.file, cursor.offset),
                    0600, error);
}

bool
ship_all(struct error *error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    LOCKED(&mutex);
    AUTO_SNAPSHOT(s);
    if (verdict_stops(s->rules.fault))
        return FAIL(error, "%s", s->rules.fault.cause);
    for (bool done = !s->rules.policy.log_url; !done;)
        if (!ship_batch(s, &done, error))
            return false;
    return true;
}
