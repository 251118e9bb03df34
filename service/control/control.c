#include "service/control/control.h"

#include "lib/base/digest.h"
#include "lib/base/url.h"
#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/os/wire.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "registry/pypi/service/staging.h"
#include "service/base/thread.h"
#include "service/control/judge.h"
#include "service/control/probe.h"
#include "service/index/index.h"
#include "service/run/screen.h"
#include "service/state/pending.h"
#include "service/state/ship.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_PER_USER = 128, USER_SLOTS = 64, MESSAGE_PATIENCE_MS = 10000 };

struct session {
    struct question q;
    int fd, listener;
    uid_t uid;
    struct arena lasting;
    const struct json *draft; /* what is logged if the client vanishes */
};

static int fixed_port;
static atomic_int sessions[USER_SLOTS + 1];

/* Root has a count of its own, so that no other user's flood keeps it out. */
static atomic_int *
sessions_of(uid_t uid)
{
    return &sessions[uid ? 1 + uid % USER_SLOTS : 0];
}

static void
refuse(struct session *s, const char *why)
{
    json_put_text(s->q.arena, s->q.answer, "error", text_copy(s->q.arena, why));
}

/* Only root may speak for another user. */
static const char *
user_of(struct session *s, const struct json *request)
{
    const char *named = s->uid == 0 ? json_get_text(request, "user") : NULL;
    return named ? named : user_by_id(s->q.arena, s->uid).name;
}

/* Fetching for a caller in another network namespace would lift the limits that were put on that caller. */
static bool
shares_network(int fd)
{
    enum { NETNS_COOKIE = 71 };
    unsigned long long theirs = 0, ours = 0;
    socklen_t size = sizeof(theirs);
    AUTO_CLOSE int own = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return getsockopt(fd, SOL_SOCKET, NETNS_COOKIE, &theirs, &size) < 0 ||
           (getsockopt(own, SOL_SOCKET, NETNS_COOKIE, &ours, &size) == 0 && ours == theirs);
}

static void
op_open(struct session *s)
{
    struct question *q = &s->q;
    struct error error;
    if (q->run || q->attached < 0 || fcntl(q->attached, F_SETFL, O_NONBLOCK) < 0) {
        refuse(s, "a run is opened once, with a listening socket");
    } else if (!shares_network(q->attached)) {
        refuse(s, "the service runs in another network namespace, and fetches nothing for this one");
    } else if (json_get(q->request, "record") && !journal_admit(user_of(s, q->request), s->uid, &error)) {
        refuse(s, text_format(q->arena, "nothing is installed without a record: %s", error.text));
    } else {
        s->listener = q->attached;
        q->attached = -1;
        q->run = run_start(s->uid, (struct run_options){ .elevated = json_get_bool(q->request, "elevated"),
                                                         .sandboxed = json_get_bool(q->request, "sandboxed"),
                                                         .locking = json_get_bool(q->request, "locking") });
        q->run->npm_registry = text_copy(&q->run->arena, json_get_text(q->request, "npm_registry"));
        s->draft = json_get(q->request, "record") ? json_parse(&s->lasting, json_render(q->arena, q->request)) : NULL;
        json_put_text(q->arena, q->answer, "token", q->run->token);
        json_put_number(q->arena, q->answer, "port", fixed_port);
    }
}

/* A source is whatever the command named, and only root sees the files in a stage. */
static bool
may_claim(const struct session *s, const struct verdict *hold)
{
    if (hold->subject.kind == SUBJECT_UNSAFE_FILES)
        return s->uid == 0;
    return hold->reason == REASON_FOREIGN_SOURCE && !subject_is_release(&hold->subject);
}

/* What else a person is shown about a release must be the service's own finding, not a client's claim. */
static void
op_hold(struct session *s)
{
    struct question *q = &s->q;
    verdictv claimed = { 0 }, filed = { 0 }, unfiled = { 0 };
    verdicts_from_json(q->arena, &claimed, json_get(q->request, "stops"));
    EACH (v, claimed) {
        bool wants_id = verdict_holds(*v) && v->subject.kind != SUBJECT_NONE;
        bool believed = s->uid == 0 && may_claim(s, v); /* root may have learnt more since the service said it */
        bool own = wants_id && !believed && q->run && run_issued(q->arena, q->run, v);
        v->id = NULL;
        if (!own && wants_id && !may_claim(s, v))
            *v = pending_without_id(q->arena, *v, "the service has not kept it. Ask for this package alone.");
        struct verdict result =
            pending_add(q->arena, q->snapshot, *v, user_of(s, q->request), json_get(q->request, "typed"));
        PUSH(q->arena, filed, result);
        if (wants_id && verdict_holds(result) && result.subject.kind == SUBJECT_NONE)
            PUSH(q->arena, unfiled, result);
    }
    json_put_text(q->arena, q->answer, "note", pending_note(q->arena, unfiled));
    json_put(q->arena, q->answer, "stops", verdicts_to_json(q->arena, filed));
}

static void
write_record(struct session *s, const struct json *request)
{
    struct error error;
    if (!json_is(json_get(request, "record"), JSON_OBJECT))
        refuse(s, "the request has no record");
    else if (!journal_append_sent(&s->q.snapshot->rules.policy, user_of(s, request), json_get(request, "record"),
                                  s->uid, s->draft != NULL, &error))
        refuse(s, error.text);
    s->draft = NULL;
}

static void
op_record(struct session *s)
{
    write_record(s, s->q.request);
}

/* From here on the runner keeps what is logged if it vanishes, as only it knows what has been installed by then. */
static void
op_handover(struct session *s)
{
    if (s->uid == 0)
        s->draft = NULL;
    else
        refuse(s, "only root keeps a record for itself");
}

