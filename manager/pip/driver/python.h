/* What pip's driver and uv's share. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_PYTHON_H
#define PKGWICKET_MANAGER_PIP_DRIVER_PYTHON_H

#include "runner/job/manager.h"

/* Reads the step's requirement, constraint and pylock files, and the manifests of the project folders that it names. */
bool python_read_files(struct job *job);
/* Adds each address in the space-separated URLS to the step's indexes. */
void python_add_indexes(struct job *job, const char *urls, enum option_class class, const char *where);
/* Judges the step's lists, indexes, foreign sources and packages, in that order. */
bool python_judge(struct job *job);
/*
 * pip names the requirements behind a conflict only on standard output, which is not ours to read. So if the gate has
 * hidden something from a run that FAILED so, RERUN repeats it, and the requirements are judged.
 */
void python_explain_conflict(struct job *job, const struct json *report, const struct launch *failed,
                             int (*rerun)(void *context, struct launch *launch), void *context);

#endif
