#include "manager/pip/root/wheels.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/policy/git.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/pypi/names.h"
#include "runner/job/foreign.h"
#include "runner/job/git_guard.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_WHEELS = 500 };

struct wheel {
    const char *path, *name, *version, *digest;
};

static bool
set_building(struct job *job, bool building)
{
    struct json *request = client_request(job->arena, "phase");
    json_put_bool(job->arena, request, "building", building);
    return job_ask(job, request) && !job->stops.n;
}

static bool
has_distribution(struct arena *a, const struct pip_target *target, const char *name)
{
    strv sites = pip_target_sites(a, target);
    EACH (site, sites) {
        distributionv all = distributions_in(a, *site);
        EACH (d, all)
            if (text_eq(d->name, name))
                return true;
    }
    return false;
}

/* An older pip builds a bare setup.py with the setuptools and wheel that are installed, and fails without them. */
static strv
build_options(struct pip_wheels *w, const char *list, const char *room)
{
    struct arena *a = w->stage->job->arena;
    strv own = STRV(a, "--no-deps", text_format(a, "--wheel-dir=%s", room), text_format(a, "--requirement=%s", list));
    if (!has_distribution(a, w->target, "wheel") || !has_distribution(a, w->target, "setuptools"))
        PUSH(a, own, "--use-pep517");
    return own;
}

static void
note_failure(struct pip_wheels *w, const struct stage_process *process, int status, const char *name)
{
    struct job *job = w->stage->job;
    w->status = status;
    w->output = buf_text(&process->launch.output);
    if (process->sandbox.network == SANDBOX_GATE_ONLY && !job->interrupted)
        PUSH(
            job->arena, job->notes,
            text_format(job->arena,
                        "note: the build of %s failed. It ran in a sandbox, where only the registry can be reached. If "
                        "it needs the network, a person adds it to the policy, as pip = { build = [ %s ]; };",
                        name, conf_quote(job->arena, name)));
}

/* Returns root's copy of the wheel, in DIRECTORY under given/. A TRUSTED build may use the network. */
static const char *
build(struct pip_wheels *w, const struct order_item *item, bool trusted, const char *directory)
{
    struct stage *stage = w->stage;
    struct job *job = stage->job;
    struct arena *a = job->arena;
    const struct order *order = order_for_build(a, w->order, item);
    const char *list = job_give(job, "build.txt", order_file(a, order, ITEM_LISTED));
    const char *room = stage_make_room(stage, "out", &stage->builder.user);
    if (!list || !room || !set_building(job, true))
        return NULL;

    struct stage_process process = {
        .launch = { .shown = order_argv(a, order, build_options(w, list, room)), .env = strv_from(a, stage->env, 0) },
        .sandbox = { .writable = STRV(a, room), .network = SANDBOX_GATE_ONLY },
    };
    process.launch.argv = manager_command(job, process.launch.shown);
    git_guard(job, &process.launch.env, trusted);
    if (trusted && !stage_add_network(stage, &process.launch.env, &process.sandbox))
        return NULL;
    if (trusted)
        process.sandbox.readable = git_guard_local_repositories(job);

    int status = stage_run(stage, &process);
    if (status != 0) {
        note_failure(w, &process, status, item->name);
        return NULL;
    }
    return set_building(job, false) ? stage_take_product(stage, room, ".whl", directory) : NULL;
}

/* pip goes by a wheel's file name, and checks that against what is inside. */
static bool
examine(struct job *job, const char *path, struct wheel *wheel)
{
    struct arena *a = job->arena;
    strv parts = text_split(a, text_basename(path), "-");
    if (parts.n < 5 || !pypi_ecosystem.name_valid(parts.v[0]) || !pypi_ecosystem.version_valid(parts.v[1]))
        return job_add(job,
                       ecosystem_bad_name(a, &pypi_ecosystem, text_basename(path), "a wheel's name as it was built"));
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    *wheel = (struct wheel){ path, pypi_ecosystem.name_normal(a, parts.v[0]), parts.v[1], file_digest(a, fd, -1) };

    struct json *request = client_request(a, "screen");
    json_put_text(a, request, "name", wheel->name);
    json_put_text(a, request, "version", wheel->version);
    return stage_screen(job, path, request);
}

