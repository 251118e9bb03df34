/* pkgwicketd's one-shot mode, which turns published data into what root stores. */
#ifndef PKGWICKET_SERVICE_FEED_FEED_H
#define PKGWICKET_SERVICE_FEED_FEED_H

#include "lib/state/feed_protocol.h"
#include "service/base/fetch.h"

enum { FEED_MAX_TEXT = 128 << 20 };

/* Returns the exit status. */
int feed_main(const char *kind);

/* The policy and the network's settings; NULL if they cannot be had. It lasts as long as the process. */
struct snapshot *feed_snapshot(struct error *error);
/* The caller frees BODY. */
MUST_USE bool feed_download(const char *url, struct blob *body, struct error *error);
/* A text file's bytes, decoded; or NULL. */
const char *feed_text(struct arena *a, const struct blob *file, struct error *error);

struct osv_reading {
    struct advisory_builder *builder;
    size_t records, other_files;
};

/* Takes a record, a list of them, or a ZIP archive of such files. Other JSON is counted and skipped. */
MUST_USE bool feed_osv_read(struct osv_reading *reading, const char *name, const struct blob *file,
                            struct error *error);

/* The text of the list that the ecosystem's default package ships, or NULL. *ORIGIN names the release. */
const char *feed_popular_default(struct arena *a, const struct ecosystem *e, const char **origin, struct error *error);

#endif
