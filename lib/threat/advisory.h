/*
 * Known malware: turns OSV records into a compact index, and looks releases up in it. Only MAL- records about the
 * ecosystems with an osv_name count. An open feed points into the caller's bytes, and so does every id that it answers
 * with.
 */
#ifndef PKGWICKET_LIB_THREAT_ADVISORY_H
#define PKGWICKET_LIB_THREAT_ADVISORY_H

#include "lib/base/json.h"
#include "lib/policy/ecosystem.h"

#include <time.h>

/* The builder, and the index that it makes, live in the arena. */
struct advisory_builder;

struct advisory_builder *advisory_builder_new(struct arena *a);
/*
 * Takes one OSV record and copies what it needs. False only if it is no OSV record at all. Of two records with one
 * id the later `modified` wins, and at a tie the withdrawn one. GIT ranges are left out, and a range with a
 * bound that is no version lists only the versions that it names as affected.
 */
MUST_USE bool advisory_add(struct advisory_builder *b, const struct json *record, struct error *error);
/* How many advisories the index would hold. */
size_t advisory_builder_count(const struct advisory_builder *b);
/* The bytes of the index. They mean the same on every machine. */
struct buf advisory_builder_finish(struct advisory_builder *b, time_t now);

/* The zero value is no feed, which lists nothing. */
struct advisories {
    time_t built;
    size_t count;
    /* The rest is private. */
    const unsigned char *buckets;
    const char *entries;
    size_t bucket_count, entries_len;
};

/* Checks the header and the length, in constant time. On failure FEED is the zero value. */
MUST_USE bool advisories_open(struct advisories *feed, const void *bytes, size_t len, struct error *error);
/* Checks every byte: for use once, before an index is put in place. */
MUST_USE bool advisories_verify(const void *bytes, size_t len, struct error *error);
/*
 * The id of an advisory that lists the release and is not among IGNORED_IDS, or NULL. With a NULL version, only one
 * that covers every version. It allocates nothing, and stays within the bytes even if they are corrupt.
 */
const char *advisories_find(const struct advisories *feed, const struct ecosystem *e, const char *normal_name,
                            const char *version, strv ignored_ids);

/*
 * Private: the index's layout, for its writer and its reader alone. Numbers are little-endian.
 *
 *   header     INDEX_HEADER bytes, with the fields below
 *   buckets    one offset into the entries for each bucket, then the end of the last
 *   entries    grouped by table_hash(name) modulo the number of buckets
 *   checksum   SHA-256 of all that, in hexadecimal
 *
 * An entry is a row of NUL-terminated strings: the package's name, the advisory's id, any number of terms, and "".
 * The name starts with a mark for its ecosystem, and a term with one from enum index_term.
 */
#ifdef ADVISORY_LAYOUT

#define INDEX_MAGIC "pkgwMAL\n"

enum { INDEX_FORMAT = 1, INDEX_WORD = 8, INDEX_OFFSET = 4, INDEX_CHECKSUM = 64 };

/* Where the header's fields lie. Each is a word. */
enum { INDEX_AT_FORMAT = 8, INDEX_AT_BUILT = 16, INDEX_AT_COUNT = 24, INDEX_AT_BUCKETS = 32, INDEX_AT_LENGTH = 40 };
enum { INDEX_HEADER = 48 };

enum index_term {
    TERM_EVERY = '*',
    TERM_VERSION = '=',
    /* A range is this or the mark of a struct range_type, then its events in any order, and TERM_RANGE_END. */
    TERM_ECOSYSTEM_RANGE = 'E',
    TERM_INTRODUCED = 'i', /* with no version: before every version */
    TERM_FIXED = 'f',
    TERM_LAST_AFFECTED = 'a',
    TERM_LIMIT = 'l', /* with no version: after every version */
    TERM_RANGE_END = '.',
};

/* 0 for an ecosystem that the index does not cover. */
static inline char
index_mark(const struct ecosystem *e)
{
    if (!e)
        return 0;
    return e->advisory_mark;
}

#endif

#endif
