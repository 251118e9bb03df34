#include "manager/pip/root/installed.h"

#include "lib/base/digest.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "manager/pip/root/record.h"
#include "registry/pypi/names.h"
#include "runner/root/places.h"

bool
distribution_named(struct arena *a, const char *info, struct distribution *d)
{
    const char *base = text_basename(info), *ending = strrchr(base, '.');
    if (!ending || !text_among(text_lower(a, ending), ".dist-info .egg-info .egg-link .egg"))
        return false;

    /* NAME-VERSION, perhaps with more after another dash. An old name may have dashes of its own. */
    const char *stem = text_slice(a, base, (size_t)(ending - base)), *dash = strchr(stem, '-');
    while (dash && !strspn(dash + 1, TEXT_DIGITS))
        dash = strchr(dash + 1, '-');
    const char *name = dash ? text_slice(a, stem, (size_t)(dash - stem)) : stem;
    *d = (struct distribution){ .name = pypi_ecosystem.name_normal(a, name), .version = "", .info = info };
    if (dash)
        d->version = text_slice(a, dash + 1, strcspn(dash + 1, "-"));
    return true;
}

bool
distribution_is_named(struct arena *a, const char *info, const char *name)
{
    struct distribution d;
    return distribution_named(a, info, &d) && text_eq(d.name, name);
}

distributionv
distributions_in(struct arena *a, const char *site)
{
    distributionv all = { 0 };
    strv infos = file_glob(a, text_path(a, site, "*-info"));
    EACH (info, infos) {
        struct distribution d;
        if (distribution_named(a, *info, &d))
            PUSH(a, all, d);
    }
    return all;
}

struct listing {
    const char *text; /* NULL if the distribution has no list */
    strv paths;
};

static struct listing
listing_of(struct arena *a, const struct distribution *d)
{
    struct listing listing = { .text = file_text(a, text_path(a, d->info, "RECORD")) };
    record_rows rows = pip_record_parse(a, listing.text);
    EACH (row, rows)
        PUSH(a, listing.paths, place_normal(a, text_dirname(a, d->info), row->path));
    if (listing.text)
        return listing;

    listing.text = file_text(a, text_path(a, d->info, "installed-files.txt"));
    strv lines = text_split(a, listing.text, "\n");
    EACH (line, lines)
        PUSH(a, listing.paths, place_normal(a, d->info, *line));
    return listing;
}

static void
add_files_under(struct arena *a, const char *path, strv *paths)
{
    struct stat st;
    if (lstat(path, &st) < 0)
        return;
    if (!S_ISDIR(st.st_mode)) {
        PUSH(a, *paths, path);
        return;
    }
    strv names = { 0 };
    struct error ignored; /* what cannot be listed stays */
    (void)!file_list(a, path, &names, &ignored);
    EACH (name, names)
        add_files_under(a, text_path(a, path, *name), paths);
}

static void
add_entry_points(struct arena *a, const char *text, const char *bin, strv *paths)
{
    strv lines = text_split(a, text, "\r\n");
    bool programs = false;
    EACH (line, lines) {
        const char *name = text_trim(a, text_slice(a, *line, strcspn(*line, "=")));
        if (*name == '[')
            programs = text_eq(name, "[console_scripts]") || text_eq(name, "[gui_scripts]");
        else if (programs && text_only(name, TEXT_ALNUM "-_.") && *name != '.')
            PUSH(a, *paths, text_path(a, bin, name));
    }
}

/* An .egg-info may have no list of files, as conda's setuptools has none. pip then goes by its modules and programs. */
static struct listing
listing_by_modules(struct arena *a, const struct pip_target *target, const struct distribution *d)
{
    struct listing listing = { 0 };
    if (!text_ends(d->info, ".egg-info"))
        return listing;
    listing.text = file_text(a, text_path(a, d->info, "top_level.txt"));
    strv modules = text_split(a, listing.text, "\r\n");
    strv namespaces = text_split(a, file_text(a, text_path(a, d->info, "namespace_packages.txt")), "\r\n");
    EACH (module, modules) {
        if (!text_only(*module, TEXT_ALNUM "_") || strv_has(namespaces, *module))
            continue;
        add_files_under(a, text_path(a, target->site, *module), &listing.paths);
        add_files_under(a, text_format(a, "%s/%s.py", target->site, *module), &listing.paths);
    }
    add_entry_points(a, file_text(a, text_path(a, d->info, "entry_points.txt")), target->bin, &listing.paths);
    return listing;
}

const char *
pip_installed_owner(struct pip_installed *installed, const char *path)
{
    struct arena *a = installed->job->arena;
    if (!installed->owners.n) {
        table_put(a, &installed->owners, "", NULL);
        EACH (d, installed->present) {
            strv paths = strv_has(installed->removed_names, d->name) ? (strv){ 0 } : listing_of(a, d).paths;
            EACH (each, paths)
                table_put(a, &installed->owners, *each, (void *)d->name);
        }
    }
    return table_get(&installed->owners, path);
}

