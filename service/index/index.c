#include "service/index/index.h"

#include "lib/base/url.h"
#include "lib/command/step.h"
#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/os/wire.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "service/base/thread.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The fixed port is open to everyone, so it has a share of its own and cannot starve the runs. */
enum { MAX_OF_RUNS = 1024, MAX_ON_FIXED_PORT = 512, RUN_IDLE_SECONDS = 600, FIXED_IDLE_SECONDS = 60 };

static atomic_int open_connections[2];

const char *
index_message(struct exchange *x, struct verdict v)
{
    return text_replace(x->arena, verdict_render(x->arena, v, x->snapshot->rules.policy.hold_hint), "\n ", "");
}

void
index_refuse(struct exchange *x, struct verdict v)
{
    v = run_stop(x->arena, x->run, x->snapshot, v);
    /* The door that opened a run tells the whole story when the manager has ended. */
    const char *message = x->run->options.anonymous
                              ? index_message(x, v)
                              : text_format(x->arena, "stopped by pkgwicket (%s)", verdict_reason_word(v));
    struct json *body = json_object(x->arena);
    json_put_text(x->arena, body, "error", message);
    bool git = text_starts(http_header(&x->request, "user-agent"), "git/");
    http_respond(x->connection, v.reason == REASON_NOT_FOUND ? 404 : 403, message,
                 git ? "Content-Type: text/plain\r\n" : "Content-Type: application/json\r\n",
                 git ? message : json_render(x->arena, body));
}

bool
index_fetch(struct exchange *x, const char *url, struct blob *file)
{
    struct fetch f = { .kind = FETCH_FILE, .url = text_or(url, "") };
    struct error error;
    bool ok = fetch_ok(x->arena, x->snapshot, &f, &error);
    *file = f.body;
    if (!ok)
        index_refuse(x, verdict_stop(x->arena, REASON_UNAVAILABLE, "Try again later.", "%s cannot be fetched: %s.",
                                     f.url, error.text));
    return ok;
}

struct verdict
index_no_registry(struct arena *a, const struct ecosystem *ecosystem)
{
    return verdict_stop(a, REASON_POLICY_ERROR, "Root runs `pkgwicket setup` again, or sets it in the policy.",
                        "%s.upstream is not set, so the gate knows no registry.", ecosystem_name(ecosystem));
}

/* git has been told to put "/git/" before every address. */
static void
refuse_git(struct exchange *x, const char *rest)
{
    const char *ecosystem = text_slice(x->arena, rest, strcspn(rest, "/")),
               *address = text_or(text_after(rest + strlen(ecosystem), "/"), "");
    const char *end = strstr(address, "/info/refs");
    struct package package = { .origin = ORIGIN_GIT,
                               .source = text_format(x->arena, "git+%.*s",
                                                     (int)(end ? (size_t)(end - address) : strlen(address)), address) };
    index_refuse(x, release_foreign(x->arena, text_eq(ecosystem, "npm") ? &npm_ecosystem : &pypi_ecosystem, &package,
                                    "the install"));
}

const char *
index_authority(struct exchange *x)
{
    if (!x->authority)
        x->authority = text_format(x->arena, "127.0.0.1:%d", wire_port(x->connection->fd));
    return x->authority;
}

/* npm has been given this address for a scope whose own registry policy does not know. */
static void
refuse_scope(struct exchange *x, const char *rest)
{
    strv parts = text_split(x->arena, rest, "/");
    struct index_use index = { .url = url_decode(x->arena, parts.n > 1 ? parts.v[1] : ""),
                               .scope = parts.n ? parts.v[0] : NULL,
                               .where = "npm's configuration" };
    struct verdict v = step_index_hold(x->arena, &npm_ecosystem, &index, &x->snapshot->rules.policy);
    index_refuse(x, verdict_stops(v) ? v : index_no_registry(x->arena, &npm_ecosystem));
}

