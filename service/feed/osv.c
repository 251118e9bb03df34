/* Finds the OSV records in a file. */
#include "service/base/zip.h"
#include "service/feed/feed.h"

static bool
take_record(struct osv_reading *r, const struct json *record, struct error *error)
{
    r->records++;
    return advisory_add(r->builder, record, error);
}

/* A repository of records has other JSON files too. One that claims to be an advisory has to be one. */
static bool
take_value(struct osv_reading *r, const char *name, const struct json *value, struct error *error)
{
    const struct json *list = json_is(value, JSON_ARRAY) ? value : json_get(value, "vulns");
    const struct json *first = list ? json_first(list) : value;
    if (!text_starts(text_basename(name), "MAL-") && !text_starts(json_get_text(first, "id"), "MAL-") &&
        !(json_get_text(first, "id") && json_get(first, "modified"))) {
        r->other_files++;
        return true;
    }
    JSON_EACH (record, list)
        if (!take_record(r, record, error))
            return false;
    return list || take_record(r, value, error);
}

static bool
take_text(struct osv_reading *r, const char *name, const char *text, struct error *error)
{
    SCRATCH(scratch);
    const struct json *value = json_parse(&scratch, text);
    return value ? take_value(r, name, value, error) : FAIL(error, "it is not whole JSON");
}

static bool
is_json_member(const char *name)
{
    return text_ends(name, ".json") && *text_basename(name) != '.' && !strstr(name, "/.");
}

static bool
take_member(void *reading, const char *name, const struct buf *bytes, struct error *error)
{
    SCRATCH(scratch);
    struct error why;
    return take_text(reading, name, text_decode(&scratch, buf_text(bytes), bytes->len), &why) ||
           FAIL(error, "%s: %s", name, why.text);
}

bool
feed_osv_read(struct osv_reading *reading, const char *name, const struct blob *file, struct error *error)
{
    SCRATCH(scratch);
    if (text_eq(blob_text(&scratch, file, 0, 2), "PK"))
        return zip_each(file, is_json_member, FEED_MAX_TEXT, take_member, reading, error);
    const char *text = feed_text(&scratch, file, error);
    return text && take_text(reading, name, text, error);
}
