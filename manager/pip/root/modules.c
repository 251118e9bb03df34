/* Finds the staged files that Python would run when it starts, or import in the place of another module. */
#include "lib/os/file.h"
#include "manager/pip/root/staged.h"

#define AT_START "would run whenever Python starts"

/* Python, Debian's sitecustomize or the standard library tries to import each of these, and goes on without it. */
static const char imported_if_present[] =
    "sitecustomize usercustomize apport_python_hook msvcrt nt winreg _winapi _wmi _scproxy org _manylinux";

struct search {
    struct pip_staged *staged;
    struct pip_installed *installed;
    struct arena *arena;
    strv roots;         /* every directory that modules are imported from */
    struct table forms; /* for each directory that has been listed, its modules' files by the module's name */
    struct table taken; /* the staged file that provides each module */
};

/* The name that a file is imported by, or NULL. */
static const char *
module_name(struct arena *a, const char *file)
{
    const char *ending = strchr(file, '.');
    if (!ending || !(text_among(ending, ".py .pyc") || text_ends(ending, ".so")))
        return NULL;
    return text_slice(a, file, (size_t)(ending - file));
}

/* The files and directories in DIRECTORY that NAME could be imported from. */
static strv
forms_of(struct search *s, const char *directory, const char *name)
{
    struct arena *a = s->arena;
    struct table *modules = table_get(&s->forms, directory);
    if (!modules) {
        strv entries = { 0 };
        struct error error;
        table_put(a, &s->forms, directory, modules = NEW(a, struct table));
        if (file_is_directory(directory) && !file_list(a, directory, &entries, &error))
            job_fault(s->staged->job, &error);
        EACH (entry, entries) {
            const char *module = text_or(module_name(a, *entry), *entry);
            if (!table_get(modules, module))
                table_put(a, modules, module, NEW(a, strv));
            PUSH(a, *(strv *)table_get(modules, module), text_path(a, directory, *entry));
        }
    }
    const strv *found = table_get(modules, name);
    return found ? *found : (strv){ 0 };
}

/* What makes FORM a module that stays: the file itself, a package's __init__, or a file of a namespace package. */
static const char *
evidence_of(struct search *s, const char *form)
{
    if (!file_is_directory(form))
        return module_name(s->arena, text_basename(form)) && !table_get(&s->installed->leaving, form) ? form : NULL;
    strv inside = forms_of(s, form, "__init__");
    if (!inside.n)
        inside = file_glob(s->arena, text_path(s->arena, form, "*"));
    EACH (each, inside) {
        struct stat st;
        bool plain = lstat(*each, &st) == 0 && !S_ISLNK(st.st_mode);
        const char *evidence = plain ? evidence_of(s, *each) : NULL;
        if (evidence && !strstr(evidence, "/__pycache__/"))
            return evidence;
    }
    return NULL;
}

/* A bare declaration hides nothing of a namespace package. It does hide a module, or another's real package. */
static bool
shares_namespace(struct search *s, struct pip_file *file, const char *form)
{
    if (!file_is_directory(form) || !pip_file_is_namespace(s->staged, file))
        return false;
    strv inits = forms_of(s, form, "__init__");
    EACH (init, inits)
        if (!text_ends(*init, ".py") || !pip_declares_namespace(file_text(s->arena, *init)))
            return false;
    return true;
}

static void
compare_with(struct search *s, struct pip_file *file, const char *directory, const char *name)
{
    strv forms = forms_of(s, directory, name);
    EACH (form, forms) {
        const char *evidence = evidence_of(s, *form);
        if (!evidence || text_eq(evidence, file->place) || shares_namespace(s, file, *form))
            continue;
        if (place_within(file->place, *form) && table_get(&s->installed->leaving, file->place))
            continue; /* it was this directory's __init__ before too */
        EACH (claim, file->claims)
            if (!pip_installed_is_same_project(s->installed, claim->package->origin.facts.name, evidence))
                findings_add(&claim->package->findings, file->place, text_format(s->arena, "would shadow %s", *form));
    }
}

