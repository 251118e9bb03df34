/* The list of popular names that the tarball of npm-high-impact ships. */
#include "lib/base/digest.h"
#include "registry/npm/service/protocol.h"
#include "registry/npm/service/tarball.h"
#include "service/feed/feed.h"

#define LIST "package/lib/top.js"

bool
npm_popular_has_digest(const struct json *entry, const char *bytes, size_t len)
{
    SCRATCH(scratch);
    const char *sha512 = text_after(json_get_text(json_get(entry, "dist"), "integrity"), "sha512-");
    if (!sha512)
        return true;

    SHA2_CTX state;
    uint8_t sum[SHA512_DIGEST_LENGTH];
    SHA512Init(&state);
    SHA512Update(&state, (const uint8_t *)bytes, len);
    SHA512Final(sum, &state);
    struct buf wanted = text_base64_decode(&scratch, sha512);
    return wanted.len == sizeof(sum) && memcmp(wanted.data, sum, sizeof(sum)) == 0;
}

struct search {
    struct buf *list;
    bool found;
};

static bool
is_sought(void *context, const char *name)
{
    const struct search *search = context;
    return !search->found && text_eq(name, LIST);
}

static void
take(void *context, const char *name, const struct buf *bytes)
{
    struct search *search = context;
    (void)name;
    search->found = true;
    buf_add(search->list, bytes->data, bytes->len);
}

bool
npm_popular_unpack(const struct blob *tarball, struct buf *list, struct error *error)
{
    struct search search = { .list = list };
    const struct tarball_visitor visitor = { is_sought, take, &search, FEED_MAX_TEXT };
    if (!tarball_each(tarball, &visitor, error))
        return false;
    if (!search.found)
        return FAIL(error, "it has no " LIST);
    return true;
}
