#include "runner/foreign.h"

#include "core/git.h"
#include "core/release.h"
#include "core/url.h"
#include "os/file.h"
#include "os/layout.h"
#include "os/program.h"
#include "runner/caller.h"

#include <sys/stat.h>

typedef VEC(struct foreign) foreignv;

/* What approvals and the policy let through, of one kind. */
static foreignv
approved(const struct job *job, enum subject_kind kind)
{
    const struct rules *rules = job->request->rules;
    enum ecosystem e = job->step->ecosystem;
    foreignv all = { 0 };
    EACH (d, rules->decisions)
        if (d->subject.kind == kind && d->subject.ecosystem == e &&
            release_foreign_pin(&rules->policy, rules->decisions, &d->subject, time(NULL)))
            PUSH(job->arena, all, (struct foreign){ d->subject.source, d->pin });
    EACH (foreign, rules->policy.of[e].foreign)
        if (foreign->pin &&
            (strlen(foreign->pin) == 40 || !text_among(foreign->source, "http:* https:*")) == (kind == SUBJECT_GIT))
            PUSH(job->arena, all, *foreign);
    return all;
}

bool
foreign_any_approved(const struct job *job, enum subject_kind kind)
{
    return approved(job, kind).n > 0;
}

static const char *
current_commit(struct job *job, const struct git_source *git, struct error *error)
{
    struct arena *a = job->arena;
    struct buf output = { .arena = a };
    const char *program = program_find(a, "git", SYSTEM_PATH), *ref = text_or(git->ref, "HEAD"), *commit = NULL;
    if (git_is_commit(ref))
        return ref;
    error_set(error, "git is not installed");
    int status = program ? caller_capture(job,
                                          STRV(a, "/usr/bin/env", "GIT_TERMINAL_PROMPT=0", program, "-C", "/",
                                               "ls-remote", "--", git->url, ref, text_format(a, "%s^{}", ref)),
                                          -1, &output, error)
                         : -1;
    strv lines = text_lines(a, status == 0 ? buf_text(&output) : NULL);
    EACH (line, lines)
        if (!commit || text_ends(*line, "^{}")) /* an annotated tag is followed by its commit */
            commit = text_slice(a, *line, strcspn(*line, " \t"));
    if (status >= 0 && !git_is_commit(commit))
        error_set(error, "%s has no branch or tag \"%s\" that git can see; name a whole commit", git->url, ref);
    return git_is_commit(commit) ? commit : NULL;
}

const char *
foreign_current_pin(struct job *job, const struct subject *subject, const char *source, struct error *error)
{
    struct arena *a = job->arena;
    struct git_source git;
    if (subject->kind == SUBJECT_GIT)
        return git_parse(a, subject->ecosystem, source, &git) ||
                       FAIL(error, "%s is no address that git is given", subject->source)
                   ? current_commit(job, &git, error)
                   : NULL;
    struct json *request = client_request(a, "digest");
    json_put_text(a, request, "ecosystem", ecosystems[subject->ecosystem].name);
    json_put_text(a, request, "url", source);
    return json_get_text(client_ask(a, &job->client, request, -1, 600, error), "sha256");
}

/* A lockfile names by its commit, and in its own spelling, the repository that was approved under a branch. */
static const char *
approved_pin(struct job *job, const struct subject *subject)
{
    const struct rules *rules = job->request->rules;
    const char *pin = release_foreign_pin(&rules->policy, rules->decisions, subject, time(NULL));
    struct git_source wanted, known;
    if (pin || subject->kind != SUBJECT_GIT || !git_parse(job->arena, subject->ecosystem, subject->source, &wanted))
        return pin;
    foreignv all = approved(job, SUBJECT_GIT);
    EACH (each, all)
        if (git_parse(job->arena, subject->ecosystem, each->source, &known) &&
            text_eq(known.repository, wanted.repository) &&
            (text_eq(each->pin, wanted.ref) || text_eq(text_or(known.ref, ""), text_or(wanted.ref, ""))))
            return each->pin;
    return NULL;
}

/* Wherever the command or its files say FROM, the manager is given TO. */
static void
substitute(struct job *job, struct package *package, const char *to)
{
    struct arena *a = job->arena;
    const char *old = package->typed;
    package->typed =
        strstr(old, package->source) && package->origin != ORIGIN_FILE ? text_replace(a, old, package->source, to) : to;
    if (package->origin == ORIGIN_FILE && text_ends(old, "]"))
        package->typed = text_format(a, "%s%s", to, strrchr(old, '['));
    EACH (word, job->step->args)
        if (text_eq(*word, old))
            *word = package->typed;
    EACH (line, job->lines)
        if (text_starts(*line, old))
            *line = text_format(a, "%s%s", package->typed, *line + strlen(old));
}

