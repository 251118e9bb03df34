#include "service/unwrapped/process.h"

#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"

#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_COMMAND_BYTES = 256 << 10, MAX_STAT_BYTES = 4096, REAPING_PATIENCE_MS = 200 };

/* The fields of /proc/PID/stat, counted from the one after the program's name. */
enum { STAT_STATE = 0, STAT_PARENT = 1, STAT_THREADS = 17, STAT_STARTED = 19 };

/* struct pidfd_info, which is missing from Debian 12's headers. */
struct exit_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};

#define GET_EXIT_INFO _IOWR(0xff, 11, struct exit_info)
#define MASK_EXIT (1ULL << 3)

pidv
process_list(struct arena *a, uid_t uid)
{
    SCRATCH(scratch);
    pidv pids = { 0 };
    strv names = { 0 };
    struct error ignored;
    if (!file_list(&scratch, "/proc", &names, &ignored))
        return pids;

    EACH (name, names) {
        long long pid;
        struct stat st;
        if (!text_number(*name, &pid) || stat(text_path(&scratch, "/proc", *name), &st) < 0)
            continue;
        if (st.st_uid == uid)
            PUSH(a, pids, (pid_t)pid);
    }
    return pids;
}

strv
process_words(struct arena *a, pid_t pid)
{
    strv words = { 0 };
    struct buf bytes = { .arena = a };
    struct error ignored;
    if (!file_read(text_format(a, "/proc/%d/cmdline", pid), MAX_COMMAND_BYTES, &bytes, &ignored))
        return words;

    for (size_t at = 0; at < bytes.len; at += strlen(bytes.data + at) + 1)
        if (bytes.data[at])
            PUSH(a, words, bytes.data + at);

    /* A program that sets its own title writes it as one word. */
    if (words.n == 1)
        return text_split(a, words.v[0], " ");
    return words;
}

bool
process_read(pid_t pid, struct process *process)
{
    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch };
    struct error ignored;
    if (!file_read(text_format(&scratch, "/proc/%d/stat", pid), MAX_STAT_BYTES, &bytes, &ignored))
        return false;

    const char *rest = text_after(strrchr(buf_text(&bytes), ')'), ")");
    strv fields = text_split(&scratch, text_or(rest, ""), " ");
    if (fields.n <= STAT_STARTED)
        return false;

    /* The first thread is a zombie as soon as it ends, while the others still have the sockets open. */
    if (text_among(fields.v[STAT_STATE], "Z X") && text_among(fields.v[STAT_THREADS], "0 1"))
        return false;

    long long parent;
    if (!text_number(fields.v[STAT_PARENT], &parent))
        return false;
    *process = (struct process){ .pid = pid, .parent = (pid_t)parent };
    return text_number(fields.v[STAT_STARTED], &process->started);
}

static bool
is_running(const struct process *process)
{
    struct process now;
    return process_read(process->pid, &now) && now.started == process->started;
}

int
process_watch(const struct process *process)
{
    int fd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    if (!is_running(process))
        fd_close(&fd);
    return fd;
}

bool
process_has_ended(const struct process *process, int watch)
{
    if (watch < 0)
        return !is_running(process);
    return poll(&(struct pollfd){ .fd = watch, .events = POLLIN }, 1, 0) > 0;
}

int
process_exit_status(int watch)
{
    struct exit_info info = { .mask = MASK_EXIT };
    if (ioctl(watch, GET_EXIT_INFO, &info) < 0)
        return -1;
    if (info.mask & MASK_EXIT)
        return spawn_status(info.wait_status);

    /* It is told only once the parent has had it, and the descriptor hangs up then. */
    poll(&(struct pollfd){ .fd = watch }, 1, REAPING_PATIENCE_MS);
    info = (struct exit_info){ .mask = MASK_EXIT };
    if (ioctl(watch, GET_EXIT_INFO, &info) < 0 || !(info.mask & MASK_EXIT))
        return -1;
    return spawn_status(info.wait_status);
}