static void
op_pending(struct session *s)
{
    json_put(s->q.arena, s->q.answer, "pending",
             pending_list(s->q.arena, s->q.snapshot, json_get_bool(s->q.request, "all")));
}

static void
op_flush(struct session *s)
{
    struct error error;
    if (!ship_all(&error))
        refuse(s, error.text);
}

static void
op_status(struct session *s)
{
    struct question *q = &s->q;
    json_put_text(q->arena, q->answer, "version", PACKAGE_VERSION);
    json_put_number(q->arena, q->answer, "pid", getpid());
    json_put_number(q->arena, q->answer, "port", fixed_port);
    json_put_text(q->arena, q->answer, "fault",
                  q->snapshot->rules.fault.cause ? text_copy(q->arena, q->snapshot->rules.fault.cause) : NULL);
    struct error error;
    json_put_text(q->arena, q->answer, "log", journal_reserve(&error) ? NULL : text_copy(q->arena, error.text));
    json_put_number(q->arena, q->answer, "advisories", (long long)q->snapshot->feed.count);
    json_put_number(q->arena, q->answer, "feed_built", q->snapshot->feed.built);
}

static void
op_digest(struct session *s)
{
    probe_digest(&s->q, s->uid == layout()->owner);
}

static const struct {
    const char *name;
    void (*of_session)(struct session *);
    void (*of_run)(struct question *); /* these need an open run, and sound rules */
    bool for_owner;                    /* only whoever owns the gate may ask */
} ops[] = {
    { "open", .of_session = op_open },
    { "hold", .of_session = op_hold },
    { "record", .of_session = op_record },
    { "handover", .of_session = op_handover },
    { "pending", .of_session = op_pending },
    { "flush", .of_session = op_flush },
    { "status", .of_session = op_status },
    { "digest", .of_session = op_digest },
    { "judge", .of_run = judge_packages },
    { "report", .of_run = judge_report },
    { "probe", .of_run = probe_registries },
    { "names", .of_run = screen_names },
    { "files", .of_run = probe_files, .for_owner = true },
    { "screen", .of_run = screen_file, .for_owner = true },
    { "phase", .of_run = staging_set_phase, .for_owner = true },
    { "served", .of_run = staging_report, .for_owner = true },
};

static void
dispatch(struct session *s)
{
    struct question *q = &s->q;
    size_t i = 0;
    while (i < COUNT(ops) && !text_eq(json_get_text(q->request, "op"), ops[i].name))
        i++;
    if (json_get_number(q->request, "v") != WIRE_VERSION || i == COUNT(ops))
        refuse(s, "the service is of another version; root runs `pkgwicket start --restart`");
    else if (ops[i].for_owner && s->uid != layout()->owner)
        refuse(s, "only root may ask for that");
    else if (ops[i].of_session)
        ops[i].of_session(s);
    else if (!q->run)
        refuse(s, "the service was restarted during the install");
    else if (verdict_stops(q->snapshot->rules.fault))
        json_put(q->arena, q->answer, "stops",
                 verdicts_to_json(q->arena, (verdictv){ &q->snapshot->rules.fault, 1, 0 }));
    else
        ops[i].of_run(q);
}

/* Takes the run's HTTP connections until the client has something to say. */
static bool
await_request(struct session *s)
{
    for (;;) {
        struct pollfd ready[] = { { .fd = s->fd, .events = POLLIN },
                                  { .fd = s->q.run ? s->listener : -1, .events = POLLIN } };
        int count = poll(ready, COUNT(ready), -1);
        if (ready[0].revents || (count < 0 && errno != EINTR))
            return count > 0;
        int fd = ready[1].revents ? accept4(s->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK) : -1;
        if (fd >= 0)
            index_accept(fd, s->q.run);
        else if (errno == EMFILE || errno == ENFILE)
            usleep(20000);
        else if (ready[1].revents && errno != EAGAIN && errno != ECONNABORTED)
            return false;
    }
}

static bool
serve_one(struct session *s)
{
    SCRATCH(scratch);
    AUTO_CLOSE int attached = -1;
    const struct json *request =
        await_request(s) ? wire_receive(&scratch, s->fd, clock_ms() + MESSAGE_PATIENCE_MS, &attached) : NULL;
    if (!request && !s->draft)
        return false;
    AUTO_SNAPSHOT(snapshot);
    s->q = (struct question){ &scratch, snapshot, s->q.run, request, json_object(&scratch), attached };
    if (request)
        dispatch(s);
    attached = s->q.attached; /* unless it has been taken */
    if (request && wire_send(s->fd, s->q.answer, -1))
        return true;
    if (s->draft)
        write_record(s, s->draft);
    return false;
}

static void
finish(struct session *s)
{
    if (s->q.run)
        run_end(s->q.run);
    fd_close(&s->listener);
    fd_close(&s->fd);
    arena_free(&s->lasting);
    (*sessions_of(s->uid))--;
    free(s);
}

static void *
serve(void *session)
{
    while (serve_one(session))
        continue;
    finish(session);
    return NULL;
}

void
control_init(int port)
{
    fixed_port = port;
}

void
control_accept(int fd)
{
    const struct timeval patience = { .tv_sec = MESSAGE_PATIENCE_MS / 1000 };
    struct session *s = calloc(1, sizeof(*s));
    if (!s || !wire_peer(fd, &s->uid) || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0) {
        free(s);
        close(fd);
        return;
    }
    s->fd = fd;
    s->listener = -1;
    if (++*sessions_of(s->uid) > MAX_PER_USER || !thread_start(serve, s))
        finish(s);
}