static void
route(struct exchange *x)
{
    struct url url;
    const char *target = x->request.target, *rest;
    if (url_parse(x->arena, target, &url) &&
        (url_is_gate(target) || text_eq(url_authority(x->arena, target), index_authority(x))))
        target = url.path;
    const char *path = text_slice(x->arena, target, strcspn(target, "?"));
    struct verdict v = verdict_stops(x->snapshot->rules.fault) ? x->snapshot->rules.fault : run_outage(x->run);
    if (verdict_stops(v))
        index_refuse(x, v);
    else if (*target != '/')
        proxy_serve(x);
    else if ((rest = text_after(path, URL_GATE_SEGMENT "/pip/")))
        pip_index_serve(x, rest);
    else if ((rest = text_after(path, URL_GATE_SEGMENT "/git/")))
        refuse_git(x, rest);
    else if ((rest = text_after(path, URL_GATE_SEGMENT "/scope/")))
        refuse_scope(x, rest);
    else if (!proxy_serve_path(x, text_or(text_after(path, URL_GATE_SEGMENT "/npm"), path)))
        npm_index_serve(x, text_or(text_after(target, URL_GATE_SEGMENT "/npm"), target));
}

/* uv keys its cache by the index's address, so it must always use the fixed port, and names its run as a password. */
static struct run *
named_run(struct exchange *x)
{
    const char *encoded = text_after(http_header(&x->request, "authorization"), "Basic ");
    return encoded ? run_find(text_after(text_base64_decode(x->arena, encoded).data, "run:")) : NULL;
}

struct job {
    struct http_connection connection;
    struct run *run;
    bool fixed_port;
};

static bool
serve_one(struct job *job)
{
    SCRATCH(scratch);
    struct exchange x = { .arena = &scratch, .connection = &job->connection };
    if (!http_read(&scratch, x.connection, job->fixed_port ? FIXED_IDLE_SECONDS : RUN_IDLE_SECONDS, &x.request))
        return false;
    AUTO_SNAPSHOT(snapshot);
    struct run *named = job->fixed_port ? named_run(&x) : NULL;
    if (!named && !job->run)
        job->run = run_start(peer_uid(x.connection->fd), (struct run_options){ .anonymous = true });
    x.snapshot = snapshot;
    x.run = named ? named : job->run;
    if (x.run->options.anonymous) {
        struct user user = snapshot->rules.policy.exempt.n ? user_by_id(&scratch, x.run->uid) : (struct user){ 0 };
        x.view_flags = user_is_listed(&user, snapshot->rules.policy.exempt) ? VIEW_EXEMPT : VIEW_TYPED;
    }
    route(&x);
    if (named)
        run_release(named);
    return true;
}

static void
finish(struct job *job)
{
    fd_close(&job->connection.fd);
    if (job->run)
        (job->fixed_port ? run_end : run_release)(job->run);
    open_connections[job->fixed_port]--;
    free(job);
}

static void *
serve(void *argument)
{
    struct job *job = argument;
    while (serve_one(job))
        continue;
    /* Closing on unread bytes would reset the connection, and the client could lose the answer. */
    long long deadline = clock_ms() + 2000;
    if (job->connection.closing && job->connection.fd >= 0 && shutdown(job->connection.fd, SHUT_WR) == 0)
        while (clock_ms() < deadline && fd_wait(job->connection.fd, POLLIN, deadline) &&
               read(job->connection.fd, job->connection.in, HTTP_MAX_HEAD) > 0)
            continue;
    finish(job);
    return NULL;
}

void
index_accept(int fd, struct run *run)
{
    struct job *job = calloc(1, sizeof(*job));
    if (!job) {
        close(fd);
        return;
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    job->connection.fd = fd;
    job->run = run;
    job->fixed_port = !run;
    if (run)
        run_hold(run);
    if (++open_connections[job->fixed_port] > (run ? MAX_OF_RUNS : MAX_ON_FIXED_PORT) || !thread_start(serve, job))
        finish(job);
}
