/*
 * DPkg::Pre-Install-Pkgs, version 3: apt lists what it is about to give dpkg, and gives it nothing if this fails.
 * Under the runner it confirms the plan. When root runs apt directly, it is the only judge.
 */
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/root/driver.h"
#include "manager/apt/root/guard.h"
#include "registry/apt/names.h"
#include "runner/job/caller.h"

#include <fcntl.h>
#include <unistd.h>

enum { NAME, OLD_VERSION, OLD_ARCH, NEW_VERSION = 5, NEW_ARCH, ACTION = 8 };

struct item {
    const char *name, *version, *arch;
    const char *file; /* NULL for a removal */
};

struct transaction {
    strv config;
    VEC(struct item) items;
};

static bool
read_transaction(struct arena *a, struct transaction *t)
{
    struct buf input = { .arena = a };
    strv lines = fd_read_all(STDIN_FILENO, FILE_MAX, &input) ? text_lines(a, buf_text(&input)) : (strv){ 0 };
    size_t at = 1;
    for (; at < lines.n && *lines.v[at]; at++)
        PUSH(a, t->config, url_decode(a, lines.v[at]));
    while (++at < lines.n) {
        strv f = text_split(a, lines.v[at], " ");
        if (f.n <= ACTION)
            return false;
        const char *action = strv_join(a, strv_from(a, f, ACTION), " ");
        bool removal = text_eq(action, "**REMOVE**");
        if (!text_eq(action, "**CONFIGURE**"))
            PUSH(a, t->items,
                 (struct item){ f.v[NAME], f.v[removal ? OLD_VERSION : NEW_VERSION], f.v[removal ? OLD_ARCH : NEW_ARCH],
                                removal ? NULL : action });
    }
    return lines.n && text_eq(lines.v[0], "VERSION 3");
}

static bool
was_downloaded(struct arena *a, const struct transaction *t, const struct item *item)
{
    const char *cache = text_path(a, text_or(env_get(t->config, "Dir"), "/"),
                                  text_or(env_get(t->config, "Dir::Cache"), "var/cache/apt"));
    const char *archives = text_path(a, cache, text_or(env_get(t->config, "Dir::Cache::archives"), "archives"));
    const char *command = text_or(env_get(t->config, "CommandLine::AsString"), "");
    return text_eq(file_real(a, text_dirname(a, item->file)), file_real(a, archives)) &&
           !strstr(command, text_basename(item->file));
}

/* A file from outside apt's own downloads is an archive's only if it has the digest that the archive lists. */
static const struct json *
identify(struct job *job, const struct item *item, bool downloaded, const struct json *known)
{
    struct arena *a = job->arena;
    const struct rules *rules = job->request->rules;
    AUTO_CLOSE int fd = downloaded ? -1 : open(item->file, O_RDONLY | O_CLOEXEC);
    const char *digest = fd < 0 ? NULL : file_digest(a, fd, -1);
    JSON_EACH (change, known)
        if (text_eq(json_get_text(change, "name"), item->name) &&
            text_eq(json_get_text(change, "version"), item->version) && json_get_bool(change, "known") &&
            (downloaded || text_eq(json_get_text(change, "sha256"), digest)))
            return change;
    if (downloaded)
        return identify(job, item, false, NULL);

    struct verdict v =
        release_foreign(a, &apt_ecosystem, &(struct package){ .origin = ORIGIN_FILE, .source = item->file }, NULL);
    if (digest)
        v.subject = (struct subject){ .kind = SUBJECT_FILE,
                                      .ecosystem = &apt_ecosystem,
                                      .name = text_basename(item->file),
                                      .source = text_format(a, "sha256:%s", digest) };
    job_add(job, release_denial(a, job->policy, &apt_ecosystem, item->name, item->version));
    job_add(job, release_foreign_pin(&rules->policy, rules->decisions, &v.subject, time(NULL)) ? ALLOW : v);
    return NULL;
}

/* Root must always be able to upgrade or remove the gate itself, whatever state it is in. */
static bool
needs_judging(struct arena *a, const struct item *item, strv judged, bool direct)
{
    if (direct && text_eq(item->name, "pkgwicket"))
        return false;
    return !strv_has(judged, item->file ? text_format(a, "%s=%s", item->name, item->version)
                                        : text_format(a, "-%s", item->name)) &&
           !strv_has(judged, item->file);
}

