#include "lib/policy/conf.h"

#include "lib/base/date.h"

#include <errno.h>
#include <libconfig.h>
#include <strings.h>

struct parser {
    struct arena *arena;
    const char *file;
    conf_settings *settings;
    struct error *error;
};

static const char *const wanted[] = {
    [CONF_TEXT] = "a string in double quotes",
    [CONF_BOOL] = "true or false",
    [CONF_NUMBER] = "a whole number",
    [CONF_DURATION] = DURATION_FORMS,
    [CONF_TEXTS] = "a list of strings, such as [ \"a\", \"b\" ]",
    [CONF_GROUP] = "a group in { }",
    [CONF_GROUPS] = "a list of groups, such as ( { ... }, { ... } )",
};

static bool
wrong_type(struct parser *p, const config_setting_t *s, const struct conf_key *key)
{
    return FAIL(p->error, "%s:%u: %s must be %s", p->file, config_setting_source_line(s), key->name, wanted[key->type]);
}

static const struct conf_key *
key_for(struct parser *p, const config_setting_t *s, const struct conf_key *keys)
{
    strv known = { 0 };
    for (; keys->name; keys++) {
        if (strcasecmp(keys->name, config_setting_name(s)) == 0)
            return keys;
        PUSH(p->arena, known, keys->name);
    }
    error_set(p->error, "%s:%u: unknown key \"%s\"; the keys here are %s", p->file, config_setting_source_line(s),
              config_setting_name(s), strv_join(p->arena, known, ", "));
    return NULL;
}

static bool
read_scalar(struct parser *p, const config_setting_t *s, const struct conf_key *key, struct json *into)
{
    int type = config_setting_type(s);
    const char *text = type == CONFIG_TYPE_STRING ? text_copy(p->arena, config_setting_get_string(s)) : NULL;
    time_t seconds;
    if (key->type == CONF_DURATION && type == CONFIG_TYPE_INT && config_setting_get_int(s) == 0)
        text = "0";
    if (key->type == CONF_BOOL && type == CONFIG_TYPE_BOOL)
        json_put_bool(p->arena, into, key->name, config_setting_get_bool(s));
    else if (key->type == CONF_NUMBER && type == CONFIG_TYPE_INT)
        json_put_number(p->arena, into, key->name, config_setting_get_int(s));
    else if (key->type == CONF_DURATION ? duration_parse(text, &seconds)
                                        : text && (key->type == CONF_TEXT || key->type == CONF_TEXTS))
        json_put_text(p->arena, into, key->name, text);
    else
        return wrong_type(p, s, key);
    return true;
}

static bool
read_record(struct parser *p, const config_setting_t *s, const struct conf_key *key, struct json *into)
{
    struct json *record = json_object(p->arena);
    if (!config_setting_is_group(s))
        return wrong_type(p, s, key);
    for (int i = 0; i < config_setting_length(s); i++) {
        const config_setting_t *member = config_setting_get_elem(s, (unsigned)i);
        const struct conf_key *member_key = key_for(p, member, key->members);
        if (!member_key || !read_scalar(p, member, member_key, record))
            return false;
    }
    json_put(p->arena, into, key->name, record);
    return true;
}

static bool
add_setting(struct parser *p, const config_setting_t *s, const struct conf_key *key, const char *path)
{
    struct json *holder = json_object(p->arena);
    if (!(key->type == CONF_GROUPS ? read_record : read_scalar)(p, s, key, holder))
        return false;
    PUSH(p->arena, *p->settings,
         (struct conf_setting){ path, holder->first, key->type == CONF_TEXTS || key->type == CONF_GROUPS, p->file,
                                (int)config_setting_source_line(s) });
    return true;
}

static bool
read_group(struct parser *p, const config_setting_t *group, const struct conf_key *keys, const char *prefix)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *s = config_setting_get_elem(group, (unsigned)i);
        const struct conf_key *key = key_for(p, s, keys);
        if (!key)
            return false;
        const char *path = text_format(p->arena, "%s%s", prefix, key->name);
        bool ok;
        if (key->type == CONF_GROUP) {
            ok = config_setting_is_group(s) ? read_group(p, s, key->members, text_format(p->arena, "%s.", path))
                                            : wrong_type(p, s, key);
        } else if (key->type == CONF_TEXTS || key->type == CONF_GROUPS) {
            ok = config_setting_is_list(s) || config_setting_is_array(s) || wrong_type(p, s, key);
            for (int k = 0; ok && k < config_setting_length(s); k++)
                ok = add_setting(p, config_setting_get_elem(s, (unsigned)k), key, path);
        } else {
            ok = add_setting(p, s, key, path);
        }
        if (!ok)
            return false;
    }
    return true;
}

static void
release(void *config)
{
    config_destroy(config);
}

bool
conf_parse(struct arena *a, const char *file, const char *text, const struct conf_key *keys, conf_settings *settings,
           struct error *error)
{
    SCRATCH(scratch);
    /* libconfig would open an included file itself, unchecked. */
    strv lines = text_lines(&scratch, text);
    for (size_t i = 0; i < lines.n; i++)
        if (text_starts(lines.v[i] + strspn(lines.v[i], TEXT_SPACE), "@include"))
            return FAIL(error, "%s:%zu: @include is not allowed; add another file to the folder", file, i + 1);

    config_t *config = NEW(&scratch, config_t);
    config_init(config);
    arena_defer(&scratch, release, config);
    text = text_format(&scratch, "%s\n", text);
    errno = 0;
    bool parsed = config_read_string(config, text);
    if (errno == ENOMEM) /* libconfig can go on without the setting that it had no room for */
        arena_exhausted();
    if (!parsed)
        return FAIL(error, "%s:%d: %s", file, config_error_line(config),
                    text_or(config_error_text(config), "unreadable"));
    struct parser p = { a, text_copy(a, file), settings, error };
    return read_group(&p, config_root_setting(config), keys, "");
}

const char *
conf_quote(struct arena *a, const char *s)
{
    return text_format(a, "\"%s\"", text_printable(a, text_replace(a, text_replace(a, s, "\\", "\\\\"), "\"", "\\\"")));
}
