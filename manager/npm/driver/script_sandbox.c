#include "manager/npm/driver/script_sandbox.h"

#include "lib/os/file.h"
#include "manager/npm/driver/gyp.h"
#include "manager/npm/driver/scripts.h"

/* Node looks in each node_modules on the way up, as in that of a workspace's root. */
static strv
dependency_trees(struct arena *a, const char *tree)
{
    strv trees = STRV(a, tree);
    for (const char *up = text_dirname(a, tree); !text_eq(up, "/"); up = text_dirname(a, up)) {
        const char *modules = text_path(a, up, "node_modules");
        if (text_eq(file_real(a, modules), modules))
            strv_add_once(a, &trees, modules);
    }

    /* In pnpm's global virtual store, each package has a tree of its own, with links to the others. */
    const char *store = strstr(tree, "/store/v");
    if (store && strstr(store, "/links/"))
        PUSH(a, trees, text_slice(a, tree, (size_t)(strstr(store, "/links/") - tree) + strlen("/links")));
    return trees;
}

static strv
toolchain(struct arena *a, strv argv, strv env)
{
    strv tools = STRV(a, argv.v[0]);
    strv names = text_split(a,
                            "npm_node_execpath npm_config_nodedir npm_config_python npm_config_make PYTHON "
                            "NODE_EXTRA_CA_CERTS npm_config_cafile",
                            " ");
    EACH (name, names)
        if (env_get(env, *name))
            PUSH(a, tools, env_get(env, *name));

    /* These lie in the bin of a package, and need all of that. */
    strv scripts = text_split(a, "npm_execpath npm_config_node_gyp", " ");
    EACH (name, scripts) {
        const char *real = file_real(a, env_get(env, *name));
        if (real)
            PUSH(a, tools, text_dirname(a, text_dirname(a, real)));
    }
    return tools;
}

/* A build for Electron or another version of Node needs that one's headers. */
static bool
chooses_own_headers(strv env)
{
    return env_get(env, "npm_config_nodedir") || env_get(env, "npm_config_target") ||
           env_get(env, "npm_config_disturl");
}

static void
add_headers(struct arena *a, struct confined *c)
{
    const char *prefix = npm_gyp_headers(a, env_get(c->env, "npm_node_execpath"));
    if (prefix && !chooses_own_headers(c->env)) {
        PUSH(a, c->assigned, text_format(a, "npm_config_nodedir=%s", prefix));
        return;
    }

    /* An earlier build may have downloaded them. */
    const char *home = text_or(env_get(c->env, "HOME"), "/");
    const char *downloaded = file_real(a, text_path(a, home, ".cache/node-gyp"));
    if (downloaded && !c->trusted) {
        PUSH(a, c->sandbox.readable, downloaded);
        PUSH(a, c->assigned, text_format(a, "npm_config_devdir=%s", downloaded));
    }
}

static void
add_other_layout(struct arena *a, struct confined *c)
{
    strv paths = text_split(a, env_get(c->env, SCRIPTS_READS), "\n");
    EACH (path, paths)
        if (file_real(a, *path))
            PUSH(a, c->sandbox.readable, file_real(a, *path));
    if (env_get(c->env, SCRIPTS_NODE_OPTIONS))
        env_set(a, &c->assigned, "NODE_OPTIONS", env_get(c->env, SCRIPTS_NODE_OPTIONS));
}

struct confined
script_sandbox_for(struct arena *a, const struct script_place *place, strv argv, strv env, bool trusted)
{
    struct confined c = {
        .argv = argv,
        .env = env,
        .package = place->name,
        .trusted = trusted,
        .variables = trusted ? NPM_TRUSTED_VARIABLES : NPM_SCRIPT_VARIABLES,
        /* An npm that the script starts is in the sandbox already. */
        .assigned =
            STRV(a, "npm_config_script_shell=/bin/sh", "npm_config_update_notifier=false", "GIT_CONFIG_NOSYSTEM=1"),
        .toolchain = toolchain(a, argv, env),
        .sandbox = { .readable = dependency_trees(a, place->tree), .writable = STRV(a, place->directory) },
    };
    PUSH(a, c.projects, env_get(env, "npm_config_local_prefix"));
    PUSH(a, c.projects, env_get(env, "INIT_CWD"));
    add_headers(a, &c);
    add_other_layout(a, &c);
    return c;
}
