/*
 * pip's proxy. A dependency that names a URL never touches the index, but it does come here. A tunnel is opened only
 * to a host on which a registry keeps its files, and never for a root manager. Nothing inside a tunnel is read.
 */
#include "core/step.h"
#include "core/url.h"
#include "os/system.h"
#include "service/index.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { TUNNEL_IDLE_MS = 300000 };

/* Was a URL at ADDRESS let through, or is it a source's that has no age rules? With WHOLE_HOST, any on its host counts.
 */
static bool
is_let_through(struct exchange *x, const char *address, bool whole_host)
{
    struct arena *a = x->arena;
    const struct rules *rules = &x->snapshot->rules;
    strv urls = { 0 };
    EACH (decision, rules->decisions)
        if (decision->subject.kind == SUBJECT_URL &&
            release_foreign_pin(&rules->policy, rules->decisions, &decision->subject, time(NULL)))
            PUSH(a, urls, decision->subject.source);
    for (enum ecosystem e = ECO_PIP; e < ECO_COUNT; e++) {
        EACH (foreign, rules->policy.of[e].foreign)
            PUSH(a, urls, foreign->source);
        EACH (source, rules->policy.of[e].sources)
            if (!source->min_name_age && !source->min_release_age && !x->run->options.elevated)
                PUSH(a, urls, source->url);
    }
    EACH (url, urls) {
        const char *known = url_base(a, *url);
        if (whole_host ? text_eq(url_authority(a, known), url_authority(a, address))
                       : text_starts(url_base(a, address), known))
            return true;
    }
    return x->view_flags & VIEW_EXEMPT;
}

static bool
to_server(CURL *server, curl_socket_t socket, const char *bytes, size_t len)
{
    for (size_t sent = 0; len; bytes += sent, len -= sent) {
        CURLcode result = curl_easy_send(server, bytes, len, &sent);
        if (result != CURLE_OK && (result != CURLE_AGAIN || !fd_wait(socket, POLLOUT, clock_ms() + TUNNEL_IDLE_MS)))
            return false;
    }
    return true;
}

static void
relay(struct http_connection *c, CURL *server, curl_socket_t socket)
{
    struct pollfd ends[] = { { .fd = c->fd, .events = POLLIN }, { .fd = socket, .events = POLLIN } };
    for (bool open = to_server(server, socket, c->in, c->in_len); open && poll(ends, 2, TUNNEL_IDLE_MS) > 0;) {
        ssize_t asked = ends[0].revents ? read(c->fd, c->in, sizeof(c->in)) : 0;
        if (ends[0].revents)
            open = asked > 0 && to_server(server, socket, c->in, (size_t)asked);
        size_t got = 0;
        for (CURLcode result;
             open && ends[1].revents && (result = curl_easy_recv(server, c->out, sizeof(c->out), &got)) != CURLE_AGAIN;)
            open = result == CURLE_OK && got && fd_write(c->fd, c->out, got);
    }
}

static void
tunnel(struct exchange *x, const char *authority)
{
    CURL *server = fetch_handle(x->snapshot, text_format(x->arena, "http://%s/", authority));
    curl_socket_t socket = CURL_SOCKET_BAD;
    CURLcode result = CURLE_URL_MALFORMAT;
    if (server) {
        curl_easy_setopt(server, CURLOPT_CONNECT_ONLY, 1L);
        curl_easy_setopt(server, CURLOPT_HTTPPROXYTUNNEL, 1L);
        if ((result = curl_easy_perform(server)) == CURLE_OK)
            result = curl_easy_getinfo(server, CURLINFO_ACTIVESOCKET, &socket);
    }
    if (result != CURLE_OK)
        index_refuse(x, verdict_stop(x->arena, REASON_UNAVAILABLE, "Try again later.", "%s cannot be reached: %s.",
                                     authority, curl_easy_strerror(result)));
    else if (fd_puts(x->connection->fd, "HTTP/1.1 200 Connected\r\n\r\n"))
        relay(x->connection, server, socket);
    curl_easy_cleanup(server);
}

static void
refuse_tunnel(struct exchange *x, const char *url)
{
    const char *upstream = x->snapshot->rules.policy.of[ECO_PIP].upstream.url;
    if (text_eq(url_authority(x->arena, upstream), url_authority(x->arena, url)))
        index_refuse(x, verdict_stop(x->arena, REASON_BAD_OPTION,
                                     "Leave out --index-url: the gate serves the same registry.",
                                     "the manager was told to ask %s directly, past the gate.", upstream));
    else
        index_refuse(x, verdict_stop(x->arena, REASON_FOREIGN_SOURCE,
                                     "Name that URL in a `pip install` or `npm install` of its own, to get a hold that "
                                     "a person can approve.",
                                     "the install wants something from %s, where no configured registry keeps files.",
                                     url_normal(x->arena, url)));
}

void
proxy_serve(struct exchange *x)
{
    bool connect = text_eq(x->request.method, "CONNECT");
    const char *url = connect ? text_format(x->arena, "https://%s/", x->request.target) : x->request.target;
    const char *authority = url_authority(x->arena, url);
    AUTO_BLOB(file);
    x->connection->closing |= connect;
    if (!authority)
        http_respond(x->connection, 400, "Bad Request", "", "");
    else if (connect && ((project_file_host(authority) && !x->run->options.elevated) || is_let_through(x, url, true)))
        tunnel(x, authority);
    else if (connect)
        refuse_tunnel(x, url);
    else if (pip_index_serve_url(x, url))
        return;
    else if (!is_let_through(x, url, false))
        index_refuse(x, release_foreign(x->arena,
                                        text_starts(http_header(&x->request, "user-agent"), "npm/") ? ECO_NPM : ECO_PIP,
                                        &(struct package){ .origin = ORIGIN_URL, .source = url }, "the install"));
    else if (index_fetch(x, url, &file))
        http_send_blob(x->connection, "", &file);
}
