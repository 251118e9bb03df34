#include "runner/job/foreign.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "lib/policy/git.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "registry/apt/names.h"
#include "registry/pypi/names.h"
#include "runner/job/caller.h"
#include "runner/root/stage.h"

#include <fcntl.h>

enum { DOWNLOAD_SECONDS = 600 };

static foreignv
approved(const struct job *job, enum subject_kind kind)
{
    const struct rules *rules = job->request->rules;
    return release_approved_sources(job->arena, &rules->policy, rules->decisions, job->step->ecosystem, kind,
                                    time(NULL));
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

static const char *
ask_digest(struct job *job, const struct ecosystem *ecosystem, const char *url, int copy, struct error *error)
{
    struct json *request = client_request(job->arena, "digest");
    json_put_text(job->arena, request, "ecosystem", ecosystem_name(ecosystem));
    json_put_text(job->arena, request, "url", url);
    return json_get_text(client_ask(job->arena, &job->client, request, copy, DOWNLOAD_SECONDS, error), "sha256");
}

const char *
foreign_download(struct job *job, const char *url, const char *path, struct error *error)
{
    AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    AUTO_CLOSE int from = open(path, O_RDONLY | O_CLOEXEC);
    if (to >= 0 && from >= 0 && !ask_digest(job, job->step->ecosystem, url, to, error))
        return NULL;
    const char *digest = to < 0 || from < 0 ? NULL : file_digest(job->arena, from, -1);
    if (!digest)
        error_from_errno(error, "keep a copy in %s", path);
    return digest;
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
    return ask_digest(job, subject->ecosystem, source, -1, error);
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

/* With the caller's own rights the command runs as typed, but for this. */
static void
substitute(struct job *job, struct package *package, const char *source)
{
    const char *old = package->typed;
    package->typed = strstr(old, package->source) ? text_replace(job->arena, old, package->source, source) : source;
    EACH (word, job->step->args)
        if (text_eq(*word, old))
            *word = package->typed;
}

static void
pin_typed_words(struct job *job, struct package *package)
{
    struct arena *a = job->arena;
    const char *source = package->source;
    if (package->origin == ORIGIN_GIT)
        substitute(job, package, git_pinned(a, job->step->ecosystem, source, package->pin));
    else if (job->step->ecosystem == &pypi_ecosystem && !strstr(source, "sha256="))
        substitute(job, package,
                   text_format(a, "%s%csha256=%s", source, strchr(source, '#') ? '&' : '#', package->pin));
}

/* It keeps the name where it can, as pip reads a wheel's tags from that, and each manager goes by the ending. */
static const char *
copy_path(struct job *job, const char *name)
{
    static unsigned copies;
    struct arena *a = job->arena;
    const struct ecosystem *ecosystem = job->step->ecosystem;
    const char *ending = ecosystem == &apt_ecosystem ? ".deb" : ecosystem == &pypi_ecosystem ? ".tar.gz" : ".tgz";
    bool plain = text_only(name, TEXT_ALNUM "-_.+!~") && *name != '.';
    if (!plain || (ecosystem != &pypi_ecosystem && !text_ends(name, ending)))
        name = text_format(a, "file%s", ecosystem == &pypi_ecosystem && text_ends(name, ".zip") ? ".zip" : ending);
    else if (ecosystem == &pypi_ecosystem && !pip_is_archive(a, name))
        name = text_format(a, "%s%s", name, ending);
    return stage_given_path(job, text_format(a, "approved-%u/%s", copies++, name));
}

static const char *
repository_at(struct job *job, const struct package *package)
{
    struct arena *a = job->arena;
    struct git_source git;
    if (!git_parse(a, job->step->ecosystem, package->source, &git))
        return NULL;
    if (job->step->ecosystem == &pypi_ecosystem)
        return text_format(a, "git+%s@%s", git.url, package->pin);
    return text_format(a, "git+%s%s#%s", url_like(git.url) ? "" : "ssh://", git.url, package->pin);
}

static struct verdict
pin_remote(struct job *job, struct package *package, struct verdict hold)
{
    struct arena *a = job->arena;
    struct error error = { "root has no room for a copy" };
    const char *pin = approved_pin(job, &hold.subject), *now = NULL, *copy = NULL;
    if (!pin)
        return hold;
    if (package->origin == ORIGIN_URL && job->step->elevated && !job->request->dry) {
        const char *path = text_slice(a, package->source, strcspn(package->source, "?#"));
        copy = copy_path(job, url_decode(a, text_basename(path)));
        now = copy ? foreign_download(job, package->source, copy, &error) : NULL;
    } else {
        now = foreign_current_pin(job, &hold.subject, package->source, &error);
    }
    if (!now)
        return verdict_fault(a, &error);
    if (!text_eq(pin, now))
        return release_changed(a, hold, pin, now);

    package->pin = pin;
    if (!job->step->elevated)
        pin_typed_words(job, package);
    else
        package->pinned = package->origin == ORIGIN_GIT ? repository_at(job, package) : copy;
    return ALLOW;
}

/* What is hashed is what is installed: root's own copy. */
static struct verdict
pin_file(struct job *job, struct package *package, struct verdict hold)
{
    struct arena *a = job->arena;
    const struct rules *rules = job->request->rules;
    const char *name = text_basename(package->source), *copy = NULL;
    struct error error = { "root has no room for a copy" };
    if (!job->request->dry && !(copy = copy_path(job, name)))
        return verdict_fault(a, &error);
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
    package->pin = digest;
    package->pinned = copy;
    return ALLOW;
}

struct verdict
foreign_pin(struct job *job, struct package *package)
{
    struct verdict v = step_source_hold(job->arena, job->step, package);
    if (!verdict_stops(v) || package->origin == ORIGIN_FOLDER)
        return v;
    return package->origin == ORIGIN_FILE ? pin_file(job, package, v) : pin_remote(job, package, v);
}

void
foreign_judge(struct job *job)
{
    EACH (package, job->step->packages)
        job_add(job, foreign_pin(job, package));
}

const char *
foreign_pinned_source(struct arena *a, const struct package *package)
{
    return text_format(a, "%s:%s", package->origin == ORIGIN_GIT ? "git" : "sha256", package->pin);
}

strv
foreign_local_repositories(const struct job *job)
{
    strv directories = { 0 };
    foreignv all = approved(job, SUBJECT_GIT);
    EACH (each, all) {
        struct git_source git;
        if (git_parse(job->arena, job->step->ecosystem, each->source, &git) && text_starts(git.url, "file:///"))
            PUSH(job->arena, directories, url_decode(job->arena, git.url + strlen("file://")));
    }
    return directories;
}

static void
git_setting(struct arena *a, strv *env, const char *key, const char *value)
{
    long long count;
    if (!text_number(env_get(*env, "GIT_CONFIG_COUNT"), &count))
        count = 0;
    env_set(a, env, text_format(a, "GIT_CONFIG_KEY_%lld", count), key);
    env_set(a, env, text_format(a, "GIT_CONFIG_VALUE_%lld", count), value);
    env_set(a, env, "GIT_CONFIG_COUNT", text_format(a, "%lld", count + 1));
}

static strv
approved_git_urls(struct job *job)
{
    struct arena *a = job->arena;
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
    return urls;
}

/* Of two rules git takes the longer, so an approved address is rewritten to itself. */
void
foreign_guard_git(struct job *job, strv *env, bool spare_approved)
{
    static const char *const starts[] = { "https://", "http://", "ssh://", "git://", "git@", "file://" };
    struct arena *a = job->arena;
    const char *gate = job_url(job, text_format(a, "git/%s", ecosystem_name(job->step->ecosystem)));
    for (size_t i = 0; i < COUNT(starts); i++)
        git_setting(a, env, text_format(a, "url.%s/%s.insteadOf", gate, starts[i]), starts[i]);

    strv urls = spare_approved ? approved_git_urls(job) : (strv){ 0 };
    EACH (url, urls)
        git_setting(a, env, text_format(a, "url.%s.insteadOf", *url), *url);
    /* A build user owns no repository. git takes this setting from a file alone when it clones one. */
    if (job->step->elevated && urls.n)
        env_set(a, env, "GIT_CONFIG_GLOBAL", stage_give(job, "gitconfig", "[safe]\ndirectory = *\n"));
}
