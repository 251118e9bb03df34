#include "registry/pypi/service/wheel.h"

#include "lib/command/step.h"
#include "registry/pypi/names.h"
#include "service/base/zip.h"

#include <strings.h>

enum { MAX_METADATA = 16 << 20 };

static void
add_requirement(struct arena *a, const char *field, packagev *requirements)
{
    static const char name[] = "requires-dist";
    if (strncasecmp(field, name, strlen(name)) != 0 || !strchr(field, ':'))
        return;
    const char *text = text_trim(a, strchr(field, ':') + 1);
    struct package package;
    if (verdict_stops(pip_spec(a, text, &package)) || !package.name) {
        if (!strpbrk(text, "@/") && !strstr(text, "=?"))
            return;
        package = (struct package){ .typed = text, .range = "", .origin = ORIGIN_URL, .source = text };
    }
    PUSH(a, *requirements, package);
}

/* The headers are an e-mail's: a line that starts with a space continues one, and an empty line ends them. */
void
wheel_read_metadata(struct arena *a, const char *text, packagev *requirements)
{
    struct buf field = { .arena = a };
    for (size_t len = 1; len;) {
        len = strcspn(text, "\r\n");
        if (*text != ' ' && *text != '\t') {
            add_requirement(a, buf_text(&field), requirements);
            buf_clear(&field);
        }
        buf_add(&field, text, len);
        text += len + (text[len] != '\0') + text_starts(text + len, "\r\n");
    }
}

struct reading {
    struct arena *arena;
    packagev *requirements;
    size_t found;
};

static bool
is_metadata(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash && strstr(name, "-info/") == slash - 5 &&
           (strcasecmp(slash, "/METADATA") == 0 || strcasecmp(slash, "/PKG-INFO") == 0);
}

static bool
take_metadata(void *context, const char *name, const struct buf *bytes, struct error *error)
{
    struct reading *r = context;
    if (++r->found > 10 || strlen(buf_text(bytes)) != bytes->len)
        return FAIL(error, "%s is not a wheel's metadata", name);
    wheel_read_metadata(r->arena, buf_text(bytes), r->requirements);
    return true;
}

bool
wheel_read(struct arena *a, const struct blob *wheel, packagev *requirements, struct error *error)
{
    struct reading r = { a, requirements, 0 };
    return zip_each(wheel, is_metadata, MAX_METADATA, take_metadata, &r, error) &&
           (r.found || FAIL(error, "it has no METADATA"));
}

void
wheel_read_end(struct arena *a, const struct blob *end, packagev *requirements)
{
    struct error ignored;
    (void)!zip_each_in_end(end, is_metadata, MAX_METADATA, take_metadata, &(struct reading){ a, requirements, 0 },
                           &ignored);
}

const char *
wheel_metadata_url(struct arena *a, const char *url)
{
    int len = (int)strcspn(url, "?#");
    return text_format(a, "%.*s.metadata%s", len, url, url + len);
}

bool
wheel_fetch_requirements(struct arena *a, const struct snapshot *s, const struct json *entry, packagev *requirements,
                         struct error *error)
{
    const char *url = text_or(json_get_text(entry, "url"), "");
    bool separate = json_get(entry, "core-metadata") != NULL;
    struct fetch f = { .kind = FETCH_FILE, .url = separate ? wheel_metadata_url(a, url) : url };
    bool ok = fetch_ok(a, s, &f, error);
    if (ok && separate)
        wheel_read_metadata(
            a, text_or(blob_text(a, &f.body, 0, f.body.len < MAX_METADATA ? f.body.len : MAX_METADATA), ""),
            requirements);
    else if (ok)
        ok = wheel_read(a, &f.body, requirements, error);
    blob_free(&f.body);
    return ok;
}
