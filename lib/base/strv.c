#include "lib/base/strv.h"

#include "lib/base/text.h"

#include <stdlib.h>

strv
strv_of(struct arena *a, const char *const *items)
{
    strv all = { .v = NEW(a, const char *), .cap = 1 };
    if (!items)
        return all;

    for (; *items; items++)
        PUSH(a, all, *items);
    return all;
}

strv
strv_from(struct arena *a, strv items, size_t first)
{
    strv rest = strv_of(a, NULL);
    for (size_t i = first; i < items.n; i++)
        PUSH(a, rest, items.v[i]);
    return rest;
}

void
strv_extend(struct arena *a, strv *items, strv more)
{
    EACH (item, more)
        PUSH(a, *items, *item);
}

void
strv_add_once(struct arena *a, strv *items, const char *s)
{
    if (!strv_has(*items, s))
        PUSH(a, *items, s);
}

bool
strv_has(strv items, const char *s)
{
    EACH (item, items)
        if (text_eq(*item, s))
            return true;
    return false;
}

static int
by_text(const void *x, const void *y)
{
    return strcmp(*(const char *const *)x, *(const char *const *)y);
}

void
strv_sort(strv items)
{
    if (items.n > 0)
        qsort(items.v, items.n, sizeof(*items.v), by_text);
}

const char *
strv_join(struct arena *a, strv items, const char *separator)
{
    struct buf out = { .arena = a };
    EACH (item, items) {
        if (item != items.v)
            buf_puts(&out, separator);
        buf_puts(&out, *item);
    }
    return buf_text(&out);
}
