/* What pip's driver and uv's share. */
#ifndef PKGWICKET_RUNNER_PYTHON_H
#define PKGWICKET_RUNNER_PYTHON_H

#include "runner/job.h"

/* Reads the step's requirement, constraint and pylock files, and the manifests of the project folders that it names. */
bool python_read_files(struct job *job);
/* Adds each address in the space-separated URLS to the step's indexes. */
void python_add_indexes(struct job *job, const char *urls, enum option_class class, const char *where);
/* Judges the step's lists, indexes, foreign sources and packages, in that order. */
bool python_judge(struct job *job);

#endif
