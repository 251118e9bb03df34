#include "cli/fleet/records.h"

#include "lib/base/json_read.h"
#include "lib/os/system.h"
#include "lib/policy/record.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BUFFER = 2 * RECORD_MAX };

static void
take_line(struct records *r, char *line, size_t len)
{
    line[len] = '\0';
    if (strspn(line, TEXT_SPACE) == len)
        return;
    SCRATCH(scratch);
    struct json_reader reader = { .at = len >= 3 && text_starts(line, "\xef\xbb\xbf") ? line + 3 : line,
                                  .end = line + len };
    struct json *record = json_object(&scratch);
    struct buf key = { .arena = &scratch };

    for (bool object = json_read_enter(&reader, '{'); object && json_read_member(&reader, &key);) {
        if (!r->fields || text_eq(key.data, "v") || text_among(key.data, r->fields))
            json_put(&scratch, record, text_copy(&scratch, key.data), json_read_value(&reader, &scratch));
        else
            json_read_skip(&reader);
    }
    if (json_read_done(&reader) && json_get_number(record, "v") >= 1)
        r->visit(r->context, record);
    else
        r->skipped++;
}

bool
records_read(struct records *r, const char *path, struct error *error)
{
    SCRATCH(scratch);
    AUTO_CLOSE int fd = text_eq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    char *buffer = arena_alloc(&scratch, BUFFER + 2, 1);
    bool overlong = false;
    for (size_t held = 0;;) {
        ssize_t n = fd < 0 ? -1 : read(fd, buffer + held, BUFFER - held);
        if (n < 0 && errno == EINTR)
            continue;
        if (n < 0)
            return FAIL_ERRNO(error, "read %s", path);
        held += (size_t)n;
        if (n == 0)
            buffer[held++] = '\n';
        buffer[held] = '\0';
        char *line = buffer;
        for (char *end; (end = memchr(line, '\n', held - (size_t)(line - buffer))); line = end + 1, overlong = false)
            if (!overlong)
                take_line(r, line, (size_t)(end - line));
        if (n == 0)
            return true;
        memmove(buffer, line, held -= (size_t)(line - buffer));
        if (held == BUFFER) {
            r->skipped += !overlong;
            overlong = true;
            held = 0;
        }
    }
}