const char *
pip_installed_mark(struct arena *a, const char *info, const char *record)
{
    const char *state = text_or(file_real(a, layout()->state), layout()->state);
    const char *lines = strv_join(a, text_split(a, record, "\r\n"), "\n");
    return text_format(a, "%s/placed/%s", state, digest_text(a, text_format(a, "%s\n%s", info, lines)));
}

static bool
is_declaration_line(const char *line)
{
    static const char forms[] =
        "__path__=__import__('pkgutil').extend_path(__path__,__name__) importpkgutil frompkgutilimportextend_path "
        "__path__=pkgutil.extend_path(__path__,__name__) __path__=extend_path(__path__,__name__) importpkg_resources "
        "__import__('pkg_resources').declare_namespace(__name__) pkg_resources.declare_namespace(__name__) try: "
        "exceptImportError: pass";
    SCRATCH(scratch);
    struct arena *a = &scratch;
    /* Under another encoding, a comment could hide a line. */
    if (strstr(line, "coding") && !text_ends(text_trim(a, text_replace(a, line, "-*-", "")), "coding: utf-8"))
        return false;
    if (strstr(line, "coding") && strstr(strstr(line, "coding") + 1, "coding"))
        return false;
    const char *code = text_slice(a, line, strcspn(line, "#"));
    code = text_replace(a, text_replace(a, code, " ", ""), "\"", "'");
    return !*code || text_among(code, forms);
}

bool
pip_declares_namespace(const char *text)
{
    SCRATCH(scratch);
    strv lines = text_split(&scratch, text, "\r\n");
    bool declares = false;
    EACH (line, lines) {
        if (!is_declaration_line(*line))
            return false;
        const char *code = text_slice(&scratch, *line, strcspn(*line, "#"));
        if (strstr(code, "__name__"))
            declares = true;
    }
    return declares;
}

/* The commit would refuse any other, and one bad row must not keep a package from being removed. */
static bool
is_plain_directory(struct arena *a, struct table *known, const char *directory)
{
    if (!table_get(known, directory)) {
        struct error ignored;
        table_put(a, known, directory, text_eq(trusted_path(a, directory, &ignored), directory) ? "yes" : "no");
    }
    return text_eq(table_get(known, directory), "yes");
}

struct removal {
    struct pip_installed *installed;
    struct commit *commit;
    struct table plain;
    strv directories; /* that lose a file */
};

static void
remove_file(struct removal *r, const char *path)
{
    struct arena *a = r->commit->arena;
    if (table_get(&r->installed->leaving, path))
        return;
    table_put(a, &r->installed->leaving, path, r);
    PUSH(a, r->commit->old_files, path);
    const char *directory = text_dirname(a, path);
    if (!r->directories.n || !text_eq(r->directories.v[r->directories.n - 1], directory))
        PUSH(a, r->directories, directory);
}

/* Python writes bytecode of its own accord, which no list has. */
static void
remove_bytecode(struct removal *r, const char *source, struct table *caches)
{
    struct arena *a = r->commit->arena;
    const char *cache = text_path(a, text_dirname(a, source), "__pycache__"), *name = text_basename(source);
    strv *names = table_get(caches, cache);
    if (!names) {
        struct error ignored;
        table_put(a, caches, cache, names = NEW(a, strv));
        if (is_plain_directory(a, &r->plain, cache))
            (void)!file_list(a, cache, names, &ignored);
    }
    size_t stem = strlen(name) - strlen("py");
    EACH (each, *names)
        if (strncmp(*each, name, stem) == 0 && text_ends(*each, ".pyc"))
            remove_file(r, text_path(a, cache, *each));
}

static bool
may_remove(struct removal *r, const char *path, bool written_by_root)
{
    struct arena *a = r->commit->arena;
    const struct pip_target *target = r->installed->target;
    if (!written_by_root && !pip_target_allows(target, path))
        return false;
    if (!place_within(path, target->site) && place_is_gates(path))
        return false;
    if (!is_plain_directory(a, &r->plain, text_dirname(a, path)))
        return false;
    if (!pip_installed_owner(r->installed, path) || strstr(path, "/__pycache__/"))
        return true;
    if (text_ends(path, "/__init__.py") && pip_declares_namespace(file_text(a, path)))
        return true;
    strv_add_once(a, &r->installed->sharers, pip_installed_owner(r->installed, path));
    return false;
}

