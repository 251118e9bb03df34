#include "cli/setup/managers.h"

#include "cli/setup/bundle_setup.h"
#include "cli/setup/kit/edits.h"
#include "cli/setup/sudo.h"
#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "lib/state/network.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

#include <errno.h>
#include <unistd.h>

#define PROFILE "/etc/profile.d/zz-pkgwicket.sh"
#define UNIT "/etc/systemd/system/pkgwicket.service"
#define UNIT_LINK "/etc/systemd/system/multi-user.target.wants/pkgwicket.service"
/* No manager installs here, and it comes first on the PATH of containers, of root and of sudo. */
#define LINKS "/usr/local/sbin"

const char *
door_fixed_url(struct arena *a, const struct policy *policy, const char *path)
{
    return text_format(a, "http://127.0.0.1:%lld" URL_GATE_SEGMENT "/%s", policy->port, path);
}

static const char *
gate_twins(struct arena *a, const struct policy *policy, const char *urls)
{
    strv all = text_split(a, urls, TEXT_SPACE);
    EACH (url, all) {
        const struct registry *known = policy_registry(policy, &pypi_ecosystem, *url);
        if (known && !url_is_gate(*url))
            *url = door_fixed_url(a, policy,
                                  text_format(a, "pip/%s/",
                                              known == &policy_section(policy, &pypi_ecosystem)->upstream
                                                  ? "simple"
                                                  : registry_id(a, known)));
    }
    return strv_join(a, all, " ");
}

static void
set(struct arena *a, edit_settings *all, const char *section, const char *key, const char *format, const char *value)
{
    PUSH(a, *all,
         (struct edit_setting){ section, key,
                                value ? text_format(a, "%s%s%s%s", key, format, value, strchr(format, '"') ? "\"" : "")
                                      : NULL });
}

/* Root's own files override the system's, so they are changed too, where they name a registry at all. */
static bool
point_pip(struct arena *a, const struct policy *policy, const char *path, bool system, struct error *error)
{
    ini_entries entries = ini_parse(a, file_text(a, path));
    edit_settings all = { 0 };
    EACH (entry, entries) {
        if (text_among(entry->key, "index-url extra-index-url") &&
            !(system && text_eq(entry->section, "global") && *entry->key == 'i'))
            set(a, &all, entry->section, entry->key, " = ", gate_twins(a, policy, entry->value));
        if (text_eq(entry->key, "proxy") && !(system && text_eq(entry->section, "global")))
            set(a, &all, entry->section, entry->key, " = ", door_fixed_url(a, policy, ""));
    }
    if (system) {
        struct network network;
        set(a, &all, "global", "proxy", " = ", door_fixed_url(a, policy, ""));
        set(a, &all, "global", "index-url", " = ", door_fixed_url(a, policy, "pip/simple/"));
        /* With a proxy of its own, pip no longer reads REQUESTS_CA_BUNDLE. */
        const char *own = ini_get(entries, "global", "cert");
        if (network_load(a, &network, error) && network.ca_files.n && (!own || text_eq(own, network.ca_files.v[0])))
            set(a, &all, "global", "cert", " = ", network.ca_files.v[0]);
    }
    return !all.n || edits_set_keys(path, all, error);
}

/* uv's project commands would write the address into uv.lock, so this is for `uv pip` alone. */
static bool
point_uv(struct arena *a, const struct policy *policy, struct error *error)
{
    edit_settings all = { 0 };
    set(a, &all, "pip", "index-url", " = \"", door_fixed_url(a, policy, "pip/simple/"));
    return edits_set_keys(door_uv_conf(a), all, error);
}

