#include "runner/job.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/sandbox.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/os/wire.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "manager/apt/grammar/grammar.h"
#include "manager/npm/grammar/grammar.h"
#include "manager/pip/grammar/grammar.h"
#include "manager/uv/grammar/grammar.h"
#include "registry/apt/names.h"
#include "runner/manager.h"
#include "runner/root/commit.h"

#include <unistd.h>

enum { ANSWER_SECONDS = 300, SHORT_ANSWER_SECONDS = 10 };

struct job
job_start(struct arena *a, const struct request *request, struct step *step)
{
    struct job job = { .arena = a,
                       .request = request,
                       .policy = &request->rules->policy,
                       .step = step,
                       .started = clock_ms(),
                       .client = { .policy = &request->rules->policy },
                       .env = strv_from(a, request->env, 0),
                       .record = { .door = request->door, .typed = request->typed, .verdict = ALLOW } };
    EACH (assignment, step->env)
        env_set(a, &job.env, env_name(a, *assignment), strchr(*assignment, '=') + 1);
    return job;
}

bool
job_add(struct job *job, struct verdict verdict)
{
    verdicts_add(job->arena, &job->stops, verdict);
    return !job->stops.n;
}

bool
job_fault(struct job *job, const struct error *error)
{
    return job_add(job, verdict_fault(job->arena, error));
}

static struct json *
with_record(struct job *job, const char *op, const struct record *record)
{
    struct json *request = client_request(job->arena, op);
    json_put_text(job->arena, request, "user", job->request->caller.name);
    if (!job->request->dry)
        json_put(job->arena, request, "record", record_to_json(job->arena, record));
    return request;
}

bool
job_open(struct job *job)
{
    if (job->gate)
        return true;
    struct arena *a = job->arena;
    struct error error;
    int port = 0;
    int listener = wire_listen_loopback(&port);
    if (listener < 0)
        return !FAIL_ERRNO(&error, "listen on loopback") && job_fault(job, &error);

    struct record draft = job->record;
    draft.verdict = verdict_stop(a, REASON_UNAVAILABLE, "", "the request was cut short before its outcome was known.");
    draft.status = -1;
    record_step(a, &draft, job->step);
    struct json *request = with_record(job, "open", &draft);
    json_put_bool(a, request, "elevated", job->step->elevated);
    json_put_bool(a, request, "sandboxed", job->step->elevated && sandbox_available());
    json_put_bool(a, request, "locking", job->locking);
    json_put_text(a, request, "registry", job->npm_registry);
    const struct json *answer = client_ask(a, &job->client, request, listener, SHORT_ANSWER_SECONDS, &error);
    if (!answer) {
        close(listener);
        return job_fault(job, &error);
    }
    /* Holding the socket keeps the port from others even if the service dies; supervise.c then ends the manager. */
    job->listener = listener;
    job->port = port;
    job->gate = text_format(a, "http://127.0.0.1:%d", port);
    job->token = json_get_text(answer, "token");
    job->fixed_port = (int)json_get_number(answer, "port");
    return true;
}

const struct json *
job_ask(struct job *job, const struct json *request)
{
    return job_ask_with(job, request, -1);
}

const struct json *
job_ask_with(struct job *job, const struct json *request, int attached)
{
    struct error error;
    if (!job_open(job))
        return NULL;
    const struct json *answer = client_ask(job->arena, &job->client, request, attached, ANSWER_SECONDS, &error);
    if (!answer)
        job_fault(job, &error);
    verdicts_from_json(job->arena, &job->stops, json_get(answer, "stops"));
    verdicts_from_json(job->arena, &job->record.observed, json_get(answer, "observed"));
    return answer;
}

bool
job_order(struct job *job)
{
    if (job->order)
        return true;
    if (job->request->dry)
        return job_add(job, order_draft(job->arena, job->step, &job->order));
    return job_add(job, order_make(job->arena, job->step, &job->order));
}

bool
job_keep_record(struct job *job)
{
    struct arena *a = job->arena;
    struct error error;
    struct record record = job->record;
    record.ms = clock_ms() - job->started;
    record_step(a, &record, job->step);
    const char *text = json_render(a, with_record(job, "record", &record));
    if (!file_create(text_path(a, job->folder, WORK_RECORD), text, &error) ||
        !client_ask(a, &job->client, client_request(a, "handover"), -1, SHORT_ANSWER_SECONDS, &error)) {
        job_fault(job, &error);
        return false;
    }
    return true;
}

