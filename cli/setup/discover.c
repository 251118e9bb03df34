#include "cli/setup/discover.h"

#include "cli/setup/manager_files.h"
#include "lib/base/ini.h"
#include "lib/base/json_read.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

static void
add_credential(struct arena *a, struct network *network, struct credential credential)
{
    EACH (known, network->credentials)
        if (text_eq(known->url, credential.url))
            return;
    if (credential.url && (credential.user || credential.token))
        PUSH(a, network->credentials, credential);
}

static void
add_login(struct arena *a, struct network *network, const char *url, const char *pair, bool encoded)
{
    const char *user = text_slice(a, pair, strcspn(pair, ":")),
               *password = text_or(text_after(pair + strlen(user), ":"), "");
    add_credential(a, network,
                   (struct credential){ url, encoded ? url_decode(a, user) : user,
                                        encoded ? url_decode(a, password) : password, NULL });
}

/* netrc(5), which pip reads, and apt's auth.conf, whose machine may have a scheme and a path. With ONLY, just that
 * address's. */
static void
read_netrc(struct arena *a, const char *path, const char *only, struct network *network)
{
    strv words = text_split(a, file_text(a, path), TEXT_SPACE);
    struct credential c = { 0 };
    struct url url;
    PUSH(a, words, "machine");
    for (size_t i = 0; i < words.n; i += 2) {
        const char *value = text_or(words.v[i + 1], "");
        if (text_eq(words.v[i], "machine")) {
            add_credential(a, network, c);
            c = (struct credential){ .url =
                                         url_base(a, url_like(value) ? value : text_format(a, "https://%s", value)) };
            if (only)
                c.url = url_parse(a, only, &url) && text_eq(url.host, value) ? only : NULL;
        } else if (text_among(words.v[i], "login password")) {
            *(*words.v[i] == 'l' ? &c.user : &c.password) = value;
        }
    }
}

/* The address without its credentials, which go to NETWORK. NULL for none, and for the gate's own. */
static const char *
take_address(struct arena *a, const char *text, struct network *network)
{
    struct url url;
    if (!url_parse(a, text, &url) || url_is_gate(text))
        return NULL;
    if (url.userinfo)
        add_login(a, network, url_base(a, text), url.userinfo, true);
    return url_base(a, text);
}

static void
add_source(struct arena *a, struct discovery *d, const char *url, const char *scope)
{
    if (url && (scope || !text_eq(url, d->upstream)))
        PUSH(a, d->sources, (struct registry){ .url = url, .scope = scope });
}

static void
add_authorities(struct arena *a, struct network *network, const char *file)
{
    if (file && *file == '/' && file_exists(file) && !file_is_folder(file) &&
        !text_eq(file_real(a, file), file_real(a, SYSTEM_AUTHORITIES)))
        strv_add_once(a, &network->ca_files, file);
}

static void
add_proxy(struct network *network, const char *proxy)
{
    if (!network->proxy && proxy && *proxy && !url_is_gate(proxy))
        network->proxy = proxy;
}

static const char *
any_case(struct arena *a, strv env, const char *name)
{
    const char *value = NULL;
    EACH (entry, env)
        if (text_eq(text_lower(a, env_name(a, *entry)), name) && *text_or(text_after(strchr(*entry, '='), "="), ""))
            value = strchr(*entry, '=') + 1;
    return value;
}

/* Where other distributions keep theirs. A bundle brings some for an image that has none. */
static const char *
other_authorities(struct arena *a)
{
    strv files = STRV(a, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
                      layout()->bundle ? text_path(a, layout()->bundle, "share/authorities.pem") : NULL);
    EACH (file, files)
        if (file_exists(*file))
            return *file;
    return NULL;
}

void
discover_network(struct arena *a, strv env, struct network *network)
{
    strv proxies = STRV(a, "https_proxy", "http_proxy", "all_proxy");
    strv authorities = STRV(a, "ssl_cert_file", "requests_ca_bundle", "curl_ca_bundle", "pip_cert", "npm_config_cafile",
                            "node_extra_ca_certs");
    EACH (name, proxies)
        add_proxy(network, any_case(a, env, *name));
    network->no_proxy = text_or(network->no_proxy, network->proxy ? any_case(a, env, "no_proxy") : NULL);
    EACH (name, authorities)
        add_authorities(a, network, any_case(a, env, *name));
    if (!file_exists(SYSTEM_AUTHORITIES))
        add_authorities(a, network, other_authorities(a));
    strv logins = file_glob(a, "/etc/apt/auth.conf.d/*.conf");
    PUSH(a, logins, "/etc/apt/auth.conf");
    EACH (file, logins)
        read_netrc(a, *file, NULL, network);
}

struct discovery
discover_from_env(struct arena *a, const struct ecosystem *ecosystem, strv env, struct network *network)
{
    struct discovery d = { 0 };
    strv names = ecosystem == &pypi_ecosystem ? STRV(a, "pip_index_url", "uv_default_index", "uv_index_url")
                                              : STRV(a, "npm_config_registry");
    EACH (name, names)
        d.upstream = text_or(d.upstream, take_address(a, any_case(a, env, *name), network));
    strv more =
        text_split(a, ecosystem == &pypi_ecosystem ? any_case(a, env, "pip_extra_index_url") : NULL, TEXT_SPACE);
    EACH (url, more)
        add_source(a, &d, take_address(a, *url, network), NULL);
    return d;
}