static bool
point_npm(struct arena *a, const struct policy *policy, const char *path, bool system, struct error *error)
{
    ini_entries entries = ini_parse(a, file_text(a, path));
    const char *index = door_fixed_url(a, policy, "npm/"), *shell = ini_get(entries, "", "script-shell"),
               *unproxied = ini_get(entries, "", "noproxy");
    edit_settings all = { 0 };
    struct url upstream;
    if (system || ini_get(entries, "", "registry"))
        set(a, &all, "", "registry", "=", index);
    EACH (source, policy_section(policy, &npm_ecosystem)->sources)
        if (source->scope && (system || ini_get(entries, "", text_format(a, "%s:registry", source->scope))))
            set(a, &all, "", text_format(a, "%s:registry", source->scope), "=", index);
    if (system && url_parse(a, policy_section(policy, &npm_ecosystem)->upstream.url, &upstream))
        set(a, &all, "", "replace-registry-host", "=", upstream.host);
    if (system && (!shell || text_eq(shell, layout()->script_shell)))
        set(a, &all, "", "script-shell", "=", layout()->script_shell);
    if (ini_get(entries, "", "proxy") || ini_get(entries, "", "https-proxy"))
        set(a, &all, "", "noproxy", "=",
            text_ends(unproxied, "127.0.0.1")
                ? unproxied
                : text_format(a, "%s%s127.0.0.1", text_or(unproxied, ""), unproxied ? "," : ""));
    return !all.n || edits_set_keys(path, all, error);
}

static bool
link_if_free(const char *target, const char *path, struct error *error)
{
    return symlink(target, path) == 0 || errno == EEXIST || errno == ENOENT || FAIL_ERRNO(error, "make %s", path);
}

static bool
put_own_files(struct arena *a, struct error *error)
{
    const struct layout *l = layout();
    const char *hook = text_format(a,
                                   "// Written by `pkgwicket setup`.\nDPkg::Pre-Install-Pkgs::pkgwicket "
                                   "\"%s\";\nDPkg::Tools::Options::%s::Version \"3\";\n",
                                   layout_program(a, "apt-hook"), layout_program(a, "apt-hook"));
    const char *profile = text_format(a,
                                      "# Written by `pkgwicket setup`.\nif [ -x %s ]; then\n  eval \"$(%s env "
                                      "--export)\"\n  %s start 2>/dev/null || :\nfi\n",
                                      l->cli, l->cli, l->cli);
    const char *unit =
        text_format(a,
                    "# Written by `pkgwicket setup`.\n[Unit]\nDescription=pkgwicket's registry "
                    "index\n\n[Service]\nExecStart=%s run -- sleep infinity\n"
                    "SuccessExitStatus=143\nRestart=on-failure\n\n[Install]\nWantedBy=multi-user.target\n",
                    l->cli);
    const struct {
        const char *path, *text;
    } files[] = { { APT_HOOK_FILE, hook }, { PROFILE, profile }, { UNIT, unit } };
    for (size_t i = 0; i < COUNT(files); i++)
        if (file_is_folder(text_dirname(a, files[i].path)) && !text_eq(file_text(a, files[i].path), files[i].text) &&
            !edits_put(files[i].path, files[i].text, 0644, error))
            return false;
    strv names = text_split(a, WRAPPED_NAMES, " ");
    EACH (name, names)
        if (!link_if_free(l->cli, text_path(a, LINKS, *name), error))
            return false;
    return link_if_free(UNIT, UNIT_LINK, error);
}

static const char *
npmrc_link(struct arena *a)
{
    return text_path(a, layout()->state, "npmrc");
}

/* An npm under another prefix, such as nvm's, has a global npmrc of its own. door_environment() points it to this one.
 */
static bool
point_every_npm(struct arena *a, const struct policy *policy, const char *npmrc, struct error *error)
{
    return point_npm(a, policy, npmrc, true, error) &&
           (text_eq(file_real(a, npmrc_link(a)), file_real(a, npmrc)) ||
            (edits_delete(npmrc_link(a), error) && link_if_free(npmrc, npmrc_link(a), error)));
}

