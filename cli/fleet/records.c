#include "cli/fleet/records.h"

#include "lib/base/json_read.h"
#include "lib/os/system.h"
#include "lib/policy/record.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { WINDOW_BYTES = 2 * RECORD_MAX };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What has been read and not yet taken. */
struct window {
    char *bytes; /* with room for a NUL after them */
    size_t len;
    bool in_overlong_line; /* whose start has been dropped */
};

static bool
is_wanted(const struct records *r, const char *key)
{
    return !r->fields || text_eq(key, "v") || text_among(key, r->fields);
}

/* The wanted members of the object in LINE. NULL if it is no record. */
static const struct json *
parse_record(struct arena *a, const struct records *r, const char *line, size_t len)
{
    struct json_reader reader = { .at = line, .end = line + len };
    if (text_starts(line, BYTE_ORDER_MARK))
        reader.at += strlen(BYTE_ORDER_MARK);
    if (!json_read_enter(&reader, '{'))
        return NULL;

    struct json *record = json_object(a);
    struct buf key = { .arena = a };
    while (json_read_member(&reader, &key)) {
        if (is_wanted(r, key.data))
            json_put(a, record, text_copy(a, key.data), json_read_value(&reader, a));
        else
            json_read_skip(&reader);
    }

    if (!json_read_done(&reader) || json_get_number(record, "v") < 1)
        return NULL;
    return record;
}

static void
take_line(struct records *r, char *line, size_t len)
{
    line[len] = '\0';
    if (strspn(line, TEXT_SPACE) == len)
        return;

    SCRATCH(scratch);
    const struct json *record = parse_record(&scratch, r, line, len);
    if (record)
        r->visit(r->context, record);
    else
        r->skipped++;
}

/* Leaves in the window only the start of a line that has not ended yet. */
static void
take_whole_lines(struct records *r, struct window *w)
{
    char *line = w->bytes;
    char *end = w->bytes + w->len;
    *end = '\0';

    char *newline;
    while ((newline = memchr(line, '\n', (size_t)(end - line))) != NULL) {
        if (!w->in_overlong_line)
            take_line(r, line, (size_t)(newline - line));
        w->in_overlong_line = false;
        line = newline + 1;
    }

    w->len = (size_t)(end - line);
    memmove(w->bytes, line, w->len);
}

static void
drop_overlong_line(struct records *r, struct window *w)
{
    if (!w->in_overlong_line)
        r->skipped++;
    w->in_overlong_line = true;
    w->len = 0;
}

static int
open_log(const char *path)
{
    if (text_eq(path, "-"))
        return dup(STDIN_FILENO);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool
records_read(struct records *r, const char *path, struct error *error)
{
    AUTO_CLOSE int fd = open_log(path);
    if (fd < 0)
        return FAIL_ERRNO(error, "read %s", path);

    SCRATCH(scratch);
    struct window w = { .bytes = arena_alloc(&scratch, WINDOW_BYTES + 1, 1) };
    for (;;) {
        ssize_t n = read(fd, w.bytes + w.len, WINDOW_BYTES - w.len);
        if (n == 0)
            break;
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0)
            return FAIL_ERRNO(error, "read %s", path);

        w.len += (size_t)n;
        take_whole_lines(r, &w);
        if (w.len == WINDOW_BYTES)
            drop_overlong_line(r, &w);
    }

    /* The last line need not end with a newline. */
    if (!w.in_overlong_line)
        take_line(r, w.bytes, w.len);
    return true;
}

const char *
records_shown(const struct json *object, const char *key)
{
    return text_or(json_get_text(object, key), "-");
}