const char *
job_folder(struct job *job)
{
    struct error error;
    if (job->folder)
        return job->folder;
    if (!job->step->elevated || geteuid() != 0) {
        const char *parent = env_get(job->env, "TMPDIR");
        bool usable = text_starts(parent, "/") && file_is_folder(parent);
        job->folder = file_temp_folder(job->arena, usable ? parent : "/tmp", &error);
    } else if (daemon_make_folders(&error) && work_open(job->arena, &job->work, &error)) {
        job->folder = job->work.folder;
        job->janitor = janitor_start(job->policy, job->folder);
    }
    if (!job->folder)
        job_fault(job, &error);
    return job->folder;
}

const char *
job_write(struct job *job, const char *name, const char *text)
{
    struct error error;
    const char *path = job_folder(job) ? text_path(job->arena, job->folder, name) : NULL;
    return !path || file_create(path, text, &error) || job_fault(job, &error) ? path : NULL;
}

const char *
job_url(const struct job *job, const char *path)
{
    return text_format(job->arena, "%s" URL_GATE_SEGMENT "/%s", job->gate, path);
}

void
job_file_holds(struct job *job)
{
    struct arena *a = job->arena;
    struct error error;
    bool any = false;
    EACH (v, job->stops)
        any |= verdict_id(a, *v) != NULL;
    struct json *request = client_request(a, "hold");
    json_put_text(a, request, "user", job->request->caller.name);
    json_put(a, request, "typed", json_strings(a, job->request->typed));
    json_put(a, request, "stops", verdicts_to_json(a, job->stops));
    const struct json *answer = any ? client_ask(a, &job->client, request, -1, ANSWER_SECONDS, &error) : NULL;
    verdicts_from_json(a, &job->filed, json_get(answer, "stops"));
    if (json_get_text(answer, "note"))
        PUSH(a, job->notes, json_get_text(answer, "note"));
    EACH (v, job->stops) {
        if (answer)
            break;
        if (verdict_id(a, *v))
            v->next = text_format(a, "%s It could not be filed for approval: %s.", text_or(v->next, ""), error.text);
        v->subject.kind = SUBJECT_NONE;
        verdicts_add(a, &job->filed, *v);
    }
    job->stops = (verdictv){ 0 };
}

/* The service is started again if it has died; root can also do without it. */
static void
write_record(struct job *job)
{
    struct error error;
    bool root = geteuid() == layout()->owner;
    if (job->client.fd || !root) {
        for (int tries = 0; tries < 2; tries++) {
            if (client_ask(job->arena, &job->client, with_record(job, "record", &job->record), -1, SHORT_ANSWER_SECONDS,
                           &error))
                return;
            if (job->client.fd || !job->gate)
                break;
        }
    }
    if (!(root &&
          journal_append(job->policy, job->request->caller.name, record_to_json(job->arena, &job->record), &error)) &&
        job->record.run.n)
        say("the outcome could not be logged: %s.", error.text);
}

static const char *
summary(struct job *job)
{
    enum { SHOWN = 6 };
    const struct record *r = &job->record;
    strv shown = { 0 };
    for (int typed = 1; typed >= 0; typed--)
        EACH (each, r->installed)
            if (strv_has(r->names, each->name) == typed && (typed || shown.n < SHOWN))
                PUSH(job->arena, shown, text_format(job->arena, "%s %s", each->name, each->version));
    if (!shown.n)
        return "nothing new was installed.";
    return text_format(job->arena, "installed %s%s.", strv_join(job->arena, shown, ", "),
                       r->installed.n > shown.n ? text_format(job->arena, " and %zu more", r->installed.n - shown.n)
                                                : "");
}

