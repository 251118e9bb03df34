#include "cli/setup/kit/reach.h"

#include "lib/base/url.h"
#include "lib/os/file.h"

void
reach_add_proxy(struct network *network, const char *proxy)
{
    if (network->proxy)
        return;
    if (proxy && *proxy && !url_is_gate(proxy))
        network->proxy = proxy;
}

void
reach_add_ca_file(struct arena *a, struct network *network, const char *file)
{
    if (!text_starts(file, "/"))
        return;
    if (!file_exists(file) || file_is_directory(file))
        return;

    bool is_trusted_already = text_eq(file_real(a, file), file_real(a, SYSTEM_CA_BUNDLE));
    if (!is_trusted_already)
        strv_add_once(a, &network->ca_files, file);
}

void
reach_add_credential(struct arena *a, struct network *network, struct credential credential)
{
    if (!credential.url)
        return;
    if (!credential.user && !credential.token)
        return;

    EACH (known, network->credentials)
        if (text_eq(known->url, credential.url))
            return;
    PUSH(a, network->credentials, credential);
}

struct credential
reach_login(struct arena *a, const char *url, const char *pair)
{
    size_t user_length = strcspn(pair, ":");
    return (struct credential){
        .url = url,
        .user = text_slice(a, pair, user_length),
        .password = text_or(text_after(pair + user_length, ":"), ""),
    };
}

const char *
reach_take_url(struct arena *a, struct network *network, const char *url)
{
    struct url parsed;
    if (!url_parse(a, url, &parsed) || url_is_gate(url))
        return NULL;

    const char *base = url_base(a, url);
    if (parsed.userinfo) {
        struct credential login = reach_login(a, base, parsed.userinfo);
        login.user = url_decode(a, login.user);
        login.password = url_decode(a, login.password);
        reach_add_credential(a, network, login);
    }
    return base;
}

/* The URL that a netrc entry is for, or NULL if the entry is not wanted. */
static const char *
machine_url(struct arena *a, const char *machine, const char *only_url)
{
    if (only_url) {
        struct url only;
        if (url_parse(a, only_url, &only) && text_eq(only.host, machine))
            return only_url;
        return NULL;
    }
    if (url_like(machine))
        return url_base(a, machine);
    return url_base(a, text_format(a, "https://%s", machine));
}

void
reach_read_netrc(struct arena *a, struct network *network, const char *path, const char *only_url)
{
    strv words = text_split(a, file_text(a, path), TEXT_SPACE);
    /* An entry ends where the next begins, so the last one needs a successor. */
    PUSH(a, words, "machine");

    struct credential entry = { 0 };
    for (size_t i = 0; i < words.n; i += 2) {
        const char *key = words.v[i];
        const char *value = text_or(words.v[i + 1], "");
        if (text_eq(key, "machine")) {
            reach_add_credential(a, network, entry);
            entry = (struct credential){ .url = machine_url(a, value, only_url) };
        } else if (text_eq(key, "login")) {
            entry.user = value;
        } else if (text_eq(key, "password")) {
            entry.password = value;
        }
    }
}
