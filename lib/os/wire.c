#include "lib/os/wire.h"

#include "lib/base/json_read.h"
#include "lib/os/system.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int
unix_socket(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    if (strlen(path) >= sizeof(address->sun_path)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(address->sun_path, path, strlen(path));
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int
wire_connect(const char *path)
{
    const struct timeval patience = { .tv_sec = 5 };
    struct sockaddr_un address;
    int fd = unix_socket(path, &address);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0 ||
                    connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0))
        fd_close(&fd);
    return fd;
}

int
wire_listen(const char *path)
{
    struct sockaddr_un address;
    int fd = unix_socket(path, &address);
    unlink(path);
    mode_t mask = umask(0111); /* open to all from the first moment, so that no client is turned away */
    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0))
        fd_close(&fd);
    umask(mask);
    return fd;
}

int
wire_listen_loopback(int *port)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)*port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), reuse = *port != 0;
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse)) < 0 ||
                    bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0 ||
                    !(*port = wire_port(fd))))
        fd_close(&fd);
    return fd;
}

int
wire_port(int fd)
{
    struct sockaddr_in address = { 0 };
    socklen_t size = sizeof(address);
    return getsockname(fd, (struct sockaddr *)&address, &size) == 0 && address.sin_family == AF_INET
               ? ntohs(address.sin_port)
               : 0;
}

bool
wire_peer(int fd, uid_t *uid)
{
    struct ucred peer;
    socklen_t size = sizeof(peer);
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
        return false;
    *uid = peer.uid;
    return true;
}

struct attachment {
    alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof(int))];
};

bool
wire_send(int fd, const struct json *message, int attached)
{
    SCRATCH(scratch);
    struct buf line = { .arena = &scratch };
    json_write(&line, message);
    buf_putc(&line, '\n');
    struct attachment control = { { 0 } };
    struct iovec rest = { line.data, line.len };
    struct msghdr header = { .msg_iov = &rest, .msg_iovlen = 1 };
    if (attached >= 0) {
        header.msg_control = control.space;
        header.msg_controllen = sizeof(control.space);
        *CMSG_FIRSTHDR(&header) =
            (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
        memcpy(CMSG_DATA(CMSG_FIRSTHDR(&header)), &attached, sizeof(int));
    }
    while (rest.iov_len) {
        ssize_t n = sendmsg(fd, &header, MSG_NOSIGNAL);
        if (n < 0 && errno != EINTR)
            return false;
        if (n > 0) {
            rest = (struct iovec){ (char *)rest.iov_base + n, rest.iov_len - (size_t)n };
            header.msg_controllen = 0;
        }
    }
    return true;
}

struct inbox {
    int fd, *attached;
    long long deadline;
    size_t total;
    bool complete;
    char chunk[16384];
};

static void
take_descriptors(struct inbox *in, struct msghdr *header)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_RIGHTS)
        return;
    for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= control->cmsg_len; at += sizeof(int)) {
        int fd;
        memcpy(&fd, CMSG_DATA(control) + at, sizeof(fd));
        if (in->attached && *in->attached < 0)
            *in->attached = fd;
        else
            close(fd);
    }
}

/* Each side waits for the other's answer, so a line's end is the last byte that has been sent. */
static bool
refill(struct json_reader *reader)
{
    struct inbox *in = reader->source;
    struct attachment control;
    struct iovec space = { in->chunk, sizeof(in->chunk) };
    struct msghdr header = {
        .msg_iov = &space, .msg_iovlen = 1, .msg_control = control.space, .msg_controllen = sizeof(control.space)
    };
    if (in->complete || in->total > WIRE_MAX_MESSAGE || !fd_wait(in->fd, POLLIN, in->deadline))
        return false;
    ssize_t n = recvmsg(in->fd, &header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    if (n <= 0)
        return n < 0 && (errno == EINTR || errno == EAGAIN);
    take_descriptors(in, &header);
    in->total += (size_t)n;
    in->complete = memchr(in->chunk, '\n', (size_t)n) != NULL;
    reader->at = in->chunk;
    reader->end = in->chunk + n;
    return true;
}

const struct json *
wire_receive(struct arena *a, int fd, long long deadline, int *attached)
{
    struct inbox in = { .fd = fd, .deadline = deadline };
    struct json_reader reader = { .refill = refill, .source = &in, .budget = a->size + 2UL * WIRE_MAX_MESSAGE };
    in.attached = attached;
    const struct json *message = json_read_value(&reader, a);
    return json_read_done(&reader) && in.complete && json_is(message, JSON_OBJECT) ? message : NULL;
}
