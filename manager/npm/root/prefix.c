#include "manager/npm/root/prefix.h"

#include "lib/base/ini.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/trusted.h"
#include "runner/job/manager.h"
#include "runner/root/places.h"

#include <sys/stat.h>

static bool
read_settings(struct arena *a, const char *path, ini_entries *entries, struct error *error)
{
    const char *text;
    if (!trusted_read(a, path, RULES_MAX_FILE, &text, error))
        return false;
    *entries = ini_parse(a, text);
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

strv
npm_prefix_packages(struct arena *a, const char *prefix)
{
    const char *modules = place_under(a, prefix, NPM_MODULES);
    strv places = file_glob(a, text_path(a, modules, "[!@]*"));
    strv_extend(a, &places, file_glob(a, text_path(a, modules, "@*/*")));

    strv names = { 0 };
    EACH (place, places) {
        struct stat st;
        if (lstat(*place, &st) == 0 && S_ISDIR(st.st_mode))
            PUSH(a, names, place_within(*place, modules));
    }
    return names;
}
