/* Cargo's sparse index protocol. A release's entry is its line of the index, as it is. */
#ifndef PKGWICKET_REGISTRY_CRATES_SERVICE_PROTOCOL_H
#define PKGWICKET_REGISTRY_CRATES_SERVICE_PROTOCOL_H

#include "service/protocol.h"

/* The member that the gate adds to an entry, with the URL of its file. */
#define CRATES_FILE_KEY "pkgwicket-file"

extern const struct protocol crates_protocol;

void crates_project_load(const struct snapshot *snapshot, struct project *project);
/* Reads a file of the index. DOWNLOADS is the registry's template for its files' URLs. */
void crates_project_read(struct project *project, const struct blob *document, const char *downloads);

bool crates_index_serve(struct exchange *x, const char *target);

#endif
