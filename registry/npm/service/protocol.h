/* The row of service/table.c for npm's registries, and the functions in it that other files here define. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_PROTOCOL_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_PROTOCOL_H

#include "service/protocol.h"

extern const struct protocol npm_protocol;

/* project.c */
void npm_packument_load(const struct snapshot *snapshot, struct project *project);
/* Reads the registry's document for one name. */
void npm_packument_read(struct project *project, const struct blob *document);

/* programs.c */
extern const struct program npm_programs[];

/* popular.c */
bool npm_popular_has_digest(const struct json *entry, const char *bytes, size_t len);
bool npm_popular_unpack(const struct blob *tarball, struct buf *list, struct error *error);

#endif
