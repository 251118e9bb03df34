#include "cli/tool/transcript.h"

#include "lib/os/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int
transcript_open(void)
{
    int fd = memfd_create("pkgwicket-output", MFD_CLOEXEC);
    if (fd < 0)
        return -1;
    if (fcntl(fd, F_SETFL, O_APPEND) < 0)
        fd_close(&fd);
    return fd;
}

static off_t
start_of_kept(int fd)
{
    struct stat st;
    if (fstat(fd, &st) < 0 || st.st_size <= TRANSCRIPT_KEPT_BYTES)
        return 0;
    return st.st_size - TRANSCRIPT_KEPT_BYTES;
}

const char *
transcript_read(struct arena *a, int fd)
{
    char *text = arena_alloc(a, TRANSCRIPT_KEPT_BYTES + 1, 1);
    off_t start = start_of_kept(fd);
    ssize_t len = pread(fd, text, TRANSCRIPT_KEPT_BYTES, start);
    if (start > 0)
        (void)!fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);

    for (ssize_t i = 0; i < len; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    return text_trim(a, text_without_colours(a, text));
}

const char *
transcript_last_line(struct arena *a, const char *text)
{
    strv lines = text_split(a, text, "\r\n");
    if (lines.n == 0)
        return "";
    return text_format(a, "%.300s", lines.v[lines.n - 1]);
}

static const char *
next_character(const char *s)
{
    size_t len = text_utf8_length(s);
    if (len == 0)
        return s + 1;
    return s + len;
}

const char *
transcript_last_characters(const char *text, size_t wanted)
{
    size_t count = 0;
    for (const char *s = text; *s; s = next_character(s))
        count++;
    for (; count > wanted; count--)
        text = next_character(text);
    return text;
}
