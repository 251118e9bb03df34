#include "runner/root/stage.h"

#include "lib/base/no_proxy.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/state/network.h"
#include "runner/job/driver.h"
#include "runner/job/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

bool
stage_take_builder(struct job *job, struct builder *builder)
{
    struct error error;
    while (!builder_take(job->arena, job->request->caller.uid, builder, &error)) {
        if (errno != EWOULDBLOCK || job_is_late(job))
            return job_fault(job, &error);
        usleep(100000);
    }
    return true;
}

bool
stage_open(struct job *job, struct stage *stage)
{
    struct arena *a = job->arena;
    *stage = (struct stage){ .job = job };
    if (!job_directory(job) || !stage_take_builder(job, &stage->builder))
        return false;
    stage->env = strv_from(a, job->env, 0);
    env_set(a, &stage->env, "PATH", program_system_path(a, job->policy));

    /* A manager and its interpreter lie in a prefix's bin, or link there. */
    strv programs = strv_from(a, job->policy->path, 0), argv = manager_argv(job);
    EACH (word, argv)
        if (**word == '/')
            strv_extend(a, &programs,
                        STRV(a, text_dirname(a, *word), text_dirname(a, text_or(file_real(a, *word), "/"))));
    EACH (directory, programs) {
        const char *prefix = text_dirname(a, *directory);
        if (!text_eq(prefix, "/"))
            strv_add_once(a, &stage->toolchain, prefix);
    }
    return true;
}

void
stage_close(struct stage *stage)
{
    builder_return(&stage->builder);
}

const char *
stage_make_room(struct stage *stage, const char *name, const struct user *user)
{
    struct job *job = stage->job;
    const char *path = text_path(job->arena, job->directory, name);
    struct error error;
    if (!tree_remove(path))
        error_from_errno(&error, "empty %s", path);
    else if (file_make_directory(path, 0755, &(struct file_owner){ user->uid, user->gid }, &error))
        return path;
    job_fault(job, &error);
    return NULL;
}

static const struct staged *
find_product(struct staged_tree *tree, const char *ending, struct error *error)
{
    if (!staged_scan(tree, error))
        return NULL;
    const struct staged *product = tree->entries.n == 1 ? tree->entries.v[0] : NULL;
    if (product && S_ISREG(product->st.st_mode) && text_only(product->path, TEXT_ALNUM "-_.+!") &&
        text_ends(product->path, ending))
        return product;
    error_set(error, "the build did not leave exactly one %s file", ending);
    return NULL;
}

const char *
stage_take_product(struct stage *stage, const char *room, const char *ending, const char *directory)
{
    struct job *job = stage->job;
    struct staged_tree tree = { job->arena, room, { stage->builder.user.uid } };
    struct error error;
    const struct staged *product = find_product(&tree, ending, &error);
    if (!product) {
        job_fault(job, &error);
        return NULL;
    }
    const char *path = job_given_path(job, text_path(job->arena, directory, product->path));
    if (!path)
        return NULL;
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        error_from_errno(&error, "keep %s", product->path);
    else if (staged_copy(&tree, product, fd, &error))
        return path;
    job_fault(job, &error);
    return NULL;
}

bool
stage_screen(struct job *job, const char *path, struct json *request)
{
    struct error error;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_from_errno(&error, "read %s", path);
        return job_fault(job, &error);
    }
    json_put_text(job->arena, request, "ecosystem", ecosystem_name(job->step->ecosystem));
    return job_ask_with(job, request, fd) && !job->stops.n;
}