/* As PEP 610 has it. */
static const char *
direct_url(struct arena *a, const struct package *package, const struct order_item *item)
{
    struct json *all = json_object(a), *info = json_object(a), *hashes = json_object(a);
    struct git_source git;
    const char *url = text_slice(a, package->source, strcspn(package->source, "#"));
    if (package->origin == ORIGIN_GIT && git_parse(a, &pypi_ecosystem, package->source, &git)) {
        url = git.url;
        json_put_text(a, info, "commit_id", package->pin);
        if (git.ref)
            json_put_text(a, info, "requested_revision", git.ref);
        json_put_text(a, info, "vcs", "git");
    } else {
        json_put_text(a, hashes, "sha256", package->pin);
        json_put_text(a, info, "hash", text_format(a, "sha256=%s", package->pin));
        json_put(a, info, "hashes", hashes);
    }
    if (package->origin == ORIGIN_FILE) {
        const char *path = place_normal(a, text_or(file_real(a, "."), "/"), package->source);
        url = text_format(a, "file://%s", text_replace(a, url_encode(a, path), "%2f", "/"));
    }
    json_put(a, all, package->origin == ORIGIN_GIT ? "vcs_info" : "archive_info", info);
    if (item->subdirectory)
        json_put_text(a, all, "subdirectory", item->subdirectory);
    json_put_text(a, all, "url", url_redact(a, url));
    return json_render(a, all);
}

/* A person has approved PACKAGE, and ITEM is what the order has for it. */
static bool
make_approved(struct pip_wheels *w, const struct package *package, const struct order_item *item, struct wheel *wheel)
{
    struct job *job = w->stage->job;
    struct arena *a = job->arena;
    const char *path = item->location;
    if (!text_ends(path, ".whl") || item->origin == ORIGIN_GIT)
        path = build(w, item, true, text_format(a, "built-%zu", w->count++));
    if (!path || !examine(job, path, wheel))
        return false;
    if (item->name && !text_eq(item->name, wheel->name))
        return job_add(job, verdict_stop(a, REASON_BAD_NAME, "Name the package that it holds.",
                                         "%s holds \"%s\", not \"%s\".", package->source, wheel->name, item->name));

    const char *source = foreign_pinned_source(a, package);
    PUSH(a, w->origins,
         (struct pip_origin){ { .name = wheel->name, .version = wheel->version, .source = source },
                              direct_url(a, package, item) });
    return true;
}

bool
pip_wheels_prepare(struct pip_wheels *w)
{
    struct job *job = w->stage->job;
    /* An order begins with an item for each of the step's packages. */
    for (size_t i = 0; i < job->step->packages.n; i++) {
        const struct order_item *item = &job->order->items.v[i];
        struct wheel wheel = { 0 };
        if (item->origin == ORIGIN_REGISTRY)
            continue;
        if (!make_approved(w, &job->step->packages.v[i], item, &wheel))
            return false;
        w->order = order_with_file(job->arena, w->order, i, wheel.name, wheel.path);
        if (!text_eq(wheel.path, item->location))
            w->order = order_with_built(job->arena, w->order, wheel.name, wheel.digest);
    }
    return true;
}

/* pip takes two links to one name for a conflict, so the order's own gives way to the dependency's. */
static bool
yield_to_dependency(struct pip_wheels *w, const struct wheel *wheel)
{
    struct job *job = w->stage->job;
    struct arena *a = job->arena;
    for (size_t i = 0; i < w->order->items.n; i++) {
        const struct order_item *item = &w->order->items.v[i];
        if (item->origin == ORIGIN_REGISTRY || !text_eq(item->name, wheel->name))
            continue;
        const char *path = job_given_path(job, text_path(a, "wheels", text_basename(item->location)));
        struct error error;
        if (!path)
            return false;
        if (link(item->location, path) < 0 && !file_exists(path)) {
            error_from_errno(&error, "keep %s", path);
            return job_fault(job, &error);
        }
        w->directory = text_dirname(a, path);
        w->order = order_with_version(a, w->order, i, text_split(a, text_basename(path), "-").v[1]);
    }
    return true;
}

