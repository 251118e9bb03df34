#include "cli/fleet/feed_send.h"
#include "lib/os/system.h"
#include "lib/state/feed_protocol.h"
#include "tests/unit/suite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *
frames_for(strv sources)
{
    static const char *const kinds[] = {
        [FEED_BYTES] = "bytes",     [FEED_FILE] = "file",     [FEED_URL] = "url",
        [FEED_DEFAULT] = "default", [FEED_SOURCE] = "source", [FEED_END] = "end",
    };
    AUTO_CLOSE int fd = memfd_create("frames", 0);
    struct error error;
    if (feed_send(fd, sources, &error) != FEED_SEND_COMPLETE)
        return text_copy(a, error.text);

    struct buf frames = { .arena = a };
    struct feed_frame frame;
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    while (read(fd, &frame, sizeof(frame)) > 0) {
        char *payload = arena_alloc(a, frame.len + 1, 1);
        assert_int_equal(read(fd, payload, frame.len), frame.len);
        buf_printf(&frames, "%s(%s)", kinds[frame.kind], text_basename(payload));
    }
    return buf_text(&frames);
}

TEST(no_source_asks_for_the_default_list_and_a_url_is_left_to_the_reader)
{
    assert_text(frames_for((strv){ 0 }), "default()end()");
    assert_text(frames_for(STRV(a, "https://example.invalid/all.zip")), "url(all.zip)source(all.zip)end()");
    assert_holds(frames_for(STRV(a, "/nonexistent/all.zip")), "cannot read /nonexistent/all.zip");
}

TEST(a_directory_gives_its_records_but_no_link_or_hidden_file)
{
    static const char *const names[] = { "a.json", ".hidden.json", "notes.txt" };
    char directory[] = "/tmp/pkgwicket-test-XXXXXX";
    assert_non_null(mkdtemp(directory));
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO_CLOSE int fd = open(text_path(a, directory, names[i]), O_WRONLY | O_CREAT, 0600);
        assert_true(fd_puts(fd, "{}"));
    }
    assert_int_equal(symlink("a.json", text_path(a, directory, "link.json")), 0);

    const char *frames = frames_for(STRV(a, directory));
    for (size_t i = 0; i < COUNT(names); i++)
        unlink(text_path(a, directory, names[i]));
    unlink(text_path(a, directory, "link.json"));
    rmdir(directory);
    assert_text(frames, text_format(a, "bytes({})file(a.json)source(%s)end()", text_basename(directory)));
}

TEST(a_reader_that_has_gone_does_not_end_the_sender)
{
    int ends[2];
    struct error error;
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    assert_int_equal(feed_send(ends[1], (strv){ 0 }, &error), FEED_SEND_READER_GONE);
    close(ends[1]);
}
