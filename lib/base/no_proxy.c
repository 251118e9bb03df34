#include "lib/base/no_proxy.h"

#define LOOPBACK "127.0.0.1"

const char *
no_proxy_with_loopback(struct arena *a, const char *list)
{
    /* A star stands for every host, but only while it stands alone. */
    if (text_eq(list, "*"))
        return list;
    strv hosts = text_split(a, list, ",");
    strv_add_once(a, &hosts, LOOPBACK);
    return strv_join(a, hosts, ",");
}

static bool
names_proxy(struct arena *a, strv env)
{
    EACH (entry, env) {
        const char *name = env_name(a, *entry);
        bool is_set = !text_eq(env_get(env, name), "");
        if (is_set && text_among(text_lower(a, name), "http_proxy https_proxy all_proxy"))
            return true;
    }
    return false;
}

void
no_proxy_add_loopback(struct arena *a, strv from, strv *to)
{
    if (!names_proxy(a, from))
        return;
    const char *list = no_proxy_with_loopback(a, text_or(env_get(from, "no_proxy"), env_get(from, "NO_PROXY")));
    env_set(a, to, "no_proxy", list);
    env_set(a, to, "NO_PROXY", list);
}
