#include "lib/os/system.h"
#include "lib/os/wire.h"
#include "tests/unit/lib/os/temp_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MS = 5000 };

static const struct json *
receive_bytes(const char *bytes)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    AUTO_CLOSE int receiver = ends[0];
    assert_true(fd_puts(ends[1], bytes));
    close(ends[1]);
    return wire_receive(a, receiver, clock_ms() + PATIENCE_MS, NULL);
}

TEST(a_message_and_its_descriptor_cross_a_socket)
{
    const char *directory = temp_dir_new();
    const char *path = text_path(a, directory, "socket");
    AUTO_CLOSE int listener = wire_listen(path);
    AUTO_CLOSE int client = wire_connect(path);
    assert_true(client >= 0);
    AUTO_CLOSE int server = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    uid_t peer;
    assert_true(wire_peer(server, &peer));
    assert_int_equal(peer, geteuid());

    /* Longer than one read takes. */
    struct json *message = json_object(a);
    json_put_text(a, message, "text", text_format(a, "%*s", 40000, "\n"));
    AUTO_CLOSE int file = open(temp_dir_put(directory, "file", "content", 0600), O_RDONLY | O_CLOEXEC);
    assert_true(wire_send(client, message, file));

    AUTO_CLOSE int attached = -1;
    assert_text(json_render(a, wire_receive(a, server, clock_ms() + PATIENCE_MS, &attached)), json_render(a, message));
    struct buf content = { .arena = a };
    assert_true(fd_read_all(attached, 100, &content));
    assert_text(buf_text(&content), "content");

    assert_null(wire_receive(a, server, clock_ms() + 1, NULL));
}

TEST(a_message_is_one_object_on_a_whole_line)
{
    assert_non_null(receive_bytes("{}\n"));
    strv texts = STRV(a, "", "{}", "{\n", "[]\n", "{}\n{}\n");
    EACH (text, texts)
        assert_null(receive_bytes(*text));
}

TEST(a_sockets_path_is_never_cut)
{
    assert_int_equal(wire_connect(text_format(a, "%s/%0200d", temp_dir_new(), 0)), -1);
    assert_int_equal(errno, ENAMETOOLONG);
}
