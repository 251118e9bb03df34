#include "manager/npm/driver/project.h"

#include "lib/os/file.h"
#include "manager/npm/driver/config.h"
#include "manager/npm/grammar/lockfile.h"
#include "registry/npm/semver.h"

#include <sys/utsname.h>

static const char *
node_cpu(void)
{
    struct utsname system;
    if (uname(&system) < 0)
        return NULL;
    return text_eq(system.machine, "x86_64") ? "x64" : text_eq(system.machine, "aarch64") ? "arm64" : NULL;
}

static packagev
installed_now(struct job *job, strv roots)
{
    struct step found = { 0 };
    EACH (root, roots)
        lockfile_npm(job->arena, file_json(job->arena, text_path(job->arena, *root, "node_modules/.package-lock.json")),
                     NULL, &found);
    EACH (package, found.bundled)
        PUSH(job->arena, found.packages, *package);
    return found.packages;
}

static const char *
key_of(struct arena *a, const struct package *package)
{
    return text_format(a, "%s@%s", package->name,
                       package->origin == ORIGIN_REGISTRY ? package->range : package->source);
}

/* Wanted ranges by name, from the manifests of the project and its workspaces. */
static void
read_manifests(struct job *job, const char *root, struct step *found, struct json *ranges)
{
    struct arena *a = job->arena;
    const struct json *manifest = file_json(a, text_path(a, root, "package.json")),
                      *workspaces = json_get(manifest, "workspaces");
    strv paths = STRV(a, text_path(a, root, "package.json"));
    JSON_EACH (pattern, json_is(workspaces, JSON_OBJECT) ? json_get(workspaces, "packages") : workspaces)
        if (json_text(pattern))
            strv_extend(a, &paths, file_glob(a, text_format(a, "%s/%s/package.json", root, pattern->text)));
    EACH (path, paths) {
        manifest = file_json(a, *path);
        manifest_npm(a, manifest, found);
        JSON_EACH (list, path == paths.v ? manifest : NULL)
            JSON_EACH (range, text_among(list->key, "dependencies devDependencies optionalDependencies") ? list : NULL)
                if (range->key && json_text(range) && semver_range_valid(range->text))
                    json_put(a, ranges, range->key, range);
    }
}

/* Is it the project's own dependency, and is this very command replacing or removing it? */
static bool
is_replaced(const struct job *job, const struct package *entry, const struct json *ranges, const struct table *copies)
{
    const struct step *step = job->step;
    const char *wanted = json_get_text(ranges, entry->name);
    if (strstr(step->verb, "ci") || table_get(copies, entry->name) != entry)
        return false;
    EACH (typed, step->packages)
        if (text_eq(typed->name, entry->name) && !typed->listed && wanted && semver_range_valid(typed->range) &&
            *typed->range && !semver_fits(entry->range, typed->range))
            return true;
    return wanted && ((step->action == ACTION_REMOVE && strv_has(step->words.operands, entry->name)) ||
                      !semver_fits(entry->range, wanted));
}

static bool
read_lock(struct job *job, const char *root, struct step *found)
{
    struct arena *a = job->arena;
    const struct words *words = &job->step->words;
    const char *path = text_path(
        a, root, file_exists(text_path(a, root, "npm-shrinkwrap.json")) ? "npm-shrinkwrap.json" : "package-lock.json");
    const struct json *lock = file_json(a, path);
    if (file_exists(path) && !lock && *text_trim(a, text_or(file_text(a, path), "?")))
        return job_add(job, verdict_stop(a, REASON_BAD_NAME, "Resolve its merge conflicts, or delete it.",
                                         "%s is not JSON, so it cannot be judged.", path));
    return job_add(job, lockfile_npm(a, lock, words_last(words, "cpu os force") ? NULL : node_cpu(), found));
}

static void
sort_locked(struct job *job, struct npm_project *p, packagev entries, const struct json *ranges)
{
    struct arena *a = job->arena;
    struct table copies = { 0 };
    bool afresh = strstr(job->step->verb, "ci"),
         idle = words_flag(&job->step->words, "package-lock-only") || words_flag(&job->step->words, "dry-run");
    EACH (entry, entries)
        table_put(a, &copies, entry->name, table_get(&copies, entry->name) ? (void *)&copies : entry);
    EACH (entry, entries) {
        if (entry->alias)
            strv_add_once(a, &p->aliases, entry->alias);
        if (idle || (!afresh && table_get(&p->present, key_of(a, entry))) || is_replaced(job, entry, ranges, &copies))
            continue;
        PUSH(a, *(entry->origin == ORIGIN_REGISTRY ? &p->locked : &job->step->packages), *entry);
    }
    JSON_EACH (range, ranges)
        if (!table_get(&copies, range->key) && job->step->action == ACTION_INSTALL &&
            !text_eq(job->step->verb, "rebuild"))
            json_put(a, p->expected, range->key, range);
}

bool
npm_project_read(struct job *job, struct npm_project *p)
{
    struct arena *a = job->arena;
    struct step declared = { 0 }, locked = { 0 };
    struct json *ranges = json_object(a);
    p->expected = json_object(a);
    p->roots = job->step->action == ACTION_EXECUTE ? (strv){ 0 } : npm_config_roots(job);
    packagev before = installed_now(job, p->roots);
    EACH (package, before)
        table_put(a, &p->present, key_of(a, package), package);
    EACH (root, p->roots) {
        read_manifests(job, *root, &declared, ranges);
        if (!read_lock(job, *root, &locked))
            return false;
    }
    EACH (package, declared.packages) {
        bool present = false;
        EACH (each, before)
            present |= text_eq(each->alias, package->name) && each->origin == package->origin;
        strv_add_once(a, &p->aliases, text_or(package->alias, package->name));
        if (package->origin != ORIGIN_REGISTRY &&
            !(job->step->action == ACTION_REMOVE && strv_has(job->step->words.operands, package->name)) &&
            !(present && text_eq(job->step->verb, "rebuild")))
            PUSH(a, job->step->packages, *package);
    }
    sort_locked(job, p, locked.packages, ranges);
    EACH (package, locked.bundled) {
        bool absent = strstr(job->step->verb, "ci") || !table_get(&p->present, key_of(a, package));
        if (absent && p->locked.n)
            PUSH(a, p->bundled, *package);
    }
    return true;
}

installedv
npm_project_changes(struct job *job, const struct npm_project *p)
{
    installedv changes = { 0 };
    packagev now = installed_now(job, p->roots);
    EACH (package, now)
        if (package->origin == ORIGIN_REGISTRY &&
            (strstr(job->step->verb, "ci") || !table_get(&p->present, key_of(job->arena, package))))
            PUSH(job->arena, changes, (struct installed){ package->name, package->range });
    return changes;
}
