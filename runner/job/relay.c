#include "runner/job/relay.h"

#include "lib/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* Something that the manager has left running could write for ever, so only so many chunks follow its end. */
enum { CHUNK = 8192, KEPT = 32768, LAST_CHUNKS = 1000 };

static bool
open_terminal(int ends[2])
{
    struct termios mode;
    if (tcgetattr(STDERR_FILENO, &mode) < 0)
        return false;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    ends[1] = -1;
    if (unlockpt(ends[0]) == 0)
        ends[1] = ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }

    /* The caller's terminal processes the output, and must be the only one that does. */
    mode.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &mode);
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

int
relay_open(struct relay *relay, bool as_terminal)
{
    int ends[2];
    bool is_terminal = as_terminal && open_terminal(ends);
    if (!is_terminal && pipe2(ends, O_CLOEXEC) < 0)
        return -1;

    if (fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0) {
        fd_close(&ends[0]);
        fd_close(&ends[1]);
        return -1;
    }
    relay->from = ends[0];
    return ends[1];
}

/* What is kept is searched as one string. */
static void
keep(struct buf *kept, char *chunk, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (chunk[i] == '\0')
            chunk[i] = ' ';
    if (kept->len > 2UL * KEPT) {
        memmove(kept->data, kept->data + kept->len - KEPT, KEPT);
        kept->len = KEPT;
    }
    buf_add(kept, chunk, len);
}

bool
relay_pump(struct relay *relay)
{
    char chunk[CHUNK];
    ssize_t len = read(relay->from, chunk, sizeof(chunk));
    if (len < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (len <= 0) {
        fd_close(&relay->from);
        return false;
    }

    if (relay->to >= 0)
        (void)!fd_write(relay->to, chunk, (size_t)len);
    if (relay->kept)
        keep(relay->kept, chunk, (size_t)len);
    return true;
}

void
relay_close(struct relay *relay)
{
    for (int chunks = 0; relay->from >= 0 && chunks < LAST_CHUNKS; chunks++)
        if (!relay_pump(relay))
            break;
    fd_close(&relay->from);
}
