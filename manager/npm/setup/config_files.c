#include "manager/npm/setup/config_files.h"

#include "cli/setup/kit/inquiry.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/state/layout.h"
#include "manager/npm/grammar/npmrc.h"

/* ROOT is the directory of npm's own package. */
static const char *
built_in_registry(struct arena *a, const char *root)
{
    const char *newer = text_path(a, root, "node_modules/@npmcli/config/lib/definitions/definitions.js");
    const char *registry = inquiry_url_in_source(a, newer, "new Definition('registry', {", "default: ");
    if (registry)
        return registry;

    const char *older = text_path(a, root, "lib/utils/config/definitions.js");
    return inquiry_url_in_source(a, older, "\ndefine('registry', {", "default: ");
}

static bool
moves_files(struct arena *a, strv env)
{
    EACH (entry, env) {
        const char *name = text_lower(a, env_name(a, *entry));
        if (text_among(name, "prefix destdir npm_config_prefix npm_config_userconfig npm_config_globalconfig"))
            return true;
    }
    return !text_starts(env_get(env, "HOME"), "/");
}

/* npm's prefix is the directory above node's, unless node is a version manager's script or link. */
static const char *
node_prefix(struct arena *a, strv env)
{
    const char *path = text_format(a, "%s:%s", text_or(env_get(env, "PATH"), ""), SYSTEM_PATH);
    const char *node = file_real(a, program_find(a, "node", path));
    if (!text_ends(node, "/bin/node"))
        return NULL;

    const char *prefix = text_dirname(a, text_dirname(a, node));
    if (!file_is_directory(text_path(a, prefix, "lib/node_modules/npm")))
        return NULL;
    return prefix;
}

/* Only npm knows what it would make of ${NAME}. */
static bool
has_variable(const char *value)
{
    return value && strchr(value, '$');
}

static bool
built_in_file_is_plain(ini_entries entries)
{
    EACH (entry, entries)
        if (text_among(entry->key, "userconfig registry") || has_variable(entry->value))
            return false;
    return true;
}

static bool
user_file_is_plain(ini_entries entries)
{
    EACH (entry, entries) {
        if (text_among(entry->key, "prefix userconfig globalconfig"))
            return false;
        if (text_eq(entry->key, "registry") && has_variable(entry->value))
            return false;
    }
    return true;
}

static const char *
global_file(struct arena *a, ini_entries built_in, strv env)
{
    const char *named = ini_get(built_in, "", "globalconfig");
    if (named)
        return named;

    const char *prefix = text_or(ini_get(built_in, "", "prefix"), node_prefix(a, env));
    if (!prefix)
        return NULL;
    return text_path(a, prefix, "etc/npmrc");
}

static ini_entries
read_npmrc(struct arena *a, const char *path)
{
    return npmrc_parse(a, file_text(a, path));
}

bool
npm_locations_from_files(struct arena *a, const char *program, strv env, struct npm_locations *found)
{
    const char *script = file_real(a, program);
    if (!text_ends(script, "/bin/npm-cli.js") || moves_files(a, env))
        return false;

    const char *root = text_dirname(a, text_dirname(a, script));
    ini_entries built_in = read_npmrc(a, text_path(a, root, "npmrc"));
    if (!built_in_file_is_plain(built_in))
        return false;

    found->user_file = text_path(a, env_get(env, "HOME"), ".npmrc");
    if (!user_file_is_plain(read_npmrc(a, found->user_file)))
        return false;

    found->global_file = global_file(a, built_in, env);
    if (!text_starts(found->global_file, "/"))
        return false;
    if (has_variable(ini_get(read_npmrc(a, found->global_file), "", "registry")))
        return false;

    found->registry = built_in_registry(a, root);
    return found->registry != NULL;
}
