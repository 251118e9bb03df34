#include "manager/npm/root/prefix.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/trusted.h"
#include "manager/npm/grammar/npmrc.h"
#include "runner/job/manager.h"
#include "runner/root/places.h"

#include <sys/stat.h>

static bool
read_settings(struct arena *a, const char *path, ini_entries *entries, struct error *error)
{
    const char *text;
    if (!trusted_read(a, path, RULES_MAX_FILE, &text, error))
        return false;
    *entries = npmrc_parse(a, text);
    return true;
}

/* PROGRAM is node and npm's script, or the script alone. */
static const char *
find_node(struct job *job, strv program)
{
    if (program.n > 1)
        return program.v[0];
    return program_find_system(job->arena, "node", job->policy);
}

bool
npm_prefix_find(struct job *job, struct npm_prefix *prefix, struct error *error)
{
    struct arena *a = job->arena;
    strv program = manager_argv(job);
    const char *node = text_or(file_real(a, find_node(job, program)), "/");
    const char *path = text_dirname(a, text_dirname(a, node));

    const char *script = program.v[program.n - 1];
    const char *npm_directory = text_dirname(a, text_dirname(a, script));
    ini_entries builtin;
    if (!read_settings(a, text_path(a, npm_directory, "npmrc"), &builtin, error))
        return false;
    path = text_or(ini_get(builtin, "", "prefix"), path);
    prefix->global_config = text_or(ini_get(builtin, "", "globalconfig"), text_path(a, path, "etc/npmrc"));

    ini_entries global;
    if (!read_settings(a, prefix->global_config, &global, error))
        return false;
    path = text_or(ini_get(global, "", "prefix"), path);

    prefix->path = trusted_path(a, path, error);
    return prefix->path != NULL;
}

static bool
is_real_directory(const char *path)
{
    struct stat st;
    return lstat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

static strv
directories_in(struct arena *a, const char *parent)
{
    strv names = { 0 };
    strv directories = { 0 };
    struct error ignored; /* nothing there counts as installed */
    if (!file_list(a, parent, &names, &ignored))
        return directories;
    EACH (name, names)
        if (!text_starts(*name, ".") && is_real_directory(text_path(a, parent, *name)))
            PUSH(a, directories, *name);
    return directories;
}

strv
npm_modules_in(struct arena *a, const char *modules)
{
    strv names = { 0 };
    strv directories = directories_in(a, modules);
    EACH (directory, directories) {
        if (!text_starts(*directory, "@")) {
            PUSH(a, names, *directory);
            continue;
        }
        strv scoped = directories_in(a, text_path(a, modules, *directory));
        EACH (name, scoped)
            PUSH(a, names, text_path(a, *directory, *name));
    }
    return names;
}

strv
npm_prefix_packages(struct arena *a, const char *prefix)
{
    return npm_modules_in(a, place_under(a, prefix, NPM_MODULES));
}
