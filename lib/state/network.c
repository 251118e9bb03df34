#include "lib/state/network.h"

#include "lib/base/digest.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/trusted.h"
#include "lib/policy/conf.h"
#include "lib/state/layout.h"

#include <sys/stat.h>

static const struct conf_key credential_keys[] = { { "url", CONF_TEXT, NULL },
                                                   { "user", CONF_TEXT, NULL },
                                                   { "password", CONF_TEXT, NULL },
                                                   { "token", CONF_TEXT, NULL },
                                                   { 0 } };
static const struct conf_key keys[] = { { "version", CONF_NUMBER, NULL },
                                        { "proxy", CONF_TEXT, NULL },
                                        { "no_proxy", CONF_TEXT, NULL },
                                        { "client_cert", CONF_TEXT, NULL },
                                        { "ca_files", CONF_TEXTS, NULL },
                                        { "credentials", CONF_GROUPS, credential_keys },
                                        { 0 } };

bool
network_read(struct arena *a, const char *path, struct network *n, struct error *error)
{
    const char *text;
    conf_settings settings = { 0 };
    if (!trusted_read(a, path, 1 << 20, &text, error) || (text && !conf_parse(a, path, text, keys, &settings, error)))
        return false;
    EACH (s, settings) {
        const struct json *v = s->value;
        if (text_eq(s->key, "credentials")) {
            PUSH(a, n->credentials,
                 (struct credential){ url_base(a, json_get_text(v, "url")), json_get_text(v, "user"),
                                      json_get_text(v, "password"), json_get_text(v, "token") });
            const struct credential *c = &n->credentials.v[n->credentials.n - 1];
            if (!c->url || !c->user == !c->token || (c->token && !text_eq(c->token, text_printable(a, c->token))))
                return FAIL(error, "%s:%d: credentials need a url, and either a user or a token", path, s->line);
        } else if (text_eq(s->key, "ca_files")) {
            strv_add_once(a, &n->ca_files, v->text);
        } else if (!text_eq(s->key, "version")) {
            *(*s->key == 'p' ? &n->proxy : *s->key == 'n' ? &n->no_proxy : &n->client_cert) = *v->text ? v->text : NULL;
        } else if (!text_eq(v->text, "1")) {
            return FAIL(error, "%s:%d: version must be 1", path, s->line);
        }
    }
    return true;
}

bool
network_load(struct arena *a, struct network *network, struct error *error)
{
    *network = (struct network){ 0 };
    return network_read(a, layout()->network, network, error) &&
           network_read(a, layout()->launch_network, network, error);
}

static const char *
setting(struct arena *a, const char *key, const char *value, const char *end)
{
    return value ? text_format(a, "%s = %s;%s", key, conf_quote(a, value), end) : "";
}

const char *
network_render(struct arena *a, const struct network *n)
{
    strv files = { 0 }, credentials = { 0 };
    EACH (file, n->ca_files)
        PUSH(a, files, conf_quote(a, *file));
    EACH (c, n->credentials)
        PUSH(a, credentials,
             text_format(a, "\n  { %s%s%s%s}", setting(a, "url", c->url, " "), setting(a, "user", c->user, " "),
                         setting(a, "password", c->password, " "), setting(a, "token", c->token, " ")));
    return text_format(a,
                       "# How pkgwicket's service reaches registries: see pkgwicket-policy(5).\nversion = "
                       "1;\n%s%s%sca_files = [ %s ];\ncredentials = (%s\n);\n",
                       setting(a, "proxy", n->proxy, "\n"), setting(a, "no_proxy", n->no_proxy, "\n"),
                       setting(a, "client_cert", n->client_cert, "\n"), strv_join(a, files, ", "),
                       strv_join(a, credentials, ","));
}

static bool
everyone_reads(struct arena *a, const char *file)
{
    struct stat st;
    const char *path = text_or(file_real(a, file), "/");
    for (mode_t needed = S_IROTH; path[1]; needed = S_IXOTH, path = text_dirname(a, path))
        if (stat(path, &st) < 0 || !(st.st_mode & needed))
            return false;
    return true;
}

static bool
copy_if_hidden(struct arena *a, const char **file, const char *folder, mode_t mode, gid_t group, struct error *error)
{
    struct buf bytes = { .arena = a };
    if (!*file || text_starts(*file, folder) || everyone_reads(a, *file))
        return true;
    const char *copy = text_format(a, "%s/%.8s.pem", folder, digest_text(a, *file)), *original = *file;
    *file = copy;
    return file_read(original, 16 << 20, &bytes, error) &&
           file_replace(copy, buf_text(&bytes), bytes.len, mode, &(struct file_owner){ layout()->owner, group }, error);
}

bool
network_make_readable(struct arena *a, struct network *network, const char *folder, gid_t group, struct error *error)
{
    strv files = network->ca_files;
    network->ca_files = (strv){ 0 };
    EACH (file, files) {
        if (!copy_if_hidden(a, file, folder, 0644, group, error))
            return false;
        strv_add_once(a, &network->ca_files, *file);
    }
    return copy_if_hidden(a, &network->client_cert, folder, 0640, group, error);
}

const struct credential *
network_credential(const struct network *network, const char *url)
{
    SCRATCH(scratch);
    const char *base = network->credentials.n ? url_base(&scratch, url) : NULL;
    const struct credential *best = NULL;
    size_t best_length = 0;
    EACH (c, network->credentials) {
        size_t length = text_starts(base, c->url) ? strlen(c->url) : 0;
        if (base && length >= best_length && text_starts(base, url_resolve(&scratch, c->url, "/"))) {
            best = c;
            best_length = length;
        }
    }
    return best;
}
