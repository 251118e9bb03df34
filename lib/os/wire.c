#include "lib/os/wire.h"

#include "lib/base/json_read.h"
#include "lib/os/fd.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHUNK_SIZE = 16384 };

/* Room for the control message that carries one descriptor. */
struct attachment {
    alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof(int))];
};

static void
attach(struct msghdr *header, struct attachment *attachment, int fd)
{
    header->msg_control = attachment->space;
    header->msg_controllen = sizeof(attachment->space);

    struct cmsghdr *control = CMSG_FIRSTHDR(header);
    *control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS };
    memcpy(CMSG_DATA(control), &fd, sizeof(fd));
}

bool
wire_send(int fd, const struct json *message, int attached)
{
    SCRATCH(scratch);
    struct buf line = { .arena = &scratch };
    json_write(&line, message);
    buf_putc(&line, '\n');

    struct iovec rest = { line.data, line.len };
    struct msghdr header = { .msg_iov = &rest, .msg_iovlen = 1 };
    struct attachment attachment = { { 0 } };
    if (attached >= 0)
        attach(&header, &attachment, attached);

    while (rest.iov_len > 0) {
        ssize_t n = TEMP_FAILURE_RETRY(sendmsg(fd, &header, MSG_NOSIGNAL));
        if (n < 0)
            return false;
        rest.iov_base = (char *)rest.iov_base + n;
        rest.iov_len -= (size_t)n;
        header.msg_controllen = 0; /* the descriptor has gone with the first bytes */
    }
    return true;
}

struct inbox {
    int fd;
    int *attached; /* NULL if no descriptor is wanted */
    long long deadline;
    size_t total;  /* bytes so far */
    bool complete; /* the line's end has come */
    char chunk[CHUNK_SIZE];
};

/* Keeps the first if one is wanted, and closes all others, so that a peer cannot fill this process's table. */
static void
take_descriptors(struct inbox *in, struct msghdr *header)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control)
        return;
    if (control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_RIGHTS)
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

static ssize_t
receive_chunk(struct inbox *in)
{
    struct attachment attachment;
    struct iovec space = { in->chunk, sizeof(in->chunk) };
    struct msghdr header = {
        .msg_iov = &space, .msg_iovlen = 1, .msg_control = attachment.space, .msg_controllen = sizeof(attachment.space)
    };

    ssize_t n = recvmsg(in->fd, &header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    if (n > 0)
        take_descriptors(in, &header);
    return n;
}

/* Each side waits for the other's answer, so a line's end is the last byte that has been sent. */
static bool
refill(struct json_reader *reader)
{
    struct inbox *in = reader->source;
    if (in->complete || in->total > WIRE_MAX_MESSAGE)
        return false;
    if (!fd_wait(in->fd, POLLIN, in->deadline))
        return false;

    ssize_t n = receive_chunk(in);
    if (n == 0)
        return false;
    if (n < 0)
        return errno == EINTR || errno == EAGAIN; /* the reader then asks again */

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
    in.attached = attached;
    struct json_reader reader = { .refill = refill, .source = &in, .budget = a->size + 2UL * WIRE_MAX_MESSAGE };

    const struct json *message = json_read_value(&reader, a);
    if (!json_read_done(&reader))
        return NULL;
    if (!in.complete || !json_is(message, JSON_OBJECT))
        return NULL;
    return message;
}
