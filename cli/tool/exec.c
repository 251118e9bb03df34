/* `pkgwicket exec`: one request on standard input, and one response on standard output. */
#include "cli/command.h"
#include "cli/tool/rpc.h"
#include "lib/os/system.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static int
run(struct invocation *invocation)
{
    struct rpc_call call = { .arena = invocation->arena, .env = invocation->env };
    struct buf request = { .arena = call.arena };
    const struct json *result = NULL;
    if (!fd_read_all(STDIN_FILENO, RPC_MAX_MESSAGE, &request) && errno != EFBIG)
        rpc_fail(&call, RPC_PARSE_ERROR, "the request cannot be read: %s", strerror(errno));
    else if (rpc_read(&call, &request))
        result = rpc_dispatch(&call);
    return fputs(rpc_response(&call, result), stdout) < 0;
}

const struct command exec_command = {
    "exec", NULL, "Answer one JSON-RPC 2.0 request.",
    "Reads one request of at most 1 MiB from standard input, to its end, and writes the response as one line. It exits "
    "0 whenever it has answered: a refusal is a result. Each method acts with the caller's own authority, and the "
    "service is started if it is needed.\n\n"
    "The methods, with their parameters: install (ecosystem, names, scope, cwd); check (the same, or command; "
    "offline); "
    "pending; approve (id, for); reject (id, why); log (last, since, user, verdict, reason, ecosystem, name, run_id, "
    "door); hosts; version.\n\n"
    "For example: {\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"install\", \"params\": {\"ecosystem\": \"apt\", "
    "\"names\": [\"jq\"]}}",
    .run = run
};