static bool
remove_distribution(struct removal *r, const struct distribution *d)
{
    struct job *job = r->installed->job;
    struct arena *a = job->arena;
    struct listing listing = listing_of(a, d);
    if (!listing.text)
        listing = listing_by_modules(a, r->installed->target, d);
    if (!listing.text && !order_flag(job->order, "ignore-installed"))
        return job_add(job, verdict_stop(a, REASON_PROTECTED,
                                         "Remove it with what installed it, or install with --ignore-installed.",
                                         "pip package \"%s\" %s cannot be removed, as %s has no list of its files.",
                                         d->name, d->version, d->info));

    const char *mark = pip_installed_mark(a, d->info, listing.text);
    bool written_by_root = file_exists(mark);
    struct table caches = { 0 };
    EACH (path, listing.paths) {
        if (place_within(*path, d->info) || !may_remove(r, *path, written_by_root))
            continue;
        remove_file(r, *path);
        if (text_ends(*path, ".py"))
            remove_bytecode(r, *path, &caches);
    }
    if (written_by_root)
        PUSH(a, r->commit->old_files, mark);
    PUSH(a, r->commit->old_trees, d->info);
    table_put(a, &r->installed->leaving, d->info, r);
    return true;
}

static bool
is_shared_directory(const struct pip_target *target, const char *directory)
{
    return !place_within(directory, target->prefix) || text_eq(directory, target->bin) ||
           text_eq(directory, target->site) || place_within(target->site, directory);
}

/* As pip does it: a directory that held a file goes if it is empty, with those between two such. */
static void
remove_directories(struct removal *r)
{
    struct arena *a = r->commit->arena;
    const struct pip_target *target = r->installed->target;
    struct table holders = { 0 }, added = { 0 };
    EACH (directory, r->directories)
        table_put(a, &holders, *directory, r);
    EACH (directory, r->directories) {
        strv chain = { 0 };
        size_t covered = 0;
        for (const char *up = *directory; !is_shared_directory(target, up); up = text_dirname(a, up)) {
            PUSH(a, chain, up);
            if (table_get(&holders, up))
                covered = chain.n;
        }
        for (size_t i = 0; i < covered; i++) {
            if (!table_get(&added, chain.v[i]))
                PUSH(a, r->commit->old_directories, chain.v[i]);
            table_put(a, &added, chain.v[i], r);
        }
    }
}

bool
pip_installed_remove(struct pip_installed *installed, strv names, struct commit *commit)
{
    struct removal r = { .installed = installed, .commit = commit };
    installed->present = distributions_in(commit->arena, installed->target->site);
    installed->removed_names = names;
    EACH (d, installed->present)
        if (strv_has(names, d->name) && !remove_distribution(&r, d))
            return false;
    remove_directories(&r);
    return true;
}

/* Debian takes RECORD out of its packages. dpkg's list of the package that has INFO says the same. */
static strv
files_from_dpkg(struct arena *a, const char *info)
{
    const char *line = text_format(a, "\n%s\n", info);
    strv lists = file_glob(a, "/var/lib/dpkg/info/python3-*.list");
    strv_extend(a, &lists, file_glob(a, "/var/lib/dpkg/info/*.list"));
    EACH (list, lists) {
        SCRATCH(scratch);
        const char *text = file_text(&scratch, *list);
        if (text && strstr(text, line))
            return text_lines(a, text);
    }
    return (strv){ 0 };
}

static strv
other_sites(struct pip_installed *installed)
{
    struct arena *a = installed->job->arena;
    strv sites = pip_target_sites(a, installed->target);
    strv programs = text_split(a, program_system_path(a, installed->job->policy), ":");
    EACH (directory, programs) {
        strv found = file_glob(a, text_path(a, text_dirname(a, *directory), "lib/python3*/*-packages"));
        EACH (site, found)
            strv_add_once(a, &sites, text_or(file_real(a, *site), *site));
    }
    return sites;
}

static struct table *
files_elsewhere(struct pip_installed *installed, const char *name)
{
    struct arena *a = installed->job->arena;
    struct table *files = NEW(a, struct table);
    strv sites = other_sites(installed);
    EACH (site, sites) {
        distributionv all = text_eq(*site, installed->target->site) ? (distributionv){ 0 } : distributions_in(a, *site);
        EACH (d, all) {
            if (!text_eq(d->name, name))
                continue;
            strv paths = listing_of(a, d).paths;
            if (text_starts(d->info, "/usr/lib/"))
                strv_extend(a, &paths, files_from_dpkg(a, d->info));
            EACH (path, paths)
                table_put(a, files, *path, files);
        }
    }
    return files;
}

bool
pip_installed_is_same_project(struct pip_installed *installed, const char *name, const char *path)
{
    struct table *files = table_get(&installed->elsewhere, name);
    if (!files) {
        files = files_elsewhere(installed, name);
        table_put(installed->job->arena, &installed->elsewhere, name, files);
    }
    return table_get(files, path) != NULL;
}