static bool
provide_requirement(struct pip_wheels *w, const struct json *wanted)
{
    struct job *job = w->stage->job;
    struct arena *a = job->arena;
    const char *url = json_get_text(wanted, "source");
    struct step own = { .grammar = &pip_grammar, .ecosystem = &pypi_ecosystem, .verb = "install", .elevated = true };
    if (!job_add(job, step_add_package(a, &own, text_format(a, "%s @ %s", json_get_text(wanted, "name"), url))))
        return false;

    const struct order *order;
    struct wheel wheel = { 0 };
    struct package *package = own.packages.v;
    if (package->origin != ORIGIN_URL && package->origin != ORIGIN_GIT)
        return job_add(job, ecosystem_bad_name(a, &pypi_ecosystem, package->typed, "a URL"));
    if (!job_add(job, foreign_pin(job, &own, package)) || !job_add(job, order_make(a, &own, &order)) ||
        !make_approved(w, package, order->items.v, &wheel))
        return false;
    strv_extend(a, &w->cached, STRV(a, url, wheel.path, w->origins.v[w->origins.n - 1].direct_url));
    return yield_to_dependency(w, &wheel);
}

static const char *
fetch_source(struct pip_wheels *w, const struct json *wanted)
{
    struct job *job = w->stage->job;
    struct arena *a = job->arena;
    const char *filename = json_get_text(wanted, "filename"), *listed = json_get_text(wanted, "sha256");
    struct error error = { "the service has named a malformed file" };
    const char *path = NULL, *digest = NULL;
    if (text_only(filename, TEXT_ALNUM "-_.+!") && *filename != '.')
        path = job_given_path(job, text_format(a, "source-%zu/%s", w->count++, filename));
    if (path)
        digest = foreign_download(job, text_or(json_get_text(wanted, "url"), ""), path, &error);
    if (digest && listed && !text_eq(text_lower(a, listed), digest))
        error_set(&error, "%s is not the file that the registry lists", filename);
    else if (digest)
        return path;
    job_fault(job, &error);
    return NULL;
}

static bool
provide_source(struct pip_wheels *w, const struct json *wanted)
{
    struct job *job = w->stage->job;
    struct arena *a = job->arena;
    struct origin_facts facts = origin_facts_from_json(wanted);
    if (!pypi_ecosystem.name_valid(facts.name) || !pypi_ecosystem.version_valid(facts.version))
        return job_fault(job, &(struct error){ "the service has named a malformed release" });
    struct order_item item = { .origin = ORIGIN_FILE, .name = facts.name, .location = fetch_source(w, wanted) };
    if (!item.location)
        return false;
    EACH (each, job->order->items)
        if (text_eq(each->name, facts.name))
            strv_extend(a, &item.hashes, each->hashes);

    struct wheel wheel = { 0 };
    const char *path = build(w, &item, json_get_bool(wanted, "trusted"), "wheels");
    if (!path || !examine(job, path, &wheel))
        return false;
    if (!text_eq(wheel.name, facts.name) || !ecosystem_same_version(&pypi_ecosystem, wheel.version, facts.version))
        return job_add(job, verdict_stop(a, REASON_BAD_NAME, "Choose another release.",
                                         "pip package \"%s\" %s builds something else: %s.", facts.name, facts.version,
                                         text_basename(path)));
    w->directory = text_dirname(a, path);
    w->order = order_with_built(a, w->order, wheel.name, wheel.digest);
    PUSH(a, w->origins, (struct pip_origin){ .facts = facts });
    return true;
}

bool
pip_wheels_provide(struct pip_wheels *w, const struct json *wanted)
{
    struct job *job = w->stage->job;
    JSON_EACH (each, wanted) {
        if (w->origins.n >= MAX_WHEELS)
            return job_add(job, verdict_stop(job->arena, REASON_TOO_MANY, "Install in parts, or pin the versions.",
                                             "the install needs more than %d builds.", MAX_WHEELS));
        bool provided = json_get_text(each, "source") ? provide_requirement(w, each) : provide_source(w, each);
        if (!provided)
            return false;
    }
    return true;
}
