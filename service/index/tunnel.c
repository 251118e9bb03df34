#include "service/index/tunnel.h"

#include "lib/os/system.h"

#include <poll.h>
#include <unistd.h>

enum { IDLE_MS = 300000 };

struct tunnel {
    struct http_connection *client;
    CURL *server;
    curl_socket_t socket; /* the server's */
};

/* Each of these three is false when the tunnel has ended. */

static bool
send_to_server(struct tunnel *t, const char *bytes, size_t len)
{
    while (len > 0) {
        size_t sent = 0;
        CURLcode result = curl_easy_send(t->server, bytes, len, &sent);
        if (result == CURLE_AGAIN) {
            if (!fd_wait(t->socket, POLLOUT, clock_ms() + IDLE_MS))
                return false;
        } else if (result != CURLE_OK) {
            return false;
        }
        bytes += sent;
        len -= sent;
    }
    return true;
}

static bool
pass_up(struct tunnel *t)
{
    ssize_t got = read(t->client->fd, t->client->in, sizeof(t->client->in));
    if (got <= 0)
        return false;
    return send_to_server(t, t->client->in, (size_t)got);
}

static bool
pass_down(struct tunnel *t)
{
    for (;;) {
        size_t got = 0;
        CURLcode result = curl_easy_recv(t->server, t->client->out, sizeof(t->client->out), &got);
        if (result == CURLE_AGAIN)
            return true;
        if (result != CURLE_OK || got == 0)
            return false;
        if (!fd_write(t->client->fd, t->client->out, got))
            return false;
    }
}

static void
relay(struct tunnel *t)
{
    /* The client may have sent more behind its request. */
    if (!send_to_server(t, t->client->in, t->client->in_len))
        return;

    struct pollfd ends[] = { { .fd = t->client->fd, .events = POLLIN }, { .fd = t->socket, .events = POLLIN } };
    while (poll(ends, COUNT(ends), IDLE_MS) > 0) {
        if (ends[0].revents && !pass_up(t))
            return;
        if (ends[1].revents && !pass_down(t))
            return;
    }
}

static CURLcode
connect_to_server(struct tunnel *t)
{
    if (!t->server)
        return CURLE_URL_MALFORMAT;
    curl_easy_setopt(t->server, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(t->server, CURLOPT_HTTPPROXYTUNNEL, 1L);
    CURLcode result = curl_easy_perform(t->server);
    if (result != CURLE_OK)
        return result;
    return curl_easy_getinfo(t->server, CURLINFO_ACTIVESOCKET, &t->socket);
}

static struct verdict
unreachable(struct arena *a, const char *authority, CURLcode result)
{
    struct error error;
    error_set_transient(&error, fetch_result_is_transient(result), "%s cannot be reached: %s", authority,
                        curl_easy_strerror(result));
    return verdict_fault(a, &error);
}

void
tunnel_serve(struct exchange *x, const char *authority)
{
    struct tunnel t = { .client = x->connection,
                        .server = fetch_handle(x->snapshot, text_format(x->arena, "http://%s/", authority)),
                        .socket = CURL_SOCKET_BAD };
    CURLcode result = connect_to_server(&t);
    if (result != CURLE_OK)
        exchange_refuse(x, unreachable(x->arena, authority, result));
    else if (fd_puts(t.client->fd, "HTTP/1.1 200 Connected\r\n\r\n"))
        relay(&t);
    curl_easy_cleanup(t.server);
}
