/*
 * `pkgwicket mcp`: MCP's stdio transport, one message on each line. Each call of a tool has a process of its own, whose
 * lines are passed on whole. So the server always answers, and to cancel a call is to end its process.
 */
#include "cli/command.h"
#include "cli/tool/mcp_tools.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MAX_CALLS = 32 };

struct worker {
    pid_t pid; /* 0 for a free place */
    int fd;
    struct arena arena;
    struct json id;
    struct buf line;
};

struct server {
    strv env;
    struct buf line;
    struct worker workers[MAX_CALLS];
    bool input_ended, output_broken;
};

static void
send_line(struct server *s, const char *line)
{
    s->output_broken |= !fd_puts(STDOUT_FILENO, line);
}

struct progress {
    const struct json *token;
    long long seconds;
};

static void
tell_progress(void *context, const char *line)
{
    SCRATCH(scratch);
    struct progress *p = context;
    struct json *params = json_object(&scratch);
    json_put(&scratch, params, "progressToken", p->token);
    json_put_number(&scratch, params, "progress", ++p->seconds);
    json_put_text(&scratch, params, "message", *line ? line : "installing");
    (void)!fd_puts(STDOUT_FILENO, rpc_notification(&scratch, "notifications/progress", params));
}

/* In the worker, which exits 0 if it has answered. */
static int
work(void *argument)
{
    struct rpc_call *call = argument;
    struct progress progress = { json_get(json_get(call->params, "_meta"), "progressToken"), 0 };
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (json_is(progress.token, JSON_STRING) || json_is(progress.token, JSON_NUMBER)) {
        call->progress = tell_progress;
        call->context = &progress;
    }
    const struct json *result = mcp_call_tool(call);
    return !fd_puts(STDOUT_FILENO, rpc_response(call, result));
}

static bool
start_worker(struct server *s, struct rpc_call *call)
{
    struct worker *w = s->workers;
    int ends[2];
    call->failure.status = EXIT_UNAVAILABLE;
    while (w < s->workers + MAX_CALLS && w->pid)
        w++;
    if (w == s->workers + MAX_CALLS)
        return rpc_fail(call, RPC_FAILED, "%d calls are running already; wait for one", MAX_CALLS);
    if (pipe2(ends, O_CLOEXEC) < 0)
        return rpc_fail(call, RPC_FAILED, "cannot make a pipe: %s", strerror(errno));
    pid_t pid = spawn_start(&(struct spawn){ .function = work, .argument = call, .in = SPAWN_NULL, .out = ends[1] },
                            &call->failure.error);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        call->code = RPC_FAILED;
        return false;
    }
    *w = (struct worker){ .pid = pid, .fd = ends[0], .line.arena = &w->arena };
    w->id = (struct json){ .type = call->id->type, .text = text_copy(&w->arena, call->id->text) };
    return true;
}

static void
end_worker(struct server *s, struct worker *w, bool cancelled)
{
    if (cancelled)
        kill(w->pid, SIGKILL);
    close(w->fd);
    struct rpc_call call = { .arena = &w->arena, .id = &w->id, .failure.status = spawn_wait(w->pid) };
    if (!cancelled && call.failure.status)
        send_line(s, rpc_response(&call, rpc_fail(&call, RPC_FAILED, "the call ended without an answer")));
    arena_free(&w->arena);
    w->pid = 0;
}

static void
cancel(struct server *s, const struct json *id)
{
    for (struct worker *w = s->workers; id && w < s->workers + MAX_CALLS; w++)
        if (w->pid && w->id.type == id->type && text_eq(w->id.text, id->text))
            end_worker(s, w, true);
}

static const struct json *
answer_at_once(struct rpc_call *call)
{
    if (text_eq(call->method, "initialize"))
        return mcp_initialize(call);
    if (text_eq(call->method, "tools/list"))
        return mcp_list_tools(call->arena);
    return text_eq(call->method, "ping") ? json_object(call->arena)
                                         : rpc_fail(call, RPC_NO_METHOD, "there is no method \"%.100s\"", call->method);
}

static void
take_request(struct server *s, const struct buf *line)
{
    SCRATCH(scratch);
    struct rpc_call call = { .arena = &scratch, .env = s->env };
    if (strspn(buf_text(line), TEXT_SPACE) == line->len)
        return;
    if (!rpc_read(&call, line))
        send_line(s, rpc_response(&call, NULL));
    else if (!call.id)
        cancel(s, text_eq(call.method, "notifications/cancelled") ? json_get(call.params, "requestId") : NULL);
    else if (!text_eq(call.method, "tools/call"))
        send_line(s, rpc_response(&call, answer_at_once(&call)));
    else if (!start_worker(s, &call))
        send_line(s, rpc_response(&call, NULL));
}

static void
pass_on(struct server *s, const struct buf *line)
{
    send_line(s, buf_text(line));
}

/* Reads once, and gives TAKE each line that this completes, cut soon after LIMIT. False at the end of input. */
static bool
read_lines(struct server *s, int fd, struct buf *line, size_t limit, void (*take)(struct server *, const struct buf *))
{
    char chunk[16384];
    ssize_t n = read(fd, chunk, sizeof(chunk));
    for (ssize_t i = 0; i < n; i++) {
        if (line->len <= limit)
            buf_putc(line, chunk[i]);
        if (chunk[i] == '\n') {
            take(s, line);
            buf_clear(line);
        }
    }
    return n > 0 || (n < 0 && (errno == EINTR || errno == EAGAIN));
}

/* False when nothing is left to wait for. */
static bool
serve_once(struct server *s)
{
    struct pollfd ready[MAX_CALLS + 1];
    bool waiting = !s->input_ended;
    for (size_t i = 0; i < MAX_CALLS; i++) {
        ready[i] = (struct pollfd){ .fd = s->workers[i].pid ? s->workers[i].fd : -1, .events = POLLIN };
        waiting |= ready[i].fd >= 0;
    }
    ready[MAX_CALLS] = (struct pollfd){ .fd = s->input_ended ? -1 : STDIN_FILENO, .events = POLLIN };
    if (!waiting || (poll(ready, COUNT(ready), -1) < 0 && errno != EINTR))
        return false;
    for (size_t i = 0; i < MAX_CALLS; i++)
        if (ready[i].revents && !read_lines(s, ready[i].fd, &s->workers[i].line, (size_t)-1, pass_on))
            end_worker(s, &s->workers[i], false);
    if (ready[MAX_CALLS].revents && !read_lines(s, STDIN_FILENO, &s->line, RPC_MAX_MESSAGE, take_request)) {
        s->input_ended = true;
        take_request(s, &s->line);
    }
    return !s->output_broken;
}

static int
run(struct invocation *call)
{
    struct server server = { .env = call->env, .line.arena = call->arena };
    (void)signal(SIGCHLD, SIG_DFL);
    while (serve_once(&server))
        continue;
    return server.output_broken;
}

const struct command mcp_command = {
    "mcp", NULL, "Serve the tools install and check over MCP.",
    "Speaks the Model Context Protocol on standard input and output, with the rights of the user who starts it. It "
    "offers no way to approve a hold.\n\n"
    "An install reports progress each second if the client asks for it. Cancelling a call, or ending the server, stops "
    "its install, but dpkg is left to finish once it has begun. At the end of input, the calls that are running are "
    "still answered.",
    .run = run
};
