/*
 * The managers' proxy. A dependency that names a URL never touches the index, but it does come here. Nothing inside a
 * tunnel is read, so a stage gets none, except for git to a repository that is approved.
 */
#include "lib/base/url.h"
#include "lib/command/step.h"
#include "lib/os/system.h"
#include "lib/policy/git.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/staging.h"
#include "service/index/index.h"
#include "service/run/screen.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { TUNNEL_IDLE_MS = 300000 };

static foreignv
approved(struct exchange *x, const struct ecosystem *ecosystem, enum subject_kind kind)
{
    const struct rules *rules = &x->snapshot->rules;
    return release_approved_sources(x->arena, &rules->policy, rules->decisions, ecosystem, kind, time(NULL));
}

/* The sources without age rules, which the caller's own manager may read for itself. */
static strv
open_sources(struct exchange *x)
{
    strv urls = { 0 };
    if (x->run->options.elevated)
        return urls;
    EACH_SERVED_ECOSYSTEM (e)
        EACH (source, policy_section(&x->snapshot->rules.policy, e)->sources)
            if (!source->min_name_age && !source->min_release_age)
                PUSH(x->arena, urls, source->url);
    return urls;
}

static bool
is_open_source(struct exchange *x, const char *url)
{
    strv urls = open_sources(x);
    EACH (each, urls)
        if (text_starts(url_base(x->arena, url), *each))
            return true;
    return x->view_flags & VIEW_EXEMPT;
}

static bool
stage_may_tunnel(struct exchange *x, const char *authority)
{
    if (!staging_is_installing(x->run) || !text_starts(http_header(&x->request, "user-agent"), "git/"))
        return false;
    foreignv repositories = approved(x, &npm_ecosystem, SUBJECT_GIT);
    EACH (each, repositories) {
        struct git_source git;
        if (git_parse(x->arena, &npm_ecosystem, each->source, &git) &&
            text_eq(url_authority(x->arena, text_format(x->arena, "https://%s", git.repository)), authority))
            return true;
    }
    return false;
}

static bool
may_tunnel(struct exchange *x, const char *authority)
{
    if (x->run->options.elevated)
        return stage_may_tunnel(x, authority);
    strv urls = open_sources(x);
    EACH_SERVED_ECOSYSTEM (e) {
        foreignv sources = approved(x, e, SUBJECT_URL);
        EACH (each, sources)
            PUSH(x->arena, urls, each->source);
    }
    EACH (url, urls)
        if (text_eq(url_authority(x->arena, *url), authority))
            return true;
    return project_file_host(authority) || (x->view_flags & VIEW_EXEMPT);
}

static struct verdict
hold_on(struct exchange *x, const struct ecosystem *ecosystem, const char *url)
{
    return release_foreign(x->arena, ecosystem, &(struct package){ .origin = ORIGIN_URL, .source = url },
                           "the install");
}

static struct verdict
screen_approved_tarball(struct exchange *x, const struct foreign *source, const struct blob *file)
{
    struct json *item = json_object(x->arena);
    json_put_text(x->arena, item, "source", text_format(x->arena, "sha256:%s", source->pin));
    struct verdict v = screen_tarball(x->arena, x->run, x->snapshot, file, item);
    if (!verdict_stops(v))
        run_fetched(x->run, item);
    return v;
}

/* What is sent is what has been hashed. URL may have secrets that the approval leaves out. */
static void
serve_approved(struct exchange *x, const struct ecosystem *ecosystem, const struct foreign *source, const char *url)
{
    AUTO_BLOB(file);
    if (!index_fetch(x, url, &file))
        return;
    struct verdict v = ALLOW;
    const char *digest = text_or(blob_digest(x->arena, &file, -1), "unreadable");
    if (!text_eq(digest, source->pin))
        v = release_changed(x->arena, hold_on(x, ecosystem, source->source), source->pin, digest);
    else if (ecosystem == &npm_ecosystem)
        v = screen_approved_tarball(x, source, &file);
    if (verdict_stops(v))
        index_refuse(x, v);
    else
        http_send_blob(x->connection, "", &file);
}

static void
serve_url(struct exchange *x, const char *url)
{
    struct arena *a = x->arena;
    const struct ecosystem *ecosystem =
        text_starts(http_header(&x->request, "user-agent"), "npm/") ? &npm_ecosystem : &pypi_ecosystem;
    foreignv sources = approved(x, ecosystem, SUBJECT_URL);
    /* pip would build what it fetches, so in a stage it gets such a package from the runner alone. */
    if (ecosystem == &pypi_ecosystem && x->run->options.elevated)
        sources.n = 0;
    EACH (source, sources) {
        if (text_eq(url_normal(a, source->source), url_normal(a, url_redact(a, url)))) {
            serve_approved(x, ecosystem, source, url);
            return;
        }
    }
    AUTO_BLOB(file);
    if (!is_open_source(x, url))
        index_refuse(x, hold_on(x, ecosystem, url));
    else if (index_fetch(x, url, &file))
        http_send_blob(x->connection, "", &file);
}

bool
proxy_serve_path(struct exchange *x, const char *path)
{
    foreignv sources = x->run->options.elevated ? approved(x, &npm_ecosystem, SUBJECT_URL) : (foreignv){ 0 };
    EACH (source, sources) {
        struct url url;
        if (url_parse(x->arena, source->source, &url) &&
            text_eq(text_slice(x->arena, url.path, strcspn(url.path, "?")), path)) {
            serve_approved(x, &npm_ecosystem, source, source->source);
            return true;
        }
    }
    return false;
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
    const char *upstream = policy_section(&x->snapshot->rules.policy, &pypi_ecosystem)->upstream.url;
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
    x->connection->closing |= connect;
    if (!authority)
        http_respond(x->connection, 400, "Bad Request", "", "");
    else if (connect && may_tunnel(x, authority))
        tunnel(x, authority);
    else if (connect)
        refuse_tunnel(x, url);
    else if (!pip_index_serve_url(x, url))
        serve_url(x, url);
}
