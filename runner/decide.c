#include "runner/decide.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "registry/apt/names.h"
#include "runner/job/foreign.h"

#include <fcntl.h>
#include <sys/file.h>

/* The service is not trusted with more than it takes to show a person the hold: the id must be the subject's own. */
static bool
find_hold(struct job *job, const char *id, decisionv decisions, struct subject *subject, struct error *error)
{
    struct arena *a = job->arena;
    struct json *request = client_request(a, "pending");
    json_put_bool(a, request, "all", true);
    *subject = (struct subject){ 0 };
    EACH (d, decisions)
        if (text_eq(d->id, id))
            *subject = d->subject;
    const struct json *answer = subject->kind ? NULL : client_ask(a, &job->client, request, -1, 30, error);
    if (!subject->kind && !answer)
        return false;
    JSON_EACH (entry, json_get(answer, "pending"))
        if (text_eq(json_get_text(entry, "id"), id))
            *subject = subject_from_json(entry);
    return (subject_valid(subject) && text_starts(subject_digest(a, subject), id)) ||
           FAIL(error, "no hold has the id \"%.70s\"; `pkgwicket pending` lists them", id);
}

/* Root may say on whose behalf it acts: the person who typed `sudo pkgwicket approve`. */
static const char *
decider(const struct request *request, const struct json *asked)
{
    return text_or(request->caller.uid == 0 ? json_get_text(asked, "for") : NULL, request->caller.name);
}

/* None if the registry cannot be asked. The approval then goes by the files' dates. */
static strv
present_files(const struct job *job, const struct subject *subject)
{
    struct arena *a = job->arena;
    struct request quiet = *job->request;
    quiet.dry = true;
    if (subject->ecosystem == &apt_ecosystem || subject->source)
        return (strv){ 0 };
    struct job asking = job_start(a, &quiet, job->step);
    struct json *request = client_request(a, "files");
    json_put(a, request, "subject", subject_to_json(a, subject));
    strv files = json_get_strings(a, job_ask(&asking, request), "files");
    job_release(&asking);
    return files;
}

static bool
make_decision(struct job *job, const struct json *asked, decisionv decisions, struct decision *d, struct error *error)
{
    struct arena *a = job->arena;
    long long seconds = json_get_number(asked, "seconds");
    const char *why = json_get_text(asked, "why");
    *d = (struct decision){ .id = d->id,
                            .approved = text_eq(json_get_text(asked, "action"), "approve"),
                            .by = decider(job->request, asked),
                            .time = time(NULL),
                            .why = why ? text_format(a, "%.1000s", why) : NULL };
    d->until = seconds > 0 && seconds < 100LL * 365 * 86400 ? d->time + seconds : 0;
    if (!find_hold(job, d->id, decisions, &d->subject, error))
        return false;
    if (!d->approved || d->subject.kind == SUBJECT_FILE)
        return true;
    if (subject_is_release(&d->subject)) {
        d->files = present_files(job, &d->subject);
        return true;
    }
    if (d->subject.kind == SUBJECT_INDEX) {
        struct verdict v =
            step_index_hold(a, d->subject.ecosystem, &(struct index_use){ .url = d->subject.source }, job->policy);
        return FAIL(error, "another index is never approved by id. %s",
                    text_or(v.next ? strstr(v.next, "To allow") : NULL, "Policy knows it already"));
    }
    /* The address is the agent's, so root does not run git on it. */
    struct request unprivileged = { .rules = job->request->rules,
                                    .env = STRV(a, "HOME=/nonexistent", "GIT_CONFIG_COUNT=1",
                                                "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*") };
    env_set(a, &unprivileged.env, "PATH", SYSTEM_PATH);
    if (layout()->owner != 0 || !user_by_name(a, "nobody", &unprivileged.caller))
        (void)!daemon_user(a, &unprivileged.caller, error);
    struct job asking = job_start(a, &unprivileged, job->step);
    d->pin = unprivileged.caller.name ? foreign_current_pin(&asking, &d->subject, d->subject.source, error) : NULL;
    job_release(&asking);
    return d->pin != NULL;
}

static bool
store(struct arena *a, struct decision *d, bool revoking, struct error *error)
{
    decisionv old = { 0 }, kept = { 0 };
    AUTO_CLOSE int lock = open(text_path(a, layout()->state, "decisions.lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        return FAIL_ERRNO(error, "lock %s", layout()->decisions);
    if (!rules_load_decisions(a, &old, error))
        return false;
    EACH (each, old) {
        if (!text_eq(each->id, d->id))
            PUSH(a, kept, *each);
        else if (revoking)
            *d = *each;
    }
    if (revoking && kept.n == old.n)
        return FAIL(error, "nothing was decided about \"%.70s\"", d->id);
    if (!revoking)
        PUSH(a, kept, *d);
    return file_put(layout()->decisions, decisions_render(a, kept), 0644, error);
}

static void
log_decision(struct arena *a, const struct request *request, const char *action, const struct decision *d)
{
    struct record record = { .door = "decision",
                             .typed = STRV(a, "pkgwicket", action, d->id),
                             .ecosystem = d->subject.ecosystem,
                             .names = STRV(a, subject_is_release(&d->subject) ? d->subject.name : NULL),
                             .verdict = PASS,
                             .ok = true };
    struct error ignored; /* decisions.json has who and when too */
    record.verdict.cause = subject_words(a, &d->subject);
    (void)!journal_append(&request->rules->policy, request->caller.name, record_to_json(a, &record), &ignored);
}

const struct json *
decide(struct arena *a, const struct request *request, const struct json *asked, struct error *error, int *status)
{
    const char *action = json_get_text(asked, "action");
    struct decision d = { .id = text_lower(a, text_trim(a, text_or(json_get_text(asked, "id"), ""))) };
    struct step none = { 0 };
    struct job job = job_start(a, request, &none);
    bool revoking = text_eq(action, "revoke"), ok = false;
    *status = EXIT_USAGE;
    if (request->caller.uid != layout()->owner && !user_is_listed(&request->caller, request->rules->policy.approvers)) {
        *status = EXIT_REFUSE;
        error_set(error, "only root, or a member of the policy's approvers, decides on holds; ask one of them");
    } else if (!text_among(action, "approve reject revoke") || !text_only(d.id, TEXT_HEX) || strlen(d.id) < 8) {
        error_set(error, "\"%.70s\" is not a hold's id; `pkgwicket pending` lists them", d.id);
    } else {
        ok = (revoking || make_decision(&job, asked, request->rules->decisions, &d, error)) &&
             store(a, &d, revoking, error);
        *status = !ok;
    }
    job_release(&job);
    if (ok)
        log_decision(a, request, action, &d);
    return ok ? decision_to_json(a, &d) : NULL;
}
