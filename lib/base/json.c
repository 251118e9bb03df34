#include "lib/base/json.h"

#include <stdlib.h>

static struct json *
json_new(struct arena *a, enum json_type type, const char *text)
{
    struct json *value = NEW(a, struct json);
    value->type = type;
    value->text = text;
    return value;
}

struct json *
json_object(struct arena *a)
{
    return json_new(a, JSON_OBJECT, NULL);
}

struct json *
json_array(struct arena *a)
{
    return json_new(a, JSON_ARRAY, NULL);
}

struct json *
json_string(struct arena *a, const char *s)
{
    return json_new(a, s ? JSON_STRING : JSON_NULL, s);
}

struct json *
json_strings(struct arena *a, strv items)
{
    struct json *array = json_array(a);
    EACH (item, items)
        json_put_text(a, array, NULL, *item);
    return array;
}

void
json_put(struct arena *a, struct json *parent, const char *key, const struct json *value)
{
    struct json *member = NEW(a, struct json);
    if (value)
        *member = *value;
    member->key = key;
    member->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = member;
    parent->last = member;
}

void
json_put_text(struct arena *a, struct json *parent, const char *key, const char *s)
{
    json_put(a, parent, key, &(struct json){ .type = s ? JSON_STRING : JSON_NULL, .text = s });
}

void
json_put_number(struct arena *a, struct json *parent, const char *key, long long number)
{
    json_put(a, parent, key, &(struct json){ .type = JSON_NUMBER, .text = text_format(a, "%lld", number) });
}

void
json_put_bool(struct arena *a, struct json *parent, const char *key, bool value)
{
    json_put(a, parent, key, &(struct json){ .type = value ? JSON_TRUE : JSON_FALSE });
}

const struct json *
json_first(const struct json *parent)
{
    return parent ? parent->first : NULL;
}

const struct json *
json_get(const struct json *object, const char *key)
{
    const struct json *found = NULL;
    JSON_EACH (member, object)
        if (text_eq(member->key, key))
            found = member;
    return found;
}

bool
json_is(const struct json *value, enum json_type type)
{
    return value && value->type == type;
}

const char *
json_text(const struct json *value)
{
    return json_is(value, JSON_STRING) ? value->text : NULL;
}

const char *
json_get_text(const struct json *object, const char *key)
{
    return json_text(json_get(object, key));
}

long long
json_get_number(const struct json *object, const char *key)
{
    const long long most = 1LL << 53; /* so that callers can add and subtract freely */
    const struct json *value = json_get(object, key);
    long long number = json_is(value, JSON_NUMBER) ? strtoll(value->text, NULL, 10) : 0;
    return number > most || number < -most ? 0 : number;
}

bool
json_get_bool(const struct json *object, const char *key)
{
    return json_is(json_get(object, key), JSON_TRUE);
}

strv
json_get_strings(struct arena *a, const struct json *object, const char *key)
{
    return json_to_strings(a, json_get(object, key));
}

strv
json_to_strings(struct arena *a, const struct json *array)
{
    strv items = { 0 };
    JSON_EACH (item, array)
        if (json_text(item))
            PUSH(a, items, item->text);
    return items;
}

void
json_write_string(struct buf *out, const char *s)
{
    buf_putc(out, '"');
    while (*s) {
        size_t plain = 0;
        while (s[plain] >= 0x20 && s[plain] < 0x7f && s[plain] != '"' && s[plain] != '\\')
            plain++;
        buf_add(out, s, plain);
        s += plain;
        if (!*s)
            break;
        size_t len = text_utf8_length(s);
        unsigned char last = (unsigned char)s[len ? len - 1 : 0];
        if (*s == '"' || *s == '\\')
            buf_add(out, (char[]){ '\\', *s }, 2);
        else if (*s == '\n')
            buf_puts(out, "\\n");
        else if (len == 1 || (len == 2 && (unsigned char)*s == 0xc2 && last < 0xa0))
            buf_add(out, (char[]){ '\\', 'u', '0', '0', TEXT_HEX[last >> 4], TEXT_HEX[last & 15] }, 6);
        else if (len)
            buf_add(out, s, len);
        else
            buf_puts(out, "\\ufffd");
        s += len ? len : 1;
    }
    buf_putc(out, '"');
}

void
json_write(struct buf *out, const struct json *value)
{
    static const char *const literals[] = { [JSON_NULL] = "null", [JSON_FALSE] = "false", [JSON_TRUE] = "true" };
    if (!value || value->type <= JSON_TRUE) {
        buf_puts(out, literals[value ? value->type : JSON_NULL]);
    } else if (value->type == JSON_NUMBER) {
        buf_puts(out, value->text);
    } else if (value->type == JSON_STRING) {
        json_write_string(out, value->text);
    } else {
        bool object = value->type == JSON_OBJECT;
        buf_putc(out, object ? '{' : '[');
        JSON_EACH (member, value) {
            if (object) {
                json_write_string(out, member->key);
                buf_putc(out, ':');
            }
            json_write(out, member);
            buf_puts(out, member->next ? "," : "");
        }
        buf_putc(out, object ? '}' : ']');
    }
}

const char *
json_render(struct arena *a, const struct json *value)
{
    struct buf out = { .arena = a };
    json_write(&out, value);
    return buf_text(&out);
}
