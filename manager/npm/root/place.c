/* Finds a staged npm package's unsafe files, and plans its way into the global prefix. */
#include "lib/os/file.h"
#include "manager/npm/root/staged.h"

#include <limits.h>
#include <unistd.h>

static const char *
place_of_package(struct arena *a, const char *prefix, const char *required_as)
{
    return place_under(a, prefix, text_path(a, NPM_MODULES, required_as));
}

/* Where the link at PATH leads, by its text alone; or NULL. */
static const char *
link_target(struct arena *a, const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof(target));
    return len > 0 ? place_normal(a, text_dirname(a, path), text_slice(a, target, (size_t)len)) : NULL;
}

void
npm_remove(struct arena *a, const char *prefix, const char *required_as, struct commit *commit)
{
    const char *place = place_of_package(a, prefix, required_as);
    struct stat st;
    if (lstat(place, &st) == 0)
        PUSH(a, commit->old_trees, place);
    strv links = file_glob(a, place_under(a, prefix, "bin/*"));
    strv_extend(a, &links, file_glob(a, place_under(a, prefix, "share/man/man*/*")));
    EACH (link, links)
        if (place_within(link_target(a, *link), place))
            PUSH(a, commit->old_files, *link);
}

/*
 * After a name, ".." could climb out through another link. With none there, and every link of the package staying
 * inside it, the text says where a link leads.
 */
static const char *
staged_target(struct arena *a, const char *place, const char *target)
{
    const char *rest = target;
    while (text_starts(rest, "../"))
        rest += strlen("../");
    if (!text_eq(rest, "..") && strv_has(text_split(a, rest, "/"), ".."))
        return NULL;
    return place_normal(a, text_dirname(a, place), target);
}

static bool
stays_inside(struct npm_staged *s, const struct npm_package *top, const char *place, const struct staged *link)
{
    struct arena *a = s->job->arena;
    const char *target = staged_target(a, place, link->target),
               *home = place_of_package(a, s->prefix, top->required_as);
    return text_eq(target, home) || place_within(target, home);
}

static struct npm_package *
package_behind(struct npm_staged *s, const char *place, const struct staged *link)
{
    EACH (package, s->packages)
        if (!(*package)->parent && stays_inside(s, *package, place, link))
            return *package;
    return NULL;
}

/* As Debian's node-typescript is, or a package under another prefix. */
static bool
is_same_project(struct arena *a, const struct npm_package *package, const char *program)
{
    const char *real = text_or(file_real(a, program), "");
    return package->genuine && (strstr(real, text_format(a, "/node_modules/%s/", package->required_as)) ||
                                strstr(real, text_format(a, "/nodejs/%s/", package->required_as)));
}

static void
inspect_link(struct npm_staged *s, struct npm_package *package, const char *place, const struct commit *commit)
{
    struct job *job = s->job;
    struct arena *a = job->arena;
    struct stat st;
    job_add(job, place_guard_gate(job, &package->facts, place));
    if (lstat(place, &st) == 0 && !strv_has(commit->old_files, place))
        findings_add(&package->findings, place, "would replace a file that is not its own");
    if (!text_eq(text_dirname(a, place), text_dirname(a, place_under(a, s->prefix, "bin/program"))))
        return;
    if (place_names_manager(text_basename(place)))
        findings_add(&package->findings, place, "would stand in for a package manager or an interpreter");
    if (place_is_read_by_interpreter(text_basename(place)))
        findings_add(&package->findings, place, "would be read by the programs beside it");
    strv hidden = place_shadowed_programs(job, place);
    EACH (other, hidden)
        if (!is_same_project(a, package, *other))
            findings_add(&package->findings, place, text_format(a, "would shadow %s", *other));
}

/* Outside the packages, npm makes nothing but links to their programs and manual pages. */
static bool
place_outer_file(struct npm_staged *s, const struct staged *entry, struct commit *commit)
{
    struct arena *a = s->job->arena;
    const char *place = place_under(a, s->prefix, entry->path), *directory = text_dirname(a, entry->path);
    if (S_ISDIR(entry->st.st_mode) || text_eq(entry->path, NPM_MODULES "/.package-lock.json"))
        return true;
    bool usual = text_eq(directory, "bin") || text_eq(text_dirname(a, directory), "share/man");
    struct npm_package *package = usual && entry->target ? package_behind(s, place, entry) : NULL;
    if (!package)
        return job_add(s->job, place_never(s->job, NULL, place, "belongs to no package that the gate has served"));
    struct stat target;
    if (stat(text_path(a, s->tree.root, entry->path), &target) == 0 && S_ISDIR(target.st_mode))
        return job_add(s->job, place_never(s->job, &package->facts, place, "is a link to a directory"));
    inspect_link(s, package, place, commit);
    PUSH(a, commit->placements, (struct placement){ place, entry });
    return true;
}

static bool
place_inner_file(struct npm_staged *s, const struct npm_package *owner, const struct staged *entry, const char *modules,
                 struct commit *commit)
{
    struct arena *a = s->job->arena;
    const char *place = text_path(a, modules, place_within(entry->path, NPM_MODULES));
    if (owner->dropped)
        return true;
    if (entry->target && !stays_inside(s, owner->top, place, entry)) {
        /* node-gyp leaves a link to Python, which only its build has needed. */
        if (strstr(entry->path, "/node_gyp_bins/"))
            return true;
        return job_add(s->job,
                       place_never(s->job, &owner->top->facts, place, "is a link that leads out of the package"));
    }
    PUSH(a, commit->placements, (struct placement){ place, entry });
    return true;
}

/* Under an alias, or from a file, a package can ask for the directory of any other. */
static void
inspect_folder(struct npm_staged *s, struct npm_package *package)
{
    struct arena *a = s->job->arena;
    const char *place = place_of_package(a, s->prefix, package->required_as);
    const char *present = json_get_text(file_json(a, text_path(a, place, "package.json")), "name");
    if (package->genuine || !file_exists(place))
        return;
    bool own = text_eq(present, package->facts.name) && !text_eq(package->required_as, "npm");
    if (!own)
        findings_add(&package->findings, place, "would replace another package");
}

bool
npm_place(struct npm_staged *s, struct commit *commit)
{
    struct job *job = s->job;
    struct arena *a = job->arena;
    const char *modules = place_under(a, s->prefix, NPM_MODULES);
    commit->tree = &s->tree;
    EACH (package, s->packages) {
        if ((*package)->parent)
            continue;
        inspect_folder(s, *package);
        npm_remove(a, s->prefix, (*package)->required_as, commit);
    }
    EACH (entry, s->tree.entries) {
        const struct npm_package *owner = npm_staged_owner(s, (*entry)->path);
        if (owner ? !place_inner_file(s, owner, *entry, modules, commit) : !place_outer_file(s, *entry, commit))
            return false;
    }
    if (job->stops.n)
        return false;
    EACH (package, s->packages)
        job_add(job, findings_verdict(job, &(*package)->facts, &(*package)->findings));
    return !job->stops.n;
}
