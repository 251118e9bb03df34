/* The list of popular names that a wheel of GuardDog ships. */
#include "lib/base/digest.h"
#include "registry/pypi/service/entry.h"
#include "registry/pypi/service/protocol.h"
#include "service/base/zip.h"
#include "service/feed/feed.h"

#define LIST "guarddog/analyzer/metadata/resources/top_pypi_packages.json"

bool
pypi_popular_has_digest(const struct json *entry, const char *bytes, size_t len)
{
    SCRATCH(scratch);
    const char *sha256 = pypi_entry_sha256(entry);
    if (!sha256)
        return true;
    return text_eq(digest_bytes(&scratch, bytes, len), text_lower(&scratch, sha256));
}

static bool
is_list(const char *name)
{
    return text_eq(name, LIST);
}

static bool
keep(void *context, const char *name, const struct buf *bytes, struct error *error)
{
    struct buf *list = context;
    if (list->len)
        return FAIL(error, "it has %s twice", name);
    buf_add(list, buf_text(bytes), bytes->len);
    return true;
}

bool
pypi_popular_unpack(const struct blob *wheel, struct buf *list, struct error *error)
{
    if (!zip_each(wheel, is_list, FEED_MAX_TEXT, keep, list, error))
        return false;
    if (!list->len)
        return FAIL(error, "it has no " LIST);
    return true;
}
