/*
 * Known malware: turns OSV records into a compact index, and looks releases up in it. Only MAL- records about PyPI
 * and npm packages count. An open feed points into the caller's bytes, and so does every id that it answers with.
 */
#ifndef PKGWICKET_CORE_ADVISORY_H
#define PKGWICKET_CORE_ADVISORY_H

#include "core/ecosystem.h"
#include "core/json.h"

#include <time.h>

/* The builder, and the index that it makes, live in the arena. */
struct advisory_builder;

struct advisory_builder *advisory_builder_new(struct arena *a);
/*
 * Takes one OSV record and copies what it needs. False only if it is no OSV record at all. Of two records with one
 * id the later `modified` wins, so a withdrawal counts in whatever order the two arrive.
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
    const unsigned char *slots;
    const char *entries;
    size_t slot_count, entries_len;
};

/* Checks the header and the length, in constant time. On failure FEED is the zero value. */
MUST_USE bool advisories_open(struct advisories *feed, const void *bytes, size_t len, struct error *error);
/* Checks every byte: for use once, before an index is put in place. */
MUST_USE bool advisories_verify(const void *bytes, size_t len, struct error *error);
/*
 * The id of an advisory that lists the release and is not among IGNORED_IDS, or NULL. With a NULL version, only one
 * that covers every version. It allocates nothing, and stays within the bytes even if they are corrupt.
 */
const char *advisories_find(const struct advisories *feed, enum ecosystem e, const char *normal_name,
                            const char *version, strv ignored_ids);

#endif
