/* The part of lib/os/wire.h that makes sockets, and asks about them. */
#include "lib/os/fd.h"
#include "lib/os/wire.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { SEND_WAIT_SECONDS = 5 };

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

/* The limit on sending holds for connect() too, which waits while the listener's queue is full. */
static bool
connect_in_time(int fd, const struct sockaddr_un *address)
{
    const struct timeval patience = { .tv_sec = SEND_WAIT_SECONDS };
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0)
        return false;
    return connect(fd, (const struct sockaddr *)address, sizeof(*address)) == 0;
}

int
wire_connect(const char *path)
{
    struct sockaddr_un address;
    int fd = unix_socket(path, &address);
    if (fd < 0)
        return -1;

    if (!connect_in_time(fd, &address))
        fd_close(&fd);
    return fd;
}

static bool
listen_at(int fd, const void *address, socklen_t size)
{
    if (bind(fd, (const struct sockaddr *)address, size) < 0)
        return false;
    return listen(fd, SOMAXCONN) == 0;
}

int
wire_listen(const char *path)
{
    struct sockaddr_un address;
    int fd = unix_socket(path, &address);
    if (fd < 0)
        return -1;

    unlink(path);
    mode_t mask = umask(0111); /* open to all from the first moment, so that no client is turned away */
    if (!listen_at(fd, &address, sizeof(address)))
        fd_close(&fd);
    umask(mask);
    return fd;
}

static bool
listen_on_loopback(int fd, int *port)
{
    /* A fixed port must be free again at once after a restart, while old connections still linger. */
    int reuse = *port != 0;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse)) < 0)
        return false;

    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)*port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    if (!listen_at(fd, &address, sizeof(address)))
        return false;

    *port = wire_port(fd);
    return *port != 0;
}

int
wire_listen_loopback(int *port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;

    if (!listen_on_loopback(fd, port))
        fd_close(&fd);
    return fd;
}

int
wire_port(int fd)
{
    struct sockaddr_in address = { 0 };
    socklen_t size = sizeof(address);
    if (getsockname(fd, (struct sockaddr *)&address, &size) < 0)
        return 0;
    if (address.sin_family != AF_INET)
        return 0;
    return ntohs(address.sin_port);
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
