/* Finds the staged files that Python would import unasked, or instead of another module. */
#include "lib/os/file.h"
#include "manager/pip/root/namespace.h"
#include "manager/pip/root/startup.h"

/* Python, Debian's sitecustomize or the standard library tries to import each of these, and goes on without it. */
static const char imported_if_present[] =
    "sitecustomize usercustomize apport_python_hook msvcrt nt winreg _winapi _wmi _scproxy org _manylinux";

/* A bare declaration hides nothing of a namespace package. It does hide a module, or another's real package. */
static bool
shares_namespace(struct search *s, struct pip_file *file, const char *form)
{
    if (!file_is_directory(form))
        return false;
    if (!pip_file_is_namespace(s->staged, file))
        return false;

    strv inits = search_forms(s, form, "__init__");
    EACH (init, inits)
        if (!text_ends(*init, ".py") || !pip_declares_namespace(file_text(s->arena, *init)))
            return false;
    return true;
}

static void
compare_with(struct search *s, struct pip_file *file, const char *directory, const char *name)
{
    strv forms = search_forms(s, directory, name);
    EACH (form, forms) {
        const char *evidence = search_evidence(s, *form);
        if (!evidence || text_eq(evidence, file->place))
            continue;
        if (shares_namespace(s, file, *form))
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

/* A bare namespace `org` runs nothing. inspect_under_root() sees to the part of it that Python tries. */
static bool
is_org_namespace(struct search *s, struct pip_file *file, const char *name)
{
    if (!text_eq(name, "org"))
        return false;
    return pip_file_is_namespace(s->staged, file);
}

static void
inspect_module(struct search *s, struct pip_file *file, const char *root)
{
    struct arena *a = s->arena;
    const char *directory = text_dirname(a, file->place);
    const char *name = search_module_name(a, text_basename(file->place));
    if (!name)
        return;
    if (text_eq(name, "__init__") && !text_eq(directory, root)) {
        name = text_basename(directory);
        directory = text_dirname(a, directory);
    }

    if (text_eq(directory, root) && !is_org_namespace(s, file, name))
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

static void
inspect_under_root(struct search *s, struct pip_file *file, const char *root)
{
    const char *site = s->staged->target->site;
    if (text_eq(root, file->place) || place_within(root, file->place))
        pip_file_report(file, "would be an archive on every Python's path");
    const char *inside = place_within(file->place, root);
    if (!inside)
        return;
    bool root_is_site = text_eq(root, site);
    if (!root_is_site && !place_within(root, site))
        return;

    /* The standard library tries Jython's org.python, and `org` may be a namespace. */
    if (text_among(inside, "org/python/* org/python.*"))
        pip_file_report(file, "would run whenever Python's library is used");

    struct distribution other;
    const char *first = text_slice(s->arena, inside, strcspn(inside, "/"));
    bool is_metadata = distribution_named(s->arena, first, &other);
    if (is_metadata && !root_is_site)
        pip_file_report(file, "would pose as the metadata of another distribution");

    inspect_module(s, file, root);
}

/* A script's own directory comes first on its path. */
static void
inspect_beside_scripts(struct search *s, struct pip_file *file)
{
    const char *name = search_module_name(s->arena, text_basename(file->place));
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
    struct search s = {
        .staged = staged, .installed = installed, .arena = a, .roots = strv_from(a, staged->target->path, 0)
    };
    pip_inspect_startup(&s); /* first, as it adds roots */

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
