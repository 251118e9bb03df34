#include "manager/pip/root/startup.h"

#include "lib/os/file.h"

/* Python splits a .pth file at more than line feeds, and skips a BOM. */
static bool
is_plain_path_line(const char *line)
{
    if (text_among(line, "import* /*") || strstr(line, ".."))
        return false;
    return text_only(line, TEXT_ALNUM "_-+./");
}

static bool
is_printable_ascii(const char *line)
{
    for (const char *c = line; *c; c++) {
        if (*c == '\t')
            continue;
        if (*c < ' ' || *c > '~')
            return false;
    }
    return true;
}

/* The lines that count. Anything but printable ASCII makes even a comment count. */
static strv
path_lines(struct arena *a, const char *text)
{
    strv all = text_split(a, text, "\r\n");
    strv lines = { 0 };
    EACH (line, all) {
        bool says_nothing = text_starts(*line, "#") || text_eq(text_trim(a, *line), "");
        if (!says_nothing || !is_printable_ascii(*line))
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

/* Why a line of a .pth file, which names DIRECTORY, is unsafe; or NULL. */
static const char *
fault_of_line(struct search *s, const char *line, const char *directory)
{
    if (text_starts(line, "import") || strstr(line, "import "))
        return AT_START;
    if (!is_plain_path_line(line))
        return "would add a directory outside the package to every Python's path";
    if (strv_has(s->roots, directory))
        return NULL;

    /* What is in it already has never been looked at as being in a root. */
    if (leads_through_file(s, directory))
        return "would add an archive to every Python's path";
    if (file_is_directory(directory) && search_evidence(s, directory))
        return "would add another package's directory to every Python's path";
    return NULL;
}

/* A directory that a .pth file adds is one more root. */
static void
inspect_path_file(struct search *s, struct pip_file *file)
{
    struct arena *a = s->arena;
    strv lines = path_lines(a, pip_file_text(s->staged, file));
    EACH (line, lines) {
        const char *directory = place_normal(a, s->staged->target->site, *line);
        const char *fault = fault_of_line(s, *line, directory);
        if (fault)
            pip_file_report(file, fault);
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
        strv forms = search_forms(s, *root, name);
        EACH (form, forms)
            if (!file_is_directory(*form) || search_forms(s, *form, "__init__").n)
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
            if (!text_starts(*line, "import"))
                strv_add_once(a, &s->roots, place_normal(a, site, *line));
    }
}

void
pip_inspect_startup(struct search *s)
{
    add_present_roots(s);

    EACH (each, s->staged->files) {
        struct pip_file *file = *each;
        const char *name = place_within(file->place, s->staged->target->site);
        if (!name || strchr(name, '/'))
            continue;

        if (is_needless_declaration(s, file))
            file->left_out = true;
        else if (text_ends(name, ".pth"))
            inspect_path_file(s, file);
        else if (text_ends(name, ".start"))
            pip_file_report(file, AT_START);
    }
}
