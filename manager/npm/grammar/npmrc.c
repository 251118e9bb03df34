#include "manager/npm/grammar/npmrc.h"

#include "lib/base/json_read.h"
#include "lib/base/no_proxy.h"
#include "lib/base/url.h"

#define COMMENT_MARKS ";#"
#define LIST_MARK "[]"

static bool
is_quoted(const char *text, const char *quote)
{
    return strlen(text) > 1 && text_starts(text, quote) && text_ends(text, quote);
}

static const char *
without_comment(struct arena *a, const char *text)
{
    struct buf plain = { .arena = a };
    for (const char *p = text; *p && !strchr(COMMENT_MARKS, *p); p++) {
        if (p[0] == '\\' && p[1] && strchr("\\" COMMENT_MARKS, p[1]))
            p++;
        buf_putc(&plain, *p);
    }
    return text_trim(a, buf_text(&plain));
}

/* A key or a value. Within quotes there is no comment, and double quotes are JSON's. */
static const char *
read_part(struct arena *a, const char *raw)
{
    const char *text = text_trim(a, raw);
    if (is_quoted(text, "'"))
        text = text_slice(a, text + 1, strlen(text) - 2);
    else if (!is_quoted(text, "\""))
        return without_comment(a, text);
    return text_or(json_text(json_parse(a, text)), text);
}

static void
add_entry(struct arena *a, ini_entries *entries, struct ini_entry entry)
{
    if (text_ends(entry.key, LIST_MARK)) {
        entry.key = text_slice(a, entry.key, strlen(entry.key) - strlen(LIST_MARK));
        const char *earlier = ini_get(*entries, "", entry.key);
        if (earlier)
            entry.value = text_format(a, "%s,%s", earlier, entry.value);
    }
    PUSH(a, *entries, entry);
}

ini_entries
npmrc_parse(struct arena *a, const char *text)
{
    ini_entries entries = { 0 };
    strv lines = text_lines(a, text);
    for (size_t i = 0; i < lines.n; i++) {
        const char *line = text_trim(a, lines.v[i]);
        if (text_starts(lines.v[i], "[") && text_ends(line, "]"))
            break;
        if (!*line || strchr(COMMENT_MARKS, *line))
            continue;

        const char *key = read_part(a, text_slice(a, line, strcspn(line, "=")));
        const char *value = read_part(a, text_or(text_after(strchr(line, '='), "="), "true"));
        add_entry(a, &entries, (struct ini_entry){ .section = "", .key = key, .value = value, .first = i, .count = 1 });
    }
    return entries;
}

/* INSIDE is what stands between the braces. NULL if the reference stays as it is. */
static const char *
variable_value(struct arena *a, const char *inside, strv env)
{
    if (!text_ends(inside, "?"))
        return env_get(env, inside);
    return text_or(env_get(env, text_slice(a, inside, strlen(inside) - 1)), "");
}

const char *
npmrc_expand(struct arena *a, const char *text, strv env)
{
    struct buf expanded = { .arena = a };
    while (*text) {
        const char *inside = text_after(text, "${");
        size_t length = inside ? strcspn(inside, "${}") : 0;
        const char *value = NULL;
        if (length > 0 && inside[length] == '}')
            value = variable_value(a, text_slice(a, inside, length), env);

        if (value) {
            buf_printf(&expanded, "%s", value);
            text = inside + length + 1;
        } else {
            buf_putc(&expanded, *text++);
        }
    }
    return buf_text(&expanded);
}

/* PLACE is "//host/path". NULL too if the value is empty, or names a variable that is not set. */
static const char *
field_at(struct arena *a, ini_entries entries, const char *place, const char *field)
{
    const char *value = ini_get(entries, "", text_format(a, "%s:%s", place, field));
    if (!value || !*value || strstr(value, "${"))
        return NULL;
    return value;
}

static const char *
decoded(struct arena *a, const char *base64)
{
    struct buf bytes = text_base64_decode(a, base64);
    return buf_text(&bytes);
}

static struct credential
login_at(struct arena *a, ini_entries entries, const char *place)
{
    const char *token = field_at(a, entries, place, "_authToken");
    if (token)
        return (struct credential){ .token = token };

    const char *encoded = field_at(a, entries, place, "_auth");
    if (encoded) {
        const char *pair = decoded(a, encoded);
        return (struct credential){ .user = text_slice(a, pair, strcspn(pair, ":")),
                                    .password = text_or(text_after(strchr(pair, ':'), ":"), "") };
    }

    const char *password = field_at(a, entries, place, "_password");
    if (!password)
        return (struct credential){ 0 };
    return (struct credential){ .user = field_at(a, entries, place, "username"), .password = decoded(a, password) };
}

/* Without its last slash if it ends in one, and otherwise without what follows that. */
static const char *
place_above(struct arena *a, const char *place)
{
    if (text_ends(place, "/"))
        return text_slice(a, place, strlen(place) - 1);
    return text_slice(a, place, (size_t)(strrchr(place, '/') + 1 - place));
}

const char *
npmrc_login_place(struct arena *a, ini_entries entries, const char *registry)
{
    const char *base = url_base(a, text_or(registry, ""));
    if (!base)
        return NULL;
    for (const char *place = strstr(base, "//"); strlen(place) > strlen("//"); place = place_above(a, place))
        EACH (entry, entries)
            if (*entry->value && text_among(text_after(entry->key, place), ":_authToken :_auth :_password"))
                return place;
    return NULL;
}

struct credential
npmrc_login(struct arena *a, ini_entries entries, const char *registry)
{
    const char *place = npmrc_login_place(a, entries, registry);
    if (!place)
        return (struct credential){ 0 };
    struct credential login = login_at(a, entries, place);
    login.url = registry;
    return login;
}

const char *
npmrc_unproxied(struct arena *a, const char *setting, strv env)
{
    const char *variable = text_or(env_get(env, "no_proxy"), env_get(env, "NO_PROXY"));
    strv listed = text_split(a, text_format(a, "%s,%s", text_or(setting, ""), text_or(variable, "")), ", ");
    strv hosts = { 0 };
    EACH (host, listed)
        strv_add_once(a, &hosts, *host);

    /* npm takes a star for one host's name, so with the comma it is a list's item and not "every host". */
    return no_proxy_with_loopback(a, text_format(a, "%s,", strv_join(a, hosts, ",")));
}