/* Who runs a manager that has been found: root only its own. */
struct asked {
    const char *program;
    const struct user *user;
    bool personal; /* it is that user's own, and not root's */
    strv env;
};

static struct asked
find_manager(struct arena *a, const char *name, struct inquiry inquiry, struct discovery *d)
{
    static const char *const homes[] = { ".local/bin",  ".pyenv/shims",   ".nvm/versions/node/*/bin",
                                         "*conda*/bin", "miniforge*/bin", ".cargo/bin",
                                         ".volta/bin" };
    const struct user *user = inquiry.user;
    struct error ignored;
    const char *path = text_format(a, "%s:%s", text_or(env_get(inquiry.env, "PATH"), ""), SYSTEM_PATH);
    struct asked asked = { program_find(a, name, path), inquiry.stand_in, false, strv_from(a, inquiry.env, 0) };
    if (asked.program && trusted_path(a, asked.program, &ignored)) {
        if (!text_among(text_dirname(a, asked.program), text_replace(a, SYSTEM_PATH, ":", " ")))
            d->folder = text_dirname(a, asked.program);
        return asked;
    }
    for (size_t i = 0; user && !asked.program && i < COUNT(homes); i++) {
        strv found = file_glob(a, text_format(a, "%s/%s/%s", user->home, homes[i], name));
        asked.program = found.n ? found.v[found.n - 1] : NULL;
    }
    if (!user || !asked.program)
        return (struct asked){ 0 };
    asked.user = user;
    asked.personal = true;
    env_set(a, &asked.env, "HOME", user->home);
    env_set(a, &asked.env, "PATH", text_format(a, "%s:%s", text_dirname(a, asked.program), path));
    return asked;
}

static const char *
ask(struct arena *a, struct asked asked, strv args)
{
    struct buf output = { .arena = a };
    struct error ignored;
    strv argv = STRV(a, asked.program);
    strv_extend(a, &argv, args);
    env_set(a, &asked.env, "COLUMNS", "2000");
    struct spawn spawn = {
        .argv = argv, .env = asked.env, .cwd = "/", .user = asked.user, .in = SPAWN_NULL, .err = SPAWN_NULL
    };
    return asked.program && spawn_capture(spawn, 60, &output, &ignored) == 0 ? buf_text(&output) : "";
}

static const char *
address_after(struct arena *a, const char *text, const char *marker)
{
    const char *option = strstr(text, marker), *start = option ? strstr(option, "https://") : NULL;
    return start ? url_base(a, text_slice(a, start, strcspn(start, ")>," TEXT_SPACE))) : NULL;
}

/* A manager's built-in registry shows only in its source and its help. Even a bare Python carries a pip, for its
 * virtual environments. */
static const char *
default_index(struct arena *a, struct inquiry inquiry, struct discovery *d)
{
    inquiry.env = strv_from(a, inquiry.env, 0);
    env_set(a, &inquiry.env, "PIP_CONFIG_FILE", "/dev/null");
    env_set(a, &inquiry.env, "PIP_INDEX_URL", NULL);
    struct asked pip = find_manager(a, "pip3", inquiry, d);
    const char *url = pip.personal ? NULL : manager_files_pip_index(a, pip.program);
    url = url ? url : address_after(a, ask(a, pip, STRV(a, "download", "--help")), "--index-url");
    url = url ? url
              : address_after(a, ask(a, find_manager(a, "uv", inquiry, d), STRV(a, "pip", "install", "--help")),
                              "--default-index");
    strv wheels = file_glob(a, "/usr/share/python-wheels/pip-*.whl");
    if (!url)
        url = address_after(a,
                            ask(a, find_manager(a, "python3", inquiry, d),
                                wheels.n ? STRV(a, text_format(a, "%s/pip", wheels.v[0]), "download", "--help")
                                         : STRV(a, "-m", "pip", "download", "--help")),
                            "--index-url");
    return url;
}

