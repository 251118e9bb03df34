#include "lib/state/daemon.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/os/wire.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

bool
daemon_user(struct arena *a, struct user *user, struct error *error)
{
    if (layout()->owner != 0) {
        *user = user_by_id(a, layout()->owner);
        return true;
    }
    return (user_by_name(a, SERVICE_USER, user) && user->uid != 0) ||
           FAIL(error, "the gate is not set up; root runs `pkgwicket setup` for that");
}

bool
daemon_make_folders(struct error *error)
{
    SCRATCH(scratch);
    const struct layout *l = layout();
    struct user user;
    if (!daemon_user(&scratch, &user, error))
        return false;
    const struct file_owner service = { user.uid, user.gid };
    const char *const roots[] = { l->run, l->state, l->cache };
    for (size_t i = 0; i < COUNT(roots); i++)
        if (!file_make_folder(roots[i], 0755, NULL, error) || !trusted_path(&scratch, roots[i], error))
            return false;
    return file_make_folder(l->log, 0755, &service, error) && file_make_folder(l->pending, 0700, &service, error) &&
           file_make_folder(text_path(&scratch, l->cache, "service"), 0700, &service, error);
}

/* The service is the child of nobody who might wait for it. */
static int
detach(void *argument)
{
    struct error error;
    if (spawn_restore_limits(&error) && spawn_start(argument, &error) > 0)
        return 0;
    return !fd_puts(STDOUT_FILENO, error.text) + 1;
}

bool
daemon_start(const struct policy *policy, struct error *error)
{
    SCRATCH(scratch);
    struct user user;
    if (!daemon_user(&scratch, &user, error) || !daemon_make_folders(error) ||
        !trusted_path(&scratch, layout()->service, error))
        return false;
    AUTO_CLOSE int lock =
        open(text_path(&scratch, layout()->run, "start.lock"), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        return FAIL_ERRNO(error, "lock %s", layout()->run);
    AUTO_CLOSE int running = wire_connect(layout()->socket);
    if (running >= 0)
        return true;

    /* On a volume that was mounted after setup, the plugin may have begun the log as root's. This hands it over. */
    (void)!journal_reserve(error);

    int port = (int)policy->port;
    AUTO_CLOSE int index = wire_listen_loopback(&port); /* the other doors work without it */
    AUTO_CLOSE int control = wire_listen(layout()->socket);
    if (control < 0)
        return FAIL_ERRNO(error, "listen on %s", layout()->socket);
    struct spawn service = { .argv = STRV(&scratch, layout()->service),
                             .cwd = "/",
                             .user = &user,
                             .clean = true,
                             .in = SPAWN_NULL,
                             .out = SPAWN_NULL,
                             .err = SPAWN_NULL,
                             .passed = { control, index < 0 ? SPAWN_NULL : index } };
    struct buf complaint = { .arena = &scratch };
    int status = spawn_capture((struct spawn){ .function = detach, .argument = &service }, 10, &complaint, error);
    return status == 0 || (status > 0 && FAIL(error, "%s", buf_text(&complaint)));
}

/* The service holds a lock for as long as it lives, and the kernel says whose that is. */
static pid_t
service_pid(void)
{
    SCRATCH(scratch);
    struct flock probe = { .l_type = F_WRLCK };
    AUTO_CLOSE int fd =
        open(text_path(&scratch, layout()->cache, "service/alive"), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && fcntl(fd, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK ? probe.l_pid : 0;
}

bool
daemon_stop(void)
{
    bool was_running = false;
    for (long long deadline = clock_ms() + 3000; clock_ms() < deadline; usleep(2000)) {
        pid_t pid = service_pid();
        AUTO_CLOSE int fd = pid > 1 ? -1 : wire_connect(layout()->socket); /* it may be only just starting */
        if (pid <= 1 && fd < 0)
            break;
        was_running = true;
        if (pid > 1)
            kill(pid, SIGKILL); /* it keeps nothing that is not on disk */
    }
    return was_running;
}

strv
daemon_runner_argv(struct arena *a, strv args)
{
    strv argv = { 0 };
    if (geteuid() != layout()->owner)
        argv = STRV(a, text_or(program_find(a, "sudo", SYSTEM_PATH), "/usr/bin/sudo"), "-n");
    PUSH(a, argv, layout()->runner);
    strv_extend(a, &argv, args);
    return argv;
}
