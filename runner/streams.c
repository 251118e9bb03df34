#include "runner/streams.h"

#include "lib/os/fd.h"

#include <fcntl.h>
#include <unistd.h>

static bool
save(struct saved_streams *saved)
{
    for (int fd = 0; fd < SHELL_NULL; fd++) {
        saved->of[fd] = fcntl(fd, F_DUPFD_CLOEXEC, SHELL_NULL);
        if (saved->of[fd] < 0)
            return false;
    }
    saved->of[SHELL_NULL] = open("/dev/null", O_RDWR | O_CLOEXEC);
    return saved->of[SHELL_NULL] >= 0;
}

static bool
replace(struct shell_streams streams, const struct saved_streams *saved)
{
    for (int fd = 0; fd < SHELL_NULL; fd++)
        if (dup2(saved->of[streams.of[fd]], fd) < 0)
            return false;
    return true;
}

bool
streams_redirect(struct shell_streams streams, struct saved_streams *saved, struct error *error)
{
    *saved = (struct saved_streams){ { -1, -1, -1, -1 } };
    if (!shell_is_redirected(streams))
        return true;
    if (save(saved) && replace(streams, saved))
        return true;

    error_from_errno(error, "redirect a command's output");
    streams_restore(saved);
    return false;
}

void
streams_restore(struct saved_streams *saved)
{
    for (int fd = 0; fd < SHELL_NULL; fd++)
        if (saved->of[fd] >= 0)
            dup2(saved->of[fd], fd);
    for (size_t i = 0; i < COUNT(saved->of); i++)
        fd_close(&saved->of[i]);
}