static void
judge(struct job *job, const struct transaction *t, strv judged, bool direct)
{
    struct arena *a = job->arena;
    strv questions = { 0 };
    EACH (item, t->items) {
        if (!needs_judging(a, item, judged, direct))
            continue;
        if (item->file)
            job_add(job, job->request->rules->fault);
        PUSH(a, questions,
             text_format(a, "%s%s:%s=%s",
                         !item->file                  ? "-"
                         : was_downloaded(a, t, item) ? ""
                                                      : "!",
                         item->name, text_among(item->arch, "- none") ? "all" : item->arch, item->version));
    }
    const struct json *known = questions.n && !job->stops.n
                                   ? json_get(apt_ask_helper(job, "describe", (strv){ 0 }, questions), "changes")
                                   : NULL;
    struct json *changes = json_array(a);
    JSON_EACH (change, known)
        if (json_get_bool(change, "remove"))
            json_put(a, changes, NULL, change);
    EACH (item, t->items) {
        const struct json *change = known && item->file && needs_judging(a, item, judged, direct)
                                        ? identify(job, item, was_downloaded(a, t, item), known)
                                        : NULL;
        if (change)
            json_put(a, changes, NULL, change);
    }
    apt_judge_changes(job, changes);
}

/* Every item counts, judged or not: the plan does not look into a local file, and a hold may be newer than the plan. */
static void
guard(struct job *job, const struct transaction *t)
{
    apt_effectv effects = { 0 };
    EACH (item, t->items) {
        struct apt_effect effect = { .name = item->name, .arch = item->arch };
        if (item->file)
            effect.version = item->version;
        PUSH(job->arena, effects, effect);
    }
    apt_guard(job, effects);
}

/* The variable could be anyone's, but only a runner has such a folder. */
static const char *
runner_folder(struct arena *a, strv env)
{
    struct error ignored;
    const char *named = env_get(env, APT_RUN_VARIABLE), *folder = named ? trusted_path(a, named, &ignored) : NULL;
    return folder && text_eq(text_dirname(a, folder), trusted_path(a, layout()->cache, &ignored)) &&
                   file_exists(text_path(a, folder, APT_JUDGED))
               ? folder
               : NULL;
}

static int
answer_runner(struct job *job, const char *folder)
{
    struct arena *a = job->arena;
    struct json *outcome = json_object(a);
    struct error ignored; /* the exit status is what counts */
    job_file_holds(job);
    job_release(job);
    json_put(a, outcome, "stops", verdicts_to_json(a, job->filed));
    json_put(a, outcome, "installed", installed_to_json(a, job->record.installed));
    (void)!file_create(text_path(a, folder, APT_OUTCOME), json_render(a, outcome), &ignored);
    return job->filed.n || open(text_path(a, folder, APT_COMMIT), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) < 0;
}

int
apt_hook_main(struct arena *a, strv env)
{
    struct rules rules;
    struct transaction t = { 0 };
    struct error error;
    if (!read_transaction(a, &t)) {
        say_text(verdict_render(
            a,
            verdict_fault(a, &(struct error){ "apt did not list its transaction in version 3 of the hook's protocol" }),
            NULL));
        return EXIT_UNAVAILABLE;
    }
    rules_load(a, &rules);
    const char *folder = runner_folder(a, env);
    struct request request = { .door = "apt-hook",
                               .typed = text_split(a, env_get(t.config, "CommandLine::AsString"), " "),
                               .caller = user_behind_sudo(a),
                               .rules = &rules,
                               .dry = folder != NULL };
    if (!folder && user_is_listed(&request.caller, rules.policy.exempt))
        return 0;
    struct step step = { .grammar = &apt_grammar, .frontend = &apt_frontend, .ecosystem = &apt_ecosystem };
    struct job job = job_start(a, &request, &step);
    if (folder)
        guard(&job, &t);
    judge(&job, &t, text_lines(a, folder ? file_text(a, text_path(a, folder, APT_JUDGED)) : NULL), !folder);
    bool installs = false;
    EACH (item, t.items) {
        installs |= item->file && !text_eq(item->name, "pkgwicket");
        if (item->file && !job.stops.n)
            PUSH(a, job.record.installed, (struct installed){ item->name, item->version });
        if (item->file && strv_has(request.typed, item->name))
            PUSH(a, job.record.names, item->name);
    }
    if (folder)
        return answer_runner(&job, folder);
    if (installs && !job.stops.n && job_open(&job) && !journal_reserve(&error))
        job_fault(&job, &error);
    if (!job.stops.n)
        PUSH(a, job.record.run, request.typed);
    return job_finish(&job, 0);
}
