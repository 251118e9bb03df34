#include "os/journal.h"

#include "os/file.h"
#include "os/layout.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { RESERVE_BYTES = 64 << 10, LOCK_WAIT_MS = 3000 };

static int
open_in_folder(const char *name, mode_t mode, struct stat *st, struct error *error)
{
    struct stat folder_st;
    AUTO_CLOSE int folder = open(layout()->log, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    int fd = folder < 0 ? -1
                        : openat(folder, name,
                                 O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, mode);
    if (fd < 0 || fstat(folder, &folder_st) < 0 || fstat(fd, st) < 0)
        error_from_errno(error, "open the log %s/%s", layout()->log, name);
    else if (!S_ISREG(st->st_mode) || st->st_nlink != 1)
        error_set(error, "the log %s/%s is not a plain file", layout()->log, name);
    else if ((st->st_size == 0 && fchmod(fd, mode) < 0) ||
             (st->st_uid != folder_st.st_uid && fchown(fd, folder_st.st_uid, folder_st.st_gid) < 0))
        error_from_errno(error, "hand the log %s/%s to the service", layout()->log, name);
    else
        return fd;
    fd_close(&fd);
    return -1;
}

int
journal_lock(struct error *error)
{
    struct stat st;
    int fd = open_in_folder(".lock", 0600, &st, error);
    for (long long deadline = clock_ms() + LOCK_WAIT_MS; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0; usleep(200)) {
        if (errno != EWOULDBLOCK || clock_ms() > deadline) {
            error_from_errno(error, "lock the log");
            fd_close(&fd);
        }
    }
    return fd;
}

bool
journal_list(struct arena *a, journal_files *files, struct error *error)
{
    strv names;
    long long number = 0, last = 0;
    *files = (journal_files){ 0 };
    if (!file_list(a, layout()->log, &names, error))
        return false;
    EACH (name, names) {
        const char *rest = text_after(*name, "log.");
        if (rest && strlen(rest) == strlen("00000000.jsonl") && text_ends(rest, ".jsonl") &&
            text_number(text_slice(a, rest, 8), &number))
            PUSH(a, *files, (struct journal_file){ text_path(a, layout()->log, *name), last = number });
    }
    PUSH(a, *files, (struct journal_file){ text_path(a, layout()->log, "log.jsonl"), last + 1 });
    return true;
}

static bool
rotate(struct error *error)
{
    SCRATCH(scratch);
    journal_files files;
    if (!journal_list(&scratch, &files, error))
        return false;
    const struct journal_file *current = &files.v[files.n - 1];
    if (rename(current->path, text_format(&scratch, "%s/log.%08lld.jsonl", layout()->log, current->number)) < 0)
        return FAIL_ERRNO(error, "rotate the log");
    for (size_t i = 0; i + JOURNAL_KEEP < files.n; i++)
        unlink(files.v[i].path);
    return true;
}

static int
open_current(struct stat *st, struct error *error)
{
    int fd = open_in_folder("log.jsonl", 0644, st, error);
    if (fd < 0 || st->st_size < JOURNAL_ROTATE_BYTES)
        return fd;
    close(fd);
    return rotate(error) ? open_in_folder("log.jsonl", 0644, st, error) : -1;
}

bool
journal_reserve(struct error *error)
{
    struct stat st;
    AUTO_CLOSE int lock = journal_lock(error);
    AUTO_CLOSE int fd = lock < 0 ? -1 : open_current(&st, error);
    return fd >= 0 && (fallocate(fd, FALLOC_FL_KEEP_SIZE, st.st_size, RESERVE_BYTES) == 0 || errno == EOPNOTSUPP ||
                       FAIL_ERRNO(error, "make room in the log"));
}

/* Not syslog(3): inside sudo that would disturb sudo's own connection, and it can block. */
static void
send_to_syslog(struct arena *a, const char *line)
{
    static const struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "/dev/log" };
    const char *message = text_format(a, "<86>pkgwicket[%d]: %s", (int)getpid(), line); /* authpriv.info */
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0)
        sendto(fd, message, strlen(message) - 1, MSG_DONTWAIT | MSG_NOSIGNAL, (const struct sockaddr *)&address,
               sizeof(address));
}

bool
journal_append(const struct policy *policy, const char *user, const struct json *record, struct error *error)
{
    SCRATCH(scratch);
    const struct record_stamp stamp = { random_hex(&scratch, 32), user, policy->run_id, policy->hash, time(NULL) };
    const char *line = record_line(&scratch, record, &stamp);
    if (policy->syslog)
        send_to_syslog(&scratch, line);

    struct stat st;
    AUTO_CLOSE int lock = journal_lock(error);
    AUTO_CLOSE int fd = lock < 0 ? -1 : open_current(&st, error);
    if (fd < 0)
        return false;
    char last = '\n';
    if (st.st_size && (pread(fd, &last, 1, st.st_size - 1) != 1 || last != '\n'))
        line = text_format(&scratch, "\n%s", line); /* a torn line must not swallow this one */
    if (fd_puts(fd, line))
        return true;
    error_from_errno(error, "write the log");
    (void)!ftruncate(fd, st.st_size);
    return false;
}