static const char *
message(struct job *job)
{
    struct arena *a = job->arena;
    strv lines = { 0 };
    EACH (note, job->notes)
        PUSH(a, lines, text_format(a, "pkgwicket: %s", text_printable(a, *note)));
    EACH (v, job->record.observed)
        PUSH(a, lines,
             text_format(a, "pkgwicket: observed (%s), and let through: %s", verdict_reason_word(*v),
                         text_printable(a, text_or(v->cause, ""))));
    if (job->record.ok && job->filed.n)
        PUSH(a, lines, "pkgwicket: the manager succeeded, but without what follows.");
    if (job->filed.n)
        PUSH(a, lines, verdicts_render(a, job->filed, job->policy->hold_hint));
    if (job->record.ok && job->step->action == ACTION_INSTALL && (job->step->elevated || job->request->tool))
        PUSH(a, lines, text_format(a, "pkgwicket: %s", text_printable(a, summary(job))));
    return strv_join(a, lines, "\n");
}

void
job_release(struct job *job)
{
    client_close(&job->client);
    if (job->listener)
        close(job->listener);
    if (job->lock > 0)
        close(job->lock);
    janitor_dismiss(&job->janitor);
    if (!job->work.folder)
        tree_remove(job->folder);
    else if (commit_is_unsettled(job->folder))
        close(job->work.lock); /* the next command finds it */
    else
        work_close(&job->work);
}

int
job_finish(struct job *job, int status)
{
    struct record *r = &job->record;
    job_file_holds(job);
    struct verdict gravest = verdicts_gravest(job->filed);
    bool outage = false;
    EACH (v, job->filed)
        outage |= v->reason == REASON_UNAVAILABLE;
    if (verdict_stops(gravest) && (status || outage || !r->run.n)) {
        r->verdict = gravest;
        status = verdict_exit_code(gravest);
    }
    r->verdict.cause = gravest.cause;
    r->status = status;
    r->ok = status == 0;
    r->ms = clock_ms() - job->started;
    record_step(job->arena, r, job->step);
    write_record(job);
    if (job->work.folder && !commit_is_unsettled(job->folder))
        unlink(text_path(job->arena, job->folder, WORK_RECORD));
    job_release(job);

    const char *text = message(job);
    if (*text)
        say_text(text);
    if (job->request->record_fd) {
        struct json *copy = record_to_json(job->arena, r);
        json_put_text(job->arena, copy, "message", text);
        (void)!fd_puts(job->request->record_fd, text_format(job->arena, "%s\n", json_render(job->arena, copy)));
    }
    return status;
}

int
job_refuse(struct arena *a, const struct request *request, const struct plan *plan, struct verdict verdict)
{
    struct step step = { 0 };
    if (plan->steps.n)
        step = *plan->steps.v[plan->steps.n - 1];
    struct job job = job_start(a, request, &step);
    job_add(&job, verdict);
    return job_finish(&job, 0);
}

static const struct driver *
driver_of(const struct step *step)
{
    static const struct {
        const struct grammar *grammar;
        const struct driver *driver;
    } drivers[] = { { &apt_grammar, &apt_driver },
                    { &pip_grammar, &pip_driver },
                    { &npm_grammar, &npm_driver },
                    { &uv_grammar, &uv_driver } };
    for (size_t i = 0; i < COUNT(drivers); i++)
        if (drivers[i].grammar == step->grammar)
            return drivers[i].driver;
    return NULL;
}

int
job_run(struct arena *a, const struct request *request, struct step *step)
{
    struct job job = job_start(a, request, step);
    bool elevated = step->elevated;
    if (step->action == ACTION_OTHER || (step->ecosystem == &apt_ecosystem && !elevated))
        return manager_exec(&job); /* apt's hook is there for whatever root does with it */
    if (!manager_argv(&job).n)
        return manager_missing(&job);
    driver_of(step)->judge(&job);
    if (elevated != step->elevated) {
        job_release(&job);
        return JOB_NEEDLESS_ROOT;
    }
    if (step->action == ACTION_OTHER)
        return manager_exec(&job);
    bool ready = !job.stops.n && (!elevated || job_order(&job)) && job_open(&job);
    int status = job_finish(&job, ready ? driver_of(step)->run(&job) : 0);
    manager_pass_on_signal(&job);
    return status;
}

verdictv
job_check(struct arena *a, const struct request *request, struct step *step, installedv *expected)
{
    struct job job = job_start(a, request, step);
    bool elevated = step->elevated;
    if (step->action != ACTION_OTHER)
        driver_of(step)->judge(&job);
    job_file_holds(&job);
    job_release(&job);
    *expected = job.expected;
    return elevated != step->elevated ? job_check(a, request, step, expected) : job.filed;
}
