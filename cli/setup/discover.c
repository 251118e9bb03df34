#include "cli/setup/discover.h"

#include "cli/setup/kit/manager_setup.h"
#include "cli/setup/kit/reach.h"
#include "lib/os/file.h"
#include "lib/state/layout.h"

/* The last value that is not empty, of the variables that are called NAME in any case; or NULL. */
static const char *
in_any_case(struct arena *a, strv env, const char *name)
{
    const char *found = NULL;
    EACH (entry, env) {
        if (!text_eq(text_lower(a, env_name(a, *entry)), name))
            continue;
        const char *value = text_after(strchr(*entry, '='), "=");
        if (value && *value)
            found = value;
    }
    return found;
}

/* The values of those among the space-separated NAMES that have one. NAMES may be NULL. */
static strv
values_of(struct arena *a, strv env, const char *names)
{
    strv all = text_split(a, names, " ");
    strv values = { 0 };
    EACH (name, all) {
        const char *value = in_any_case(a, env, *name);
        if (value)
            PUSH(a, values, value);
    }
    return values;
}

static void
add_named_ca_files(struct arena *a, strv env, const char *variables, struct network *network)
{
    strv files = values_of(a, env, variables);
    EACH (file, files)
        reach_add_ca_file(a, network, *file);
}

/* Where other distributions keep theirs. A bundle brings some for an image that has none. */
static const char *
other_system_ca_file(struct arena *a)
{
    strv files = STRV(a, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem");
    if (layout()->bundle)
        PUSH(a, files, text_path(a, layout()->bundle, "share/authorities.pem"));
    EACH (file, files)
        if (file_exists(*file))
            return *file;
    return NULL;
}

void
discover_network(struct arena *a, strv env, struct network *network)
{
    strv proxies = values_of(a, env, "https_proxy http_proxy all_proxy");
    EACH (proxy, proxies)
        reach_add_proxy(network, *proxy);
    if (network->proxy && !network->no_proxy)
        network->no_proxy = in_any_case(a, env, "no_proxy");

    add_named_ca_files(a, env, "ssl_cert_file requests_ca_bundle curl_ca_bundle", network);
    EACH_MANAGER (m)
        add_named_ca_files(a, env, m->ca_variables, network);
    if (!file_exists(SYSTEM_CA_BUNDLE))
        reach_add_ca_file(a, network, other_system_ca_file(a));

    EACH_MANAGER (m)
        if (m->read_machine_logins)
            m->read_machine_logins(a, network);
}

void
discover_from_env(struct inquiry *inquiry, const struct ecosystem *ecosystem)
{
    EACH_MANAGER_OF (m, ecosystem) {
        strv urls = values_of(inquiry->arena, inquiry->env, m->registry_variables);
        EACH (url, urls)
            inquiry_offer_upstream(inquiry, *url);
    }

    /* These come second, as a source that is the upstream is left out. */
    EACH_MANAGER_OF (m, ecosystem) {
        strv lists = values_of(inquiry->arena, inquiry->env, m->source_variables);
        EACH (list, lists)
            inquiry_add_sources(inquiry, *list);
    }
}

static const char *
default_registry(struct inquiry *inquiry, const struct ecosystem *ecosystem)
{
    const char *url = NULL;
    EACH_MANAGER_OF (m, ecosystem)
        if (!url && m->default_registry)
            url = m->default_registry(inquiry);
    EACH_MANAGER_OF (m, ecosystem)
        if (!url && m->embedded_default_registry)
            url = m->embedded_default_registry(inquiry);
    return url;
}

void
discover_registries(struct inquiry *inquiry, const struct ecosystem *ecosystem, bool needs_upstream)
{
    discover_from_env(inquiry, ecosystem);
    EACH_MANAGER_OF (m, ecosystem)
        if (m->read_settings)
            m->read_settings(inquiry);

    if (needs_upstream && !inquiry->found.upstream)
        inquiry->found.upstream = default_registry(inquiry, ecosystem);
    if (!inquiry->found.upstream)
        return;

    EACH_MANAGER_OF (m, ecosystem)
        if (m->read_upstream_login)
            m->read_upstream_login(inquiry);
}

static const char *
render_source(struct arena *a, const struct registry *source)
{
    const char *url = conf_quote(a, source->url);
    if (source->scope)
        return text_format(a, "{ url = %s; scope = %s; }", url, conf_quote(a, source->scope));
    return text_format(a, "{ url = %s; }", url);
}

const char *
discover_render(struct arena *a, const struct ecosystem *ecosystem, const struct discovery *found)
{
    strv sources = { 0 };
    EACH (source, found->sources)
        strv_add_once(a, &sources, render_source(a, source));

    struct buf out = { .arena = a };
    if (found->directory)
        buf_printf(&out, "path = [ %s ];\n", conf_quote(a, found->directory));
    buf_printf(&out, "%s = {\n", ecosystem_name(ecosystem));
    if (found->upstream)
        buf_printf(&out, "  upstream = %s;\n", conf_quote(a, found->upstream));
    if (sources.n > 0)
        buf_printf(&out, "  sources = ( %s );\n", strv_join(a, sources, ",\n              "));
    buf_puts(&out, "};\n");
    return buf_text(&out);
}