static struct verdict
judge_remote(struct job *job, struct package *package, struct verdict hold)
{
    struct arena *a = job->arena;
    struct error error;
    const char *pin = approved_pin(job, &hold.subject),
               *now = pin ? foreign_current_pin(job, &hold.subject, package->source, &error) : NULL;
    if (!pin)
        return hold;
    if (!now)
        return verdict_fault(a, &error);
    if (!text_eq(pin, now)) {
        hold.cause =
            text_format(a, "%s It has changed since it was approved: %.12s is now %.12s.", hold.cause, pin, now);
        return hold;
    }
    if (package->origin == ORIGIN_GIT)
        substitute(job, package, git_pinned(a, job->step->ecosystem, package->source, pin));
    else if (job->step->ecosystem == ECO_PIP && !strchr(package->source, '#'))
        substitute(job, package, text_format(a, "%s#sha256=%s", package->source, pin));
    return ALLOW;
}

/* What is hashed is what is installed: root's own copy, which keeps the name, as pip reads a wheel's tags from that. */
static struct verdict
judge_file(struct job *job, struct package *package, struct verdict hold)
{
    struct arena *a = job->arena;
    const struct rules *rules = job->request->rules;
    const char *name = text_basename(package->source), *copy = NULL;
    struct error error;
    if (!job->request->dry) {
        const char *folder = job_folder(job) ? file_temp_folder(a, job->folder, &error) : NULL;
        if (!folder)
            return job->folder ? verdict_fault(a, &error) : ALLOW;
        copy = text_format(a, "%s/%s", folder,
                           text_only(name, TEXT_ALNUM "-_.+!~")
                               ? name
                               : text_format(a, "file%s", text_ends(name, ".deb") ? ".deb" : ".tgz"));
    }
    const char *digest = caller_digest(job, package->source, copy, &error);
    if (!digest) {
        hold.next = text_format(a, "It has no id to approve, as the gate %s.", error.text);
        return hold;
    }
    hold.subject = (struct subject){ .kind = SUBJECT_FILE,
                                     .ecosystem = job->step->ecosystem,
                                     .name = name,
                                     .source = text_format(a, "sha256:%s", digest) };
    if (!release_foreign_pin(&rules->policy, rules->decisions, &hold.subject, time(NULL)))
        return hold;
    if (copy)
        substitute(job, package, copy);
    return ALLOW;
}

void
foreign_judge(struct job *job)
{
    EACH (package, job->step->packages) {
        struct verdict v = step_source_hold(job->arena, job->step, package);
        if (verdict_stops(v) && package->origin != ORIGIN_FOLDER)
            v = (package->origin == ORIGIN_FILE ? judge_file : judge_remote)(job, package, v);
        job_add(job, v);
    }
}

static void
git_setting(struct job *job, long long *count, const char *key, const char *value)
{
    env_set(job->arena, &job->env, text_format(job->arena, "GIT_CONFIG_KEY_%lld", *count), key);
    env_set(job->arena, &job->env, text_format(job->arena, "GIT_CONFIG_VALUE_%lld", (*count)++), value);
}

/* Of two rules git takes the longer, so an approved address is rewritten to itself. */
void
foreign_guard_git(struct job *job)
{
    static const char *const starts[] = { "https://", "http://", "ssh://", "git://", "git@", "file://" };
    struct arena *a = job->arena;
    long long count = 0;
    if (!text_number(env_get(job->env, "GIT_CONFIG_COUNT"), &count))
        count = 0;
    for (size_t i = 0; i < COUNT(starts); i++)
        git_setting(job, &count,
                    text_format(a, "url.%s/%s.insteadOf",
                                job_url(job, text_format(a, "git/%s", ecosystems[job->step->ecosystem].name)),
                                starts[i]),
                    starts[i]);
    foreignv all = approved(job, SUBJECT_GIT);
    strv urls = { 0 };
    struct git_source git;
    EACH (each, all)
        if (git_parse(a, job->step->ecosystem, each->source, &git))
            strv_extend(a, &urls,
                        STRV(a, git.url, text_format(a, "ssh://git@%s.git", git.repository),
                             text_format(a, "https://%s.git", git.repository)));
    EACH (package, job->step->packages) /* with the credentials that an approval leaves out */
        if (package->origin == ORIGIN_GIT && git_parse(a, job->step->ecosystem, package->source, &git))
            PUSH(a, urls, git.url);
    EACH (url, urls)
        git_setting(job, &count, text_format(a, "url.%s.insteadOf", *url), *url);
    if (job->step->elevated)
        git_setting(job, &count, "safe.directory", all.n ? "*" : "");
    env_set(a, &job->env, "GIT_CONFIG_COUNT", text_format(a, "%lld", count));
}
