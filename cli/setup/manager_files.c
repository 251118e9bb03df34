#include "cli/setup/manager_files.h"

#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

/* The quoted HTTPS address that follows MARKER in a trusted source file, with only BETWEEN and spaces before it. */
static const char *
literal_after(struct arena *a, const char *path, const char *marker, const char *between)
{
    struct error ignored;
    const char *text;
    if (!trusted_read(a, path, 1 << 20, &text, &ignored) || !text || !(text = text_after(strstr(text, marker), marker)))
        return NULL;
    text = text_after(text + strspn(text, TEXT_SPACE), between);
    if (!text_starts(text, "'https://") && !text_starts(text, "\"https://"))
        return NULL;
    return url_base(a, text_slice(a, text + 1, strcspn(text + 1, "'\"")));
}

const char *
manager_files_pip_index(struct arena *a, const char *program)
{
    if (!program)
        return NULL;
    strv files = file_glob(a, text_format(a, "%s/lib*/python3*/*-packages/pip/_internal/models/index.py",
                                          text_dirname(a, text_dirname(a, program))));
    const char *site = files.n ? literal_after(a, files.v[0], "\nPyPI = PackageIndex(", "") : NULL;
    return site ? text_format(a, "%ssimple/", site) : NULL;
}

static const char *
npm_registry(struct arena *a, const char *root)
{
    const char *newer = text_path(a, root, "node_modules/@npmcli/config/lib/definitions/definitions.js"),
               *older = text_path(a, root, "lib/utils/config/definitions.js");
    return text_or(literal_after(a, newer, "new Definition('registry', {", "default: "),
                   literal_after(a, older, "\ndefine('registry', {", "default: "));
}

static bool
moves_npm_files(struct arena *a, strv env)
{
    EACH (entry, env)
        if (text_among(text_lower(a, env_name(a, *entry)),
                       "prefix destdir npm_config_prefix npm_config_userconfig npm_config_globalconfig"))
            return true;
    return !text_starts(env_get(env, "HOME"), "/");
}

/* npm's prefix is the folder above node's, unless node is a version manager's script or link. */
static const char *
node_prefix(struct arena *a, strv env)
{
    const char *path = text_format(a, "%s:%s", text_or(env_get(env, "PATH"), ""), SYSTEM_PATH),
               *node = file_real(a, program_find(a, "node", path));
    const char *prefix = text_ends(node, "/bin/node") ? text_dirname(a, text_dirname(a, node)) : NULL;
    return prefix && file_is_folder(text_path(a, prefix, "lib/node_modules/npm")) ? prefix : NULL;
}

const struct json *
manager_files_npm_config(struct arena *a, const char *program, strv env)
{
    const char *script = file_real(a, program);
    if (!text_ends(script, "/bin/npm-cli.js") || moves_npm_files(a, env))
        return NULL;
    const char *root = text_dirname(a, text_dirname(a, script)), *own = text_path(a, env_get(env, "HOME"), ".npmrc");
    ini_entries builtin = ini_parse(a, file_text(a, text_path(a, root, "npmrc"))),
                user = ini_parse(a, file_text(a, own));
    EACH (entry, builtin)
        if (text_among(entry->key, "userconfig registry") || strchr(entry->value, '$'))
            return NULL;
    EACH (entry, user)
        if (text_among(entry->key, "prefix userconfig globalconfig") ||
            (text_eq(entry->key, "registry") && strchr(entry->value, '$')))
            return NULL;
    const char *prefix = text_or(ini_get(builtin, "", "prefix"), node_prefix(a, env)),
               *registry = npm_registry(a, root);
    const char *global =
        text_or(ini_get(builtin, "", "globalconfig"), prefix ? text_path(a, prefix, "etc/npmrc") : NULL);
    if (!text_starts(global, "/") || !registry ||
        strchr(text_or(ini_get(ini_parse(a, file_text(a, global)), "", "registry"), ""), '$'))
        return NULL;
    struct json *config = json_object(a);
    json_put_text(a, config, "userconfig", own);
    json_put_text(a, config, "globalconfig", global);
    json_put_text(a, config, "registry", registry);
    return config;
}
