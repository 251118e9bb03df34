/*
 * Files that are fetched before a manager asks for them. Each is kept, and freed, with its project. Being here says
 * nothing about a file's verdict: that is made when it is served.
 */
#ifndef PKGWICKET_SERVICE_STORE_AHEAD_H
#define PKGWICKET_SERVICE_STORE_AHEAD_H

#include "service/store/project.h"

enum ahead_part { AHEAD_WHOLE, AHEAD_END /* the last bytes, or all that there are */ };

/* Fetches it, unless that has been tried. NULL if it is large or cannot be had. */
const struct blob *ahead_fetch(const struct snapshot *snapshot, const struct project *project, const char *url,
                               enum ahead_part part);
/* The whole file if it has been fetched, or is being so; or NULL. */
const struct blob *ahead_find(const struct project *project, const char *url);
void ahead_free(struct project *project);

#endif