bool
door_managers_open(struct arena *a, const struct policy *policy, const char *npmrc, struct error *error)
{
    bool pip = policy_section(policy, &pypi_ecosystem)->upstream.url,
         npm = policy_section(policy, &npm_ecosystem)->upstream.url;
    return put_own_files(a, error) &&
           (!pip ||
            (point_pip(a, policy, PIP_CONF, true, error) && point_pip(a, policy, "/root/.pip/pip.conf", false, error) &&
             point_pip(a, policy, "/root/.config/pip/pip.conf", false, error) && point_uv(a, policy, error))) &&
           (!npm || (point_every_npm(a, policy, text_or(npmrc, "/etc/npmrc"), error) &&
                     point_npm(a, policy, "/root/.npmrc", false, error)));
}

bool
door_managers_point_user(struct arena *a, const struct policy *policy, const char *pip_conf, const char *npmrc,
                         struct error *error)
{
    return (!policy_section(policy, &pypi_ecosystem)->upstream.url ||
            (point_pip(a, policy, pip_conf, true, error) && point_uv(a, policy, error))) &&
           (!policy_section(policy, &npm_ecosystem)->upstream.url || point_npm(a, policy, npmrc, true, error));
}

bool
door_managers_unpoint(struct arena *a, struct error *error)
{
    strv paths = edits_paths(a);
    bool ok = true;
    EACH (path, paths)
        if (!text_eq(*path, SUDO_CONF) && !text_starts(*path, text_dirname(a, layout()->policy)))
            ok &= edits_undo(*path, NULL, error);
    return ok;
}

bool
door_managers_close(struct arena *a, struct error *error)
{
    strv own = STRV(a, APT_HOOK_FILE, PROFILE, UNIT_LINK, UNIT, npmrc_link(a)),
         names = text_split(a, WRAPPED_NAMES, " ");
    bool ok = door_managers_unpoint(a, error);
    EACH (name, names)
        if (program_is_wrapper(text_path(a, LINKS, *name)))
            PUSH(a, own, text_path(a, LINKS, *name));
    EACH (path, own)
        ok &= edits_delete(*path, error);
    rmdir(text_dirname(a, UV_CONF));
    return ok;
}

strv
door_environment(struct arena *a, const struct policy *policy, strv env)
{
    strv folders = text_split(a, text_or(env_get(env, "PATH"), SYSTEM_PATH), ":"), path = STRV(a, layout()->wrappers),
         out = { 0 };
    EACH (folder, folders)
        strv_add_once(a, &path, *folder);
    env_set(a, &out, "PATH", strv_join(a, path, ":"));
    struct error ignored; /* root's own shells get the variable too, so it names no file that others can write */
    env_set(a, &out, "NPM_CONFIG_GLOBALCONFIG", trusted_path(a, npmrc_link(a), &ignored));
    bool proxied = false;
    EACH (entry, env) {
        const char *name = env_name(a, *entry), *lower = text_lower(a, name), *value = text_or(env_get(env, name), "");
        proxied |= *value && text_among(lower, "http_proxy https_proxy all_proxy");
        if (text_among(name, "PIP_INDEX_URL PIP_EXTRA_INDEX_URL") && *value)
            env_set(a, &out, name, gate_twins(a, policy, value));
        if (text_eq(lower, "npm_config_globalconfig") && !text_eq(value, env_get(out, name)))
            env_set(a, &out, "NPM_CONFIG_GLOBALCONFIG", NULL);
        if (text_eq(lower, "npm_config_registry") &&
            policy_registry(policy, &npm_ecosystem, value) == &policy_section(policy, &npm_ecosystem)->upstream)
            env_set(a, &out, name, door_fixed_url(a, policy, "npm/"));
    }
    strv unproxied = text_split(a, text_or(env_get(env, "no_proxy"), env_get(env, "NO_PROXY")), ",");
    strv_add_once(a, &unproxied, "127.0.0.1");
    env_set(a, &out, "no_proxy", proxied ? strv_join(a, unproxied, ",") : NULL);
    env_set(a, &out, "NO_PROXY", env_get(out, "no_proxy"));
    return out;
}
