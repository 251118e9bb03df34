#include "manager/npm/driver/workspace.h"

#include "lib/os/file.h"
#include "manager/npm/driver/config.h"
#include "manager/npm/grammar/lockfile.h"
#include "registry/npm/semver.h"

#include <sys/utsname.h>

/* What the manifests and lockfiles of a workspace's roots say. */
struct reading {
    struct job *job;
    struct step *draft;
    struct npm_workspace *workspace;
    struct step declared; /* the manifests' aliases and foreign dependencies */
    struct step locked;
    struct json *ranges; /* that the roots want from the registry, by name */
};

/* `npm ci` and its kin remove node_modules first. */
static bool
starts_afresh(const struct step *step)
{
    return text_among(step->verb, "ci install-ci-test");
}

static bool
removes(const struct step *step, const char *name)
{
    return step->action == ACTION_REMOVE && strv_has(step->words.operands, name);
}

/* As Node names it; NULL for one that is not known, for which no package is left out. */
static const char *
own_cpu(void)
{
    struct utsname system;
    if (uname(&system) < 0)
        return NULL;
    if (text_eq(system.machine, "x86_64"))
        return "x64";
    if (text_eq(system.machine, "aarch64"))
        return "arm64";
    return NULL;
}

static packagev
installed_now(struct arena *a, strv roots)
{
    struct step found = { 0 };
    EACH (root, roots)
        lockfile_npm(a, file_json(a, text_path(a, *root, "node_modules/.package-lock.json")), NULL, &found);
    EACH (package, found.bundled)
        PUSH(a, found.packages, *package);
    return found.packages;
}

static const char *
key_of(struct arena *a, const struct package *package)
{
    if (package->origin == ORIGIN_REGISTRY)
        return text_format(a, "%s@%s", package->name, package->range);
    return text_format(a, "%s@%s", package->name, package->source);
}

static bool
must_be_installed(const struct job *job, const struct npm_workspace *workspace, const struct package *package)
{
    return starts_afresh(job->step) || !table_get(&workspace->present, key_of(job->arena, package));
}

static void
read_ranges(struct reading *r, const struct json *manifest)
{
    JSON_EACH (list, manifest) {
        if (!text_among(list->key, "dependencies devDependencies optionalDependencies"))
            continue;
        JSON_EACH (range, list)
            if (range->key && json_text(range) && semver_range_valid(range->text))
                json_put(r->job->arena, r->ranges, range->key, range);
    }
}

static void
read_manifests(struct reading *r, const char *root)
{
    struct arena *a = r->job->arena;
    const struct json *manifest = file_json(a, text_path(a, root, "package.json"));
    manifest_npm(a, manifest, &r->declared);
    read_ranges(r, manifest);

    const struct json *patterns = json_get(manifest, "workspaces");
    if (json_is(patterns, JSON_OBJECT))
        patterns = json_get(patterns, "packages");
    JSON_EACH (pattern, patterns) {
        if (!json_text(pattern))
            continue;
        strv members = file_glob(a, text_format(a, "%s/%s/package.json", root, pattern->text));
        EACH (member, members)
            manifest_npm(a, file_json(a, *member), &r->declared);
    }
}

static bool
is_blank(struct arena *a, const char *path)
{
    const char *text = file_text(a, path);
    return text && !*text_trim(a, text);
}

static bool
read_lock(struct reading *r, const char *root)
{
    struct arena *a = r->job->arena;
    const char *path = text_path(a, root, "npm-shrinkwrap.json");
    if (!file_exists(path))
        path = text_path(a, root, "package-lock.json");
    const struct json *lock = file_json(a, path);
    if (!lock && file_exists(path) && !is_blank(a, path))
        return job_add(r->job, verdict_stop(a, REASON_BAD_NAME, "Resolve its merge conflicts, or delete it.",
                                            "%s is not JSON, so it cannot be judged.", path));

    const char *cpu = words_last(&r->draft->words, "cpu os force") ? NULL : own_cpu();
    return job_add(r->job, lockfile_npm(a, lock, cpu, &r->locked));
}

static bool
is_installed(packagev installed, const struct package *declared)
{
    EACH (each, installed)
        if (text_eq(each->alias, declared->name) && each->origin == declared->origin)
            return true;
    return false;
}

