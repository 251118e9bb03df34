/* `pkgwicket run`: a container's entrypoint. As process 1 it also reaps orphans. */
#include "cli/command.h"
#include "cli/setup/managers.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/client.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RETRY_MS = 1000 };

/* The connection stays open, so that the service's end is seen at once. */
static bool
revive(struct client *client, struct error *error)
{
    SCRATCH(scratch);
    struct rules rules;
    rules_load_policy(&scratch, &rules);
    client_close(client);
    client->policy = &rules.policy;
    bool up = client_ask(&scratch, client, client_request(&scratch, "status"), -1, 10, error) != NULL;
    client->policy = NULL;
    return up;
}

static int
supervise(pid_t child, int signals, struct client *client)
{
    struct error ignored;
    for (long long revived = 0;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                return spawn_status(status);
        struct pollfd ready[] = { { .fd = signals, .events = POLLIN },
                                  { .fd = client->fd ? client->fd : -1, .events = POLLIN } };
        struct signalfd_siginfo info;
        poll(ready, COUNT(ready), client->fd ? -1 : RETRY_MS);
        if (ready[0].revents && read(signals, &info, sizeof(info)) == sizeof(info) && info.ssi_signo != SIGCHLD &&
            info.ssi_code != SI_KERNEL)
            kill(child, (int)info.ssi_signo);
        if (ready[1].revents)
            client_close(client);
        if (!client->fd && clock_ms() - revived >= RETRY_MS && file_exists(layout()->setup)) {
            revived = clock_ms();
            revive(client, &ignored);
        }
    }
}

static int
run(struct invocation *call)
{
    static const int passed[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH };
    struct arena *a = call->arena;
    struct client client = { 0 };
    struct rules rules;
    struct error error;
    sigset_t set;
    if (!revive(&client, &error))
        command_fail(&error, 0); /* installs are refused, and all else works */
    rules_load_policy(a, &rules);
    strv env = call->env, changes = door_environment(a, &rules.policy, env),
         argv = strv_from(a, call->words.operands, 0);
    EACH (change, changes)
        env_set(a, &env, env_name(a, *change), strchr(*change, '=') + 1);
    const char *wrapper = text_path(a, layout()->wrappers, argv.v[0]);
    argv.v[0] = strchr(argv.v[0], '/') ? argv.v[0]
                : file_exists(wrapper) ? wrapper
                                       : text_or(program_find(a, argv.v[0], env_get(env, "PATH")), argv.v[0]);

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(passed); i++)
        sigaddset(&set, passed[i]);
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    AUTO_CLOSE int signals = signalfd(-1, &set, SFD_CLOEXEC);
    pid_t child = signals < 0 ? FAIL_ERRNO(&error, "watch signals") - 1
                              : spawn_start(&(struct spawn){ .argv = argv, .env = env }, &error);
    return child < 0 ? command_fail(&error, 127) : supervise(child, signals, &client);
}

const struct command run_command = {
    "run",
    "-- COMMAND...",
    "Run a command, and keep the service up meanwhile.",
    "An entrypoint for containers, which have no init. It starts the service, runs COMMAND with the variables of "
    "`pkgwicket env`, starts the service again if it dies, "
    "passes signals on, and exits with COMMAND's status.",
    .least = 1,
    .most = ANY_NUMBER,
    .takes_command = true,
    .run = run
};