/* Inside a real package, nothing of another root's is reachable; its own __init__ has answered for that. */
static bool
is_inside_package(struct search *s, const char *root, const char *directory)
{
    for (; place_within(directory, root); directory = text_dirname(s->arena, directory)) {
        struct pip_file *init = table_get(&s->staged->by_place, text_path(s->arena, directory, "__init__.py"));
        if (init && !pip_file_is_namespace(s->staged, init))
            return true;
    }
    return false;
}

static void
compare_with_staged(struct search *s, struct pip_file *file, const char *module)
{
    struct pip_file *other = table_get(&s->taken, module);
    if (!other) {
        table_put(s->arena, &s->taken, module, file);
    } else if (other->claims.v[0].package != file->claims.v[0].package) {
        pip_file_report(file, text_format(s->arena, "is the same module as another package's %s", other->place));
        pip_file_report(other, text_format(s->arena, "is the same module as another package's %s", file->place));
    }
}

static void
inspect_top_level(struct search *s, struct pip_file *file, const char *name)
{
    if (text_among(name, imported_if_present))
        pip_file_report(file, AT_START ", or its library is used");
    else if (strv_has(s->staged->target->builtins, name))
        pip_file_report(file, "has the name of a module that is built into Python");
}

static void
inspect_module(struct search *s, struct pip_file *file, const char *root)
{
    struct arena *a = s->arena;
    const char *directory = text_dirname(a, file->place), *name = module_name(a, text_basename(file->place));
    if (text_eq(name, "__init__") && !text_eq(directory, root)) {
        name = text_basename(directory);
        directory = text_dirname(a, directory);
    }
    if (!name)
        return;
    if (text_eq(directory, root) && !(text_eq(name, "org") && pip_file_is_namespace(s->staged, file)))
        inspect_top_level(s, file, name);
    if (text_eq(root, s->staged->target->site)) {
        compare_with_staged(s, file, text_path(a, directory, name));
        compare_with(s, file, directory, name);
    }
    if (is_inside_package(s, root, directory))
        return;
    EACH (other, s->roots)
        if (!text_eq(*other, root))
            compare_with(s, file, text_format(a, "%s%s", *other, directory + strlen(root)), name);
}

/* Python splits a .pth file at more than line feeds, and skips a BOM. */
static bool
is_plain_path_line(const char *line)
{
    if (text_among(line, "import* /*") || strstr(line, ".."))
        return false;
    return text_only(line, TEXT_ALNUM "_-+./");
}

/* The lines that count. Anything but printable ASCII makes even a comment count. */
static strv
path_lines(struct arena *a, const char *text)
{
    strv all = text_split(a, text, "\r\n"), lines = { 0 };
    EACH (line, all) {
        bool printable = true;
        for (const char *c = *line; *c; c++)
            printable &= (*c >= ' ' && *c <= '~') || *c == '\t';
        if (!printable || (**line != '#' && *text_trim(a, *line)))
            PUSH(a, lines, *line);
    }
    return lines;
}

/* Python imports from a ZIP archive on its path, and from a directory inside one. */
static bool
leads_through_file(struct search *s, const char *directory)
{
    for (; place_within(directory, s->staged->target->site); directory = text_dirname(s->arena, directory))
        if (file_exists(directory) && !file_is_directory(directory))
            return true;
    return false;
}

/* A directory that a .pth file adds is one more root. What is in it already has never been looked at as one. */
static void
inspect_path_file(struct search *s, struct pip_file *file)
{
    struct arena *a = s->arena;
    const char *site = s->staged->target->site;
    strv lines = path_lines(a, pip_file_text(s->staged, file));
    EACH (line, lines) {
        const char *directory = place_normal(a, site, *line);
        if (text_starts(*line, "import") || strstr(*line, "import "))
            pip_file_report(file, AT_START);
        else if (!is_plain_path_line(*line))
            pip_file_report(file, "would add a directory outside the package to every Python's path");
        else if (!strv_has(s->roots, directory) && leads_through_file(s, directory))
            pip_file_report(file, "would add an archive to every Python's path");
        else if (!strv_has(s->roots, directory) && file_is_directory(directory) && evidence_of(s, directory))
            pip_file_report(file, "would add another package's directory to every Python's path");
        else
            strv_add_once(a, &s->roots, directory);
    }
}

