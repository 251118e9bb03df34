/* Takes one file out of an npm tarball. */
#include "registry/npm/service/tarball.h"
#include "service/feed/feed.h"

struct search {
    const char *name;
    struct buf *bytes;
    bool found;
};

static bool
is_sought(void *context, const char *name)
{
    const struct search *search = context;
    return !search->found && text_eq(name, search->name);
}

static void
take(void *context, const char *name, const struct buf *bytes)
{
    struct search *search = context;
    (void)name;
    search->found = true;
    buf_add(search->bytes, bytes->data, bytes->len);
}

bool
feed_tar_member(const struct blob *archive, const char *name, struct buf *bytes, struct error *error)
{
    struct search search = { name, bytes, false };
    const struct tarball_visitor visitor = { is_sought, take, &search, FEED_MAX_TEXT };
    if (!tarball_each(archive, &visitor, error))
        return false;
    return search.found || FAIL(error, "it has no %s", name);
}
