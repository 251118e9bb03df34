#define ADVISORY_LAYOUT
#include "lib/threat/advisory.h"

#include "lib/base/digest.h"
#include "lib/base/table.h"
#include "registry/npm/semver.h"

/* The strings of one bucket. */
struct cursor {
    const char *at, *end;
};

/* The events of one kind that a version has passed. */
struct passed {
    const char *latest;
    size_t count;
};

/* One range, as it is applied to a version. */
struct trial {
    int (*compare)(const char *x, const char *y);
    struct passed introduced, fixed, last_affected;
    bool limited, below_a_limit;
};

static uint64_t
number_at(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

bool
advisories_open(struct advisories *feed, const void *bytes, size_t len, struct error *error)
{
    const unsigned char *header = bytes;
    *feed = (struct advisories){ 0 };
    if (len < INDEX_HEADER + INDEX_CHECKSUM || memcmp(header, INDEX_MAGIC, INDEX_WORD) != 0)
        return FAIL(error, "it is not a malware index");
    if (number_at(header + INDEX_AT_FORMAT, INDEX_WORD) != INDEX_FORMAT)
        return FAIL(error, "the malware index was built by another version of pkgwicket");

    uint64_t buckets = number_at(header + INDEX_AT_BUCKETS, INDEX_WORD);
    uint64_t entries_len = number_at(header + INDEX_AT_LENGTH, INDEX_WORD);
    if (!buckets || buckets > UINT32_MAX || entries_len > UINT32_MAX ||
        len != INDEX_HEADER + (buckets + 1) * INDEX_OFFSET + entries_len + INDEX_CHECKSUM)
        return FAIL(error, "the malware index is cut short or damaged");

    feed->built = (time_t)number_at(header + INDEX_AT_BUILT, INDEX_WORD);
    feed->count = (size_t)number_at(header + INDEX_AT_COUNT, INDEX_WORD);
    feed->buckets = header + INDEX_HEADER;
    feed->bucket_count = (size_t)buckets;
    feed->entries = (const char *)feed->buckets + (buckets + 1) * INDEX_OFFSET;
    feed->entries_len = (size_t)entries_len;
    return true;
}

bool
advisories_verify(const void *bytes, size_t len, struct error *error)
{
    SCRATCH(a);
    struct advisories feed;
    struct digest digest;
    if (!advisories_open(&feed, bytes, len, error))
        return false;
    digest_start(&digest);
    digest_add(&digest, bytes, len - INDEX_CHECKSUM);
    if (memcmp(digest_finish(&a, &digest), feed.entries + feed.entries_len, INDEX_CHECKSUM) != 0)
        return FAIL(error, "the malware index does not match its checksum");
    return true;
}

static struct cursor
bucket_of(const struct advisories *feed, const char *name)
{
    const unsigned char *bucket = feed->buckets + table_hash(name) % feed->bucket_count * INDEX_OFFSET;
    uint64_t start = number_at(bucket, INDEX_OFFSET), end = number_at(bucket + INDEX_OFFSET, INDEX_OFFSET);
    if (start > end || end > feed->entries_len)
        start = end = 0;
    return (struct cursor){ feed->entries + start, feed->entries + end };
}

/* "" once the bucket is used up, and for a string that runs over its end. */
static const char *
next_string(struct cursor *c)
{
    const char *s = c->at, *nul = memchr(s, '\0', (size_t)(c->end - s));
    c->at = nul ? nul + 1 : c->end;
    return nul ? s : "";
}

/* "" and NULL, which stand for the beginning and for no event, come before every version. */
static int
order(const struct trial *t, const char *x, const char *y)
{
    int x_rank = !x ? 0 : !*x ? 1 : 2, y_rank = !y ? 0 : !*y ? 1 : 2;
    return x_rank == 2 && y_rank == 2 ? t->compare(x, y) : x_rank - y_rank;
}

static void
pass(const struct trial *t, struct passed *passed, const char *bound)
{
    passed->count++;
    if (order(t, bound, passed->latest) > 0)
        passed->latest = bound;
}

static void
apply(struct trial *t, char event, const char *bound, const char *version)
{
    int side = order(t, version, bound);
    if (event == TERM_INTRODUCED && side >= 0)
        pass(t, &t->introduced, bound);
    else if (event == TERM_FIXED && side >= 0)
        pass(t, &t->fixed, bound);
    else if (event == TERM_LAST_AFFECTED && side > 0)
        pass(t, &t->last_affected, bound);
    else if (event == TERM_LIMIT) {
        t->limited = true;
        t->below_a_limit |= !*bound || side < 0;
    }
}

/* The latest event that the version has passed decides, so the events need no sorting. */
static bool
range_covers(struct cursor *c, const struct ecosystem *e, bool semver, const char *version)
{
    struct trial t = { .compare = semver && semver_valid(version) ? semver_compare : e->compare };
    for (const char *term = next_string(c); *term && *term != TERM_RANGE_END; term = next_string(c))
        apply(&t, *term, term + 1, version);
    if ((t.limited && !t.below_a_limit) || order(&t, t.introduced.latest, t.last_affected.latest) <= 0)
        return false;
    /* Fixed and introduced in one version: either two spans touch, or one is empty. */
    int side = order(&t, t.introduced.latest, t.fixed.latest);
    return side ? side > 0 : t.introduced.count > t.fixed.count;
}

static bool
term_covers(struct cursor *c, const char *term, const struct ecosystem *e, const char *version)
{
    if (*term == TERM_EVERY || !version)
        return *term == TERM_EVERY;
    if (*term == TERM_SEMVER_RANGE || *term == TERM_ECOSYSTEM_RANGE)
        return range_covers(c, e, *term == TERM_SEMVER_RANGE, version);
    return *term == TERM_VERSION && ecosystem_same_version(e, term + 1, version);
}

const char *
advisories_find(const struct advisories *feed, const struct ecosystem *e, const char *normal_name, const char *version,
                strv ignored_ids)
{
    if (!feed->bucket_count || !index_mark(e) || !normal_name)
        return NULL;
    for (struct cursor c = bucket_of(feed, normal_name); c.at < c.end;) {
        const char *name = next_string(&c), *id = next_string(&c);
        bool wanted = *name == index_mark(e) && text_eq(name + 1, normal_name) && !strv_has(ignored_ids, id);
        for (const char *term = next_string(&c); *term; term = next_string(&c))
            if (wanted && term_covers(&c, term, e, version))
                return id;
    }
    return NULL;
}
