/*
 * pkgwicketd: registry facts, the filtering index, pending holds and the log. lib/state/daemon.c starts it. It also
 * reads published data for root, once: see lib/state/feed_protocol.h.
 */
#include "lib/os/system.h"
#include "lib/os/wire.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "service/base/thread.h"
#include "service/confine.h"
#include "service/control/control.h"
#include "service/feed/feed.h"
#include "service/index/index.h"
#include "service/state/ship.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LONGEST_PAUSE_SECONDS = 30 };

static void *
keep_house(void *unused)
{
    for (unsigned pause = 1;;) {
        struct error ignored; /* `pkgwicket log --flush` shows it */
        sleep(pause);
        project_sweep();
#ifdef __GLIBC__
        malloc_trim(0);
#endif
        pause = ship_all(&ignored) ? 1 : pause * 2 < LONGEST_PAUSE_SECONDS ? pause * 2 : LONGEST_PAUSE_SECONDS;
    }
    return unused;
}

static _Noreturn void
accept_for_ever(int port)
{
    for (;;) {
        struct pollfd ready[] = { { .fd = DAEMON_CONTROL_FD, .events = POLLIN },
                                  { .fd = port ? DAEMON_INDEX_FD : -1, .events = POLLIN } };
        poll(ready, COUNT(ready), -1);
        for (size_t i = 0; i < COUNT(ready); i++) {
            int fd = ready[i].revents ? accept4(ready[i].fd, NULL, NULL, SOCK_CLOEXEC | (i ? SOCK_NONBLOCK : 0)) : -1;
            if (fd >= 0 && i)
                index_accept(fd, NULL);
            else if (fd >= 0)
                control_accept(fd);
            else if (ready[i].revents && (errno == EMFILE || errno == ENFILE))
                usleep(20000);
        }
    }
}

int
main(int argc, char **argv)
{
    static struct arena lasting;
    program_start();
    if (argc == 3 && text_eq(argv[1], FEED_OPTION) && geteuid() != 0)
        return feed_main(argv[2]);
    const char *folder = text_path(&lasting, layout()->cache, "service");
    if (argc > 1 || geteuid() == 0 || fcntl(DAEMON_CONTROL_FD, F_SETFL, O_NONBLOCK) < 0) {
        say("pkgwicketd is started by `pkgwicket start`, and never runs as root.");
        return EXIT_USAGE;
    }
    int alive = open(text_path(&lasting, folder, "alive"), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
        port = wire_port(DAEMON_INDEX_FD);
    if (alive < 0 || fcntl(alive, F_SETLKW, &(struct flock){ .l_type = F_WRLCK }) < 0)
        return EXIT_UNAVAILABLE;
    struct error error;
    if (!confine_service(&error))
        return EXIT_UNAVAILABLE;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 2);
#endif
    fcntl(DAEMON_INDEX_FD, F_SETFL, O_NONBLOCK);
    blob_init(folder);
    control_init(port);
    if (!thread_start(keep_house, NULL))
        return EXIT_UNAVAILABLE;
    accept_for_ever(port);
}
