#include "lib/state/client.h"

#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/wire.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"

#include <unistd.h>

static bool
start(struct arena *a, const struct client *client, struct error *error)
{
    if (geteuid() == layout()->owner)
        return daemon_start(client->policy, error);
    struct spawn runner = { .argv = daemon_runner_argv(a, STRV(a, "--start")), .clean = true };
    return spawn_quietly(runner, 10, error) ||
           FAIL(error, "the service is down, and this user cannot start it (%s); root runs `pkgwicket start` for that",
                error->text);
}

static bool
connect_to_service(struct arena *a, struct client *client, struct error *error)
{
    int fd = wire_connect(layout()->socket);
    if (fd < 0 && !client->passive) {
        if (!start(a, client, error))
            return false;
        fd = wire_connect(layout()->socket);
    }
    uid_t peer; /* who called listen(), which root does for the service */
    if (fd < 0 || !wire_peer(fd, &peer))
        error_from_errno(error, "reach the service, which `pkgwicket start` starts");
    else if (peer != layout()->owner)
        error_set(error, "%s is not the service's socket", layout()->socket);
    else
        return (client->fd = fd) > 0;
    fd_close(&fd);
    return false;
}

struct json *
client_request(struct arena *a, const char *op)
{
    struct json *request = json_object(a);
    json_put_number(a, request, "v", WIRE_VERSION);
    json_put_text(a, request, "op", op);
    return request;
}

const struct json *
client_ask(struct arena *a, struct client *client, const struct json *request, int attached, int seconds,
           struct error *error)
{
    const struct json *answer = NULL;
    /* A service that was killed a moment ago can still have taken the connection. */
    for (int tries = client->fd ? 1 : 2; !answer && tries > 0; tries--) {
        long long deadline = clock_ms() + seconds * 1000LL;
        if (!client->fd && !connect_to_service(a, client, error))
            return NULL;
        if (wire_send(client->fd, request, attached))
            answer = wire_receive(a, client->fd, deadline, NULL);
        if (!answer)
            client_close(client);
        if (clock_ms() >= deadline)
            break;
    }
    if (answer && !json_get(answer, "error"))
        return answer;
    error_set(error, "%s", text_or(json_get_text(answer, "error"), "the service stopped answering"));
    return NULL;
}

void
client_close(struct client *client)
{
    if (client->fd)
        close(client->fd);
    client->fd = 0;
}