static void
take_declared(struct reading *r, packagev installed)
{
    struct arena *a = r->job->arena;
    EACH (package, r->declared.packages) {
        strv_add_once(a, &r->workspace->aliases, text_or(package->alias, package->name));
        if (package->origin == ORIGIN_REGISTRY || removes(r->draft, package->name))
            continue;
        if (text_eq(r->draft->verb, "rebuild") && is_installed(installed, package))
            continue;
        PUSH(a, r->draft->packages, *package);
    }
}

static bool
is_typed_otherwise(const struct step *step, const struct package *entry)
{
    EACH (typed, step->packages) {
        if (typed->listed || !text_eq(typed->name, entry->name))
            continue;
        if (*typed->range && semver_range_valid(typed->range) && !semver_fits(entry->range, typed->range))
            return true;
    }
    return false;
}

/* Is it the project's own dependency, and is this very command replacing or removing it? */
static bool
is_replaced(const struct reading *r, const struct package *entry, const struct table *only_copies)
{
    const char *wanted = json_get_text(r->ranges, entry->name);
    if (!wanted || starts_afresh(r->draft) || table_get(only_copies, entry->name) != entry)
        return false;
    if (removes(r->draft, entry->name) || is_typed_otherwise(r->draft, entry))
        return true;
    return !semver_fits(entry->range, wanted);
}

/* Each name's entry in the lock; for a name with several, something that is no entry. */
static struct table
index_entries(struct arena *a, packagev entries)
{
    static char several;
    struct table by_name = { 0 };
    EACH (entry, entries) {
        if (table_get(&by_name, entry->name))
            table_put(a, &by_name, entry->name, &several);
        else
            table_put(a, &by_name, entry->name, entry);
    }
    return by_name;
}

static void
take_locked(struct reading *r, const struct table *entries)
{
    struct arena *a = r->job->arena;
    const struct words *words = &r->draft->words;
    bool installs_nothing = words_flag(words, "package-lock-only") || words_flag(words, "dry-run");
    EACH (entry, r->locked.packages) {
        if (entry->alias)
            strv_add_once(a, &r->workspace->aliases, entry->alias);
        if (installs_nothing || !must_be_installed(r->job, r->workspace, entry) || is_replaced(r, entry, entries))
            continue;
        if (entry->origin == ORIGIN_REGISTRY)
            PUSH(a, r->workspace->locked, *entry);
        else
            PUSH(a, r->draft->packages, *entry);
    }

    /* A bundled package arrives only inside one that is installed now. */
    EACH (package, r->locked.bundled)
        if (r->workspace->locked.n > 0 && must_be_installed(r->job, r->workspace, package))
            PUSH(a, r->workspace->bundled, *package);
}

static void
take_unlocked(struct reading *r, const struct table *entries)
{
    if (r->draft->action != ACTION_INSTALL || text_eq(r->draft->verb, "rebuild"))
        return;
    JSON_EACH (range, r->ranges)
        if (!table_get(entries, range->key))
            json_put(r->job->arena, r->workspace->expected, range->key, range);
}

bool
npm_workspace_read(struct job *job, struct step *draft, struct npm_workspace *workspace)
{
    struct arena *a = job->arena;
    *workspace = (struct npm_workspace){ .expected = json_object(a) };
    if (draft->action != ACTION_EXECUTE)
        workspace->roots = npm_config_roots(job);
    packagev installed = installed_now(a, workspace->roots);
    EACH (package, installed)
        table_put(a, &workspace->present, key_of(a, package), package);

    struct reading r = { .job = job, .draft = draft, .workspace = workspace, .ranges = json_object(a) };
    EACH (root, workspace->roots) {
        read_manifests(&r, *root);
        if (!read_lock(&r, *root))
            return false;
    }

    const struct table entries = index_entries(a, r.locked.packages);
    take_declared(&r, installed);
    take_locked(&r, &entries);
    take_unlocked(&r, &entries);
    return true;
}

installedv
npm_workspace_changes(const struct job *job, const struct npm_workspace *workspace)
{
    installedv changes = { 0 };
    packagev now = installed_now(job->arena, workspace->roots);
    EACH (package, now)
        if (package->origin == ORIGIN_REGISTRY && must_be_installed(job, workspace, package))
            PUSH(job->arena, changes, (struct installed){ package->name, package->range });
    return changes;
}