/* The top-level namespace that a line of setuptools' NAME-nspkg.pth declares, or NULL if it is no such line. */
static const char *
declared_namespace(struct arena *a, const char *line)
{
    static const char before_name[] = "os.path.join(sys._getframe(1).f_locals['sitedir'], *('";
    const char *name = text_after(strstr(line, before_name), before_name);
    if (!name || !text_starts(line, "import sys, types, os;"))
        return NULL;
    return text_slice(a, name, strspn(name, TEXT_ALNUM "_"));
}

/* Python takes a module, or a package with an __init__, before any namespace package of that name. */
static bool
is_regular_module(struct search *s, const char *name)
{
    EACH (root, s->roots) {
        strv forms = forms_of(s, *root, name);
        EACH (form, forms)
            if (!file_is_directory(*form) || forms_of(s, *form, "__init__").n)
                return true;
    }
    return false;
}

/*
 * An older setuptools gives a namespace package a .pth file of code, for Python 2. Python 3 finds the package without
 * it (PEP 420), so root need not install the file, nor trust it.
 */
static bool
is_needless_declaration(struct search *s, struct pip_file *file)
{
    if (!text_ends(file->place, "-nspkg.pth"))
        return false;
    strv lines = path_lines(s->arena, pip_file_text(s->staged, file));
    EACH (line, lines) {
        const char *name = declared_namespace(s->arena, *line);
        if (!name || is_regular_module(s, name))
            return false;
    }
    return true;
}

static void
add_present_roots(struct search *s)
{
    struct arena *a = s->arena;
    const char *site = s->staged->target->site;
    strv names = { 0 };
    struct error error;
    if (!file_list(a, site, &names, &error))
        job_fault(s->staged->job, &error);
    EACH (name, names) {
        const char *file = text_path(a, site, *name);
        if (!text_ends(file, ".pth") || table_get(&s->installed->leaving, file))
            continue;
        strv lines = path_lines(a, file_text(a, file));
        EACH (line, lines)
            if (!text_among(*line, "import*"))
                strv_add_once(a, &s->roots, place_normal(a, site, *line));
    }
}

static void
inspect_under_root(struct search *s, struct pip_file *file, const char *root)
{
    const char *site = s->staged->target->site;
    if (text_eq(root, file->place) || place_within(root, file->place))
        pip_file_report(file, "would be an archive on every Python's path");
    const char *inside = place_within(file->place, root);
    if (!inside || !(text_eq(root, site) || place_within(root, site)))
        return;

    /* The standard library tries Jython's org.python, and `org` may be a namespace. */
    if (text_among(inside, "org/python/* org/python.*"))
        pip_file_report(file, "would run whenever Python's library is used");
    struct distribution other;
    const char *first = text_slice(s->arena, inside, strcspn(inside, "/"));
    if (!text_eq(root, site) && distribution_named(s->arena, first, &other))
        pip_file_report(file, "would pose as the metadata of another distribution");
    inspect_module(s, file, root);
}

/* A script's own directory comes first on its path. */
static void
inspect_beside_scripts(struct search *s, struct pip_file *file)
{
    const char *name = module_name(s->arena, text_basename(file->place));
    if (!name)
        return;
    inspect_top_level(s, file, name);
    EACH (root, s->roots)
        compare_with(s, file, *root, name);
}

void
pip_inspect_modules(struct pip_staged *staged, struct pip_installed *installed)
{
    struct arena *a = staged->job->arena;
    const char *site = staged->target->site;
    struct search s = { staged, installed, a, strv_from(a, staged->target->path, 0) };
    add_present_roots(&s);
    EACH (each, staged->files) {
        const char *name = place_within((*each)->place, site);
        if (!name || strchr(name, '/'))
            continue;
        if (is_needless_declaration(&s, *each))
            (*each)->left_out = true;
        else if (text_ends(name, ".pth"))
            inspect_path_file(&s, *each);
        else if (text_ends(name, ".start"))
            pip_file_report(*each, AT_START);
    }

    EACH (each, staged->files) {
        struct pip_file *file = *each;
        if (file->source || file->left_out)
            continue;
        if (text_eq(text_dirname(a, file->place), staged->target->bin))
            inspect_beside_scripts(&s, file);
        if (!place_within(file->place, site))
            continue;
        EACH (root, s.roots)
            inspect_under_root(&s, file, *root);
    }
}
