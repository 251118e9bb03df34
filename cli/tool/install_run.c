#include "cli/tool/install_run.h"

#include "cli/tool/install_command.h"
#include "cli/tool/transcript.h"
#include "lib/base/json_read.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "runner/flow.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { TICK_MS = 1000, MAX_RECORD_BYTES = 16 * RECORD_MAX };

/* Runs in a child instead of the runner, so that the refusal is logged and reported like any other. */
static int
refuse(void *argument)
{
    SCRATCH(scratch);
    const struct api_install *install = argument;
    struct rules rules;
    rules_load_policy(&scratch, &rules);

    struct plan plan = { 0 };
    const struct step step = { .ecosystem = ecosystem_named(install->ecosystem) };
    PUSH(&scratch, plan.steps, &step);
    const struct request request = {
        .entry_point = "tool",
        .typed = install_command(&scratch, install),
        .caller = user_by_id(&scratch, geteuid()),
        .rules = &rules,
        .tool = true,
        .record_fd = STDOUT_FILENO,
    };
    return flow_refuse(&scratch, &request, &plan, install_screen(&scratch, install));
}

static struct spawn
runner_for(struct arena *a, const struct api_install *install)
{
    if (verdict_stops(install_screen(a, install)))
        return (struct spawn){ .function = refuse, .argument = (void *)install };

    strv args = STRV(a, "--tool", "--");
    strv_extend(a, &args, install_command(a, install));
    if (install_is_for_machine(install)) {
        /* Without a terminal, sudo hands the descriptors on as they are. */
        return (struct spawn){ .argv = daemon_runner_argv(a, args), .env = install->env, .cwd = "/", .clean = true };
    }

    strv argv = STRV(a, layout()->runner);
    strv_extend(a, &argv, args);
    return (struct spawn){ .argv = argv, .env = install->env };
}

/* The transcript is read on every tick even if nobody listens, as that keeps it short. */
static void
await_record(const struct api_install *install, int record_fd, int transcript)
{
    while (!fd_wait(record_fd, POLLIN, clock_ms() + TICK_MS)) {
        if (errno != ETIMEDOUT)
            return;
        SCRATCH(scratch);
        const char *line = transcript_last_line(&scratch, transcript_read(&scratch, transcript));
        if (install->progress)
            install->progress(install->context, line);
    }
}

static const struct json *
read_record(struct arena *a, int record_fd)
{
    struct buf record = { .arena = a };
    if (!fd_read_all(record_fd, MAX_RECORD_BYTES, &record))
        return NULL;
    return json_parse(a, buf_text(&record));
}

static struct install_outcome
not_started(struct arena *a, const char *why)
{
    return (struct install_outcome){ .status = EXIT_UNAVAILABLE, .output = text_copy(a, why) };
}

struct install_outcome
install_run(struct arena *a, const struct api_install *install)
{
    struct spawn runner = runner_for(a, install);
    AUTO_CLOSE int transcript = transcript_open();
    if (transcript < 0)
        return not_started(a, strerror(errno));
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return not_started(a, strerror(errno));
    AUTO_CLOSE int record_fd = ends[0];

    runner.in = SPAWN_NULL;
    runner.out = ends[1];
    runner.err = transcript;
    struct error error;
    pid_t pid = spawn_start(&runner, &error);
    close(ends[1]);
    if (pid < 0)
        return not_started(a, error.text);

    struct install_outcome outcome;
    await_record(install, record_fd, transcript);
    outcome.record = read_record(a, record_fd);
    fd_close(&record_fd);
    outcome.status = spawn_wait(pid);
    outcome.output = transcript_read(a, transcript);
    return outcome;
}