struct discovery
discover_pip(struct arena *a, struct inquiry inquiry, bool needs_upstream, struct network *network)
{
    const struct user *user = inquiry.user;
    strv env = inquiry.env;
    const char *home = text_or(env_get(env, "HOME"), "/root"), *their = user ? user->home : home;
    struct discovery d = discover_from_env(a, &pypi_ecosystem, env, network);
    strv files =
        STRV(a, text_or(env_get(env, "PIP_CONFIG_FILE"), ""), text_path(a, home, ".config/pip/pip.conf"),
             text_path(a, home, ".pip/pip.conf"), "/etc/pip.conf", "/etc/xdg/pip/pip.conf",
             text_path(a, their, ".config/pip/pip.conf"), text_path(a, their, ".pip/pip.conf"), "/etc/uv/uv.toml");
    EACH (file, files) {
        ini_entries entries = ini_parse(a, file_text(a, *file));
        d.upstream = text_or(d.upstream, take_address(a,
                                                      text_or(ini_get(entries, "global install pip", "index-url"),
                                                              ini_get(entries, "", "index-url")),
                                                      network));
        strv more = text_split(a, ini_get(entries, "global install", "extra-index-url"), TEXT_SPACE);
        EACH (url, more)
            add_source(a, &d, take_address(a, *url, network), NULL);
        add_authorities(a, network, ini_get(entries, "global install", "cert"));
        add_proxy(network, ini_get(entries, "global install", "proxy"));
        network->client_cert = text_or(network->client_cert, ini_get(entries, "global install", "client-cert"));
    }
    find_manager(a, "pip3", inquiry, &d);
    if (!d.upstream && needs_upstream)
        d.upstream = default_index(a, inquiry, &d);
    if (d.upstream)
        read_netrc(a, text_path(a, home, ".netrc"), d.upstream, network);
    return d;
}

/* npm keys credentials as "//host/path/:_authToken", and never prints them. */
static void
read_npm_credentials(struct arena *a, const char *file, strv env, const char *registry, struct network *network)
{
    ini_entries entries = ini_parse(a, file_text(a, file));
    const char *place = registry ? strstr(registry, "//") : NULL;
    EACH (entry, entries) {
        const char *colon = strrchr(entry->key, ':'),
                   *prefix = colon ? text_slice(a, entry->key, (size_t)(colon - entry->key)) : NULL,
                   *value = entry->value;
        if (text_starts(value, "${") && text_ends(value, "}"))
            value = env_get(env, text_slice(a, value + 2, strlen(value) - 3));
        if (!text_starts(prefix, "//") || !text_starts(place, prefix) || !value)
            continue;
        const char *user = ini_get(entries, "", text_format(a, "%s:username", prefix));
        if (text_eq(colon, ":_authToken"))
            add_credential(a, network, (struct credential){ .url = registry, .token = value });
        else if (text_eq(colon, ":_auth"))
            add_login(a, network, registry, text_base64_decode(a, value).data, false);
        else if (text_eq(colon, ":_password") && user)
            add_credential(a, network, (struct credential){ registry, user, text_base64_decode(a, value).data, NULL });
    }
}

struct discovery
discover_npm(struct arena *a, struct inquiry inquiry, struct network *network)
{
    const struct user *user = inquiry.user;
    strv env = inquiry.env;
    struct discovery d = discover_from_env(a, &npm_ecosystem, env, network);
    struct asked npm = find_manager(a, "npm", inquiry, &d);
    strv question =
        STRV(a, "config", "list", "--json", "--no-update-notifier", "--logs-max=0", "--cache=/dev/null/none");
    const struct json *config = npm.personal ? NULL : manager_files_npm_config(a, npm.program, npm.env);
    config = config ? config : json_parse(a, ask(a, npm, question));
    strv files =
        STRV(a, text_or(json_get_text(config, "userconfig"), ""), text_or(json_get_text(config, "globalconfig"), ""),
             user ? text_path(a, user->home, ".npmrc") : NULL);
    d.config_file = npm.personal ? NULL : json_get_text(config, "globalconfig");
    EACH (file, files) {
        ini_entries entries = ini_parse(a, file_text(a, *file));
        d.upstream = text_or(d.upstream, take_address(a, ini_get(entries, "", "registry"), network));
        EACH (entry, entries)
            if (*entry->key == '@' && text_ends(entry->key, ":registry"))
                add_source(a, &d, take_address(a, entry->value, network),
                           text_slice(a, entry->key, strcspn(entry->key, ":")));
        add_proxy(network, text_or(ini_get(entries, "", "https-proxy"), ini_get(entries, "", "proxy")));
        add_authorities(a, network, ini_get(entries, "", "cafile"));
    }
    d.upstream = text_or(d.upstream, take_address(a, json_get_text(config, "registry"), network));
    EACH (file, files) {
        read_npm_credentials(a, *file, env, d.upstream, network);
        EACH (source, d.sources)
            read_npm_credentials(a, *file, env, source->url, network);
    }
    return d;
}

const char *
discovery_render(struct arena *a, const struct ecosystem *ecosystem, const struct discovery *d)
{
    struct buf out = { .arena = a };
    strv sources = { 0 };
    EACH (source, d->sources)
        strv_add_once(a, &sources,
                      text_format(a, "{ url = %s;%s }", conf_quote(a, source->url),
                                  source->scope ? text_format(a, " scope = %s;", conf_quote(a, source->scope)) : ""));
    if (d->folder)
        buf_printf(&out, "path = [ %s ];\n", conf_quote(a, d->folder));
    buf_printf(&out, "%s = {\n", ecosystem_name(ecosystem));
    if (d->upstream)
        buf_printf(&out, "  upstream = %s;\n", conf_quote(a, d->upstream));
    if (sources.n)
        buf_printf(&out, "  sources = ( %s );\n", strv_join(a, sources, ",\n              "));
    buf_puts(&out, "};\n");
    return buf_text(&out);
}
