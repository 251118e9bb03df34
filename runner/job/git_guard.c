#include "runner/job/git_guard.h"

#include "lib/base/url.h"
#include "lib/policy/git.h"
#include "runner/job/ask.h"
#include "runner/job/directory.h"
#include "runner/job/foreign.h"

typedef VEC(struct git_source) git_sourcev;

static git_sourcev
approved_repositories(const struct job *job)
{
    git_sourcev repositories = { 0 };
    foreignv approved = foreign_approved(job, SUBJECT_GIT);
    EACH (each, approved) {
        struct git_source git;
        if (git_parse(job->arena, job->step->ecosystem, each->source, &git))
            PUSH(job->arena, repositories, git);
    }
    return repositories;
}

strv
git_guard_local_repositories(const struct job *job)
{
    strv directories = { 0 };
    git_sourcev repositories = approved_repositories(job);
    EACH (git, repositories)
        if (text_starts(git->url, "file:///"))
            PUSH(job->arena, directories, url_decode(job->arena, text_after(git->url, "file://")));
    return directories;
}

strv
git_guard_approved_urls(const struct job *job)
{
    struct arena *a = job->arena;
    strv urls = { 0 };
    git_sourcev repositories = approved_repositories(job);
    EACH (git, repositories) {
        PUSH(a, urls, git->url);
        PUSH(a, urls, text_format(a, "ssh://git@%s.git", git->repository));
        PUSH(a, urls, text_format(a, "https://%s.git", git->repository));
    }

    /* The step's own have passed, and may have credentials, which an approval leaves out. */
    EACH (package, job->step->packages) {
        struct git_source git;
        if (package->origin == ORIGIN_GIT && git_parse(a, job->step->ecosystem, package->source, &git))
            PUSH(a, urls, git.url);
    }
    return urls;
}

static void
rewrite_url(struct arena *a, strv *env, const char *start, const char *replacement)
{
    long long count;
    if (!text_number(env_get(*env, "GIT_CONFIG_COUNT"), &count))
        count = 0;
    env_set(a, env, text_format(a, "GIT_CONFIG_KEY_%lld", count), text_format(a, "url.%s.insteadOf", replacement));
    env_set(a, env, text_format(a, "GIT_CONFIG_VALUE_%lld", count), start);
    env_set(a, env, "GIT_CONFIG_COUNT", text_format(a, "%lld", count + 1));
}

void
git_guard(struct job *job, strv *env, bool spare_approved)
{
    static const char *const starts[] = { "https://", "http://", "ssh://", "git://", "git@", "file://" };
    if (job->records_only)
        return;

    struct arena *a = job->arena;
    const char *gate = job_url(job, text_format(a, "git/%s", job->step->ecosystem->name));
    for (size_t i = 0; i < COUNT(starts); i++)
        rewrite_url(a, env, starts[i], text_format(a, "%s/%s", gate, starts[i]));
    if (!spare_approved)
        return;

    /* Of two rules git takes the longer, so an approved URL is rewritten to itself. */
    strv urls = git_guard_approved_urls(job);
    EACH (url, urls)
        rewrite_url(a, env, *url, *url);

    /* A build user owns no repository. git takes this setting from a file alone when it clones one. */
    if (job->step->elevated && urls.n > 0)
        env_set(a, env, "GIT_CONFIG_GLOBAL", job_give(job, "gitconfig", "[safe]\ndirectory = *\n"));
}
