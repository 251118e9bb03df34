/* The part of manager/uv/grammar/lockfile.h that reads uv's settings. */
#include "lib/base/url.h"
#include "manager/uv/grammar/lockfile.h"

static void
add_remote_index(struct arena *a, const char *url, enum option_class class, const char *where, struct step *step)
{
    if (!url || !url_like(url) || text_starts(url, "file:"))
        return;
    PUSH(a, step->indexes, (struct index_use){ .url = url, .class = class, .where = where });
}

static enum option_class
class_of(const struct json *index)
{
    if (json_get_bool(index, "default"))
        return OPTION_INDEX;
    return OPTION_MORE_INDEX;
}

static void
add_indexes(struct arena *a, const struct json *table, const char *where, struct step *step)
{
    add_remote_index(a, json_get_text(table, "index-url"), OPTION_INDEX, where, step);
    JSON_EACH (index, json_get(table, "index"))
        add_remote_index(a, json_get_text(index, "url"), class_of(index), where, step);
    JSON_EACH (url, json_get(table, "extra-index-url"))
        add_remote_index(a, json_text(url), OPTION_MORE_INDEX, where, step);
    JSON_EACH (url, json_get(table, "find-links"))
        add_remote_index(a, json_text(url), OPTION_LINKS, where, step);
}

void
manifest_uv_settings(struct arena *a, const struct json *settings, const char *where, struct step *step)
{
    add_indexes(a, settings, where, step);
    /* `uv pip` has a table of its own, with the same keys. */
    add_indexes(a, json_get(settings, "pip"), where, step);
}