bool
stage_add_network(struct stage *stage, strv *env, struct sandbox *sandbox)
{
    struct arena *a = stage->job->arena;
    struct network network;
    struct error error;
    if (!network_load(a, &network, &error))
        return job_add(stage->job, verdict_policy_error(a, &error));
    sandbox->network = SANDBOX_INTERNET;
    env_set(a, env, "https_proxy", network.proxy);
    env_set(a, env, "no_proxy", no_proxy_with_loopback(a, text_or(network.no_proxy, "localhost")));
    if (!network.ca_files.n)
        return true;

    struct buf all = { .arena = a };
    buf_puts(&all, text_or(file_text(a, SYSTEM_CA_BUNDLE), ""));
    EACH (file, network.ca_files)
        buf_printf(&all, "\n%s", text_or(file_text(a, *file), ""));
    const char *joined = job_give(stage->job, "ca-certificates.pem", buf_text(&all));
    strv names = STRV(a, "SSL_CERT_FILE", "GIT_SSL_CAINFO");
    EACH_DRIVER (driver)
        if ((*driver)->ca_variable)
            PUSH(a, names, (*driver)->ca_variable);
    EACH (name, names)
        env_set(a, env, *name, joined);
    return joined != NULL;
}

/* Only the user whose turn it is can enter the work directory. */
static bool
admit(struct job *job, const struct user *user)
{
    struct error error;
    if (fchown(job->work.lock, 0, user->gid) == 0 && fchmod(job->work.lock, 0710) == 0)
        return true;
    error_from_errno(&error, "open %s to the build user", job->directory);
    return job_fault(job, &error);
}

int
stage_run(struct stage *stage, struct stage_process *process)
{
    struct job *job = stage->job;
    struct arena *a = job->arena;
    const struct user *user = process->user ? process->user : &stage->builder.user;
    const char *home = stage_make_room(stage, text_or(process->home, "home"), user);
    const char *tmp = stage_make_room(stage, "tmp", user);
    if (!home || !tmp || !admit(job, user))
        return EXIT_UNAVAILABLE;

    struct sandbox sandbox = process->sandbox;
    sandbox.readable = strv_from(a, sandbox.readable, 0);
    sandbox.writable = strv_from(a, sandbox.writable, 0);
    strv_extend(a, &sandbox.readable, stage->toolchain);
    PUSH(a, sandbox.readable, text_path(a, job->directory, "given"));
    strv_extend(a, &sandbox.writable, STRV(a, home, tmp));
    sandbox.gate_port = job->port;
    sandbox.shared_memory = true;

    struct launch *launch = &process->launch;
    launch->env = strv_from(a, launch->env, 0);
    env_set(a, &launch->env, "HOME", home);
    env_set(a, &launch->env, "TMPDIR", tmp);
    env_set(a, &launch->env, "USER", user->name);
    env_set(a, &launch->env, "LOGNAME", user->name);
    launch->cwd = tmp;
    launch->user = user;
    launch->sandbox = &sandbox;
    int status = launch_run(job, launch);
    launch->sandbox = NULL;
    builder_end_processes(user); /* the warden has, unless it was killed itself */
    return status;
}

static bool
has_outage(const struct job *job)
{
    EACH (stop, job->stops)
        if (stop->reason == REASON_UNAVAILABLE)
            return true;
    return false;
}

static bool
plan_and_commit(struct job *job, stage_planner *plan, void *context)
{
    struct commit commit = { .arena = job->arena };
    struct error error;
    AUTO_CLOSE int lock = commit_lock(&error);
    if (lock < 0)
        return job_fault(job, &error);
    if (!plan(context, &commit) || job->stops.n)
        return false;

    /* What the manager has done without may be reported, but an outage is no reason to do without anything. */
    if (job->step->action == ACTION_INSTALL)
        registry_explain(job, 0, "");
    if (has_outage(job))
        return false;
    if (!commit.placements.n && !commit.old_files.n && !commit.old_trees.n)
        return true;
    if (!job_keep_record(job))
        return false;
    return commit_run(&commit, job->directory, &error) || job_fault(job, &error);
}

int
stage_commit(struct job *job, stage_planner *plan, void *context)
{
    /* The caller can neither end nor suspend a runner that holds the lock. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    size_t notes = job->notes.n;
    bool ok = !job->interrupted && job_directory(job) && plan_and_commit(job, plan, context);
    launch_block_signals(&before);
    if (ok)
        return 0;
    job->record.installed = (installedv){ 0 };
    job->notes.n = notes;
    return job->interrupted ? EXIT_TIME_LIMIT : 1;
}
