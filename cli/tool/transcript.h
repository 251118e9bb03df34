/*
 * What the managers print during an install. It goes to a file in memory: a pipe would break under a manager that must
 * finish though the caller has gone, such as dpkg.
 */
#ifndef PKGWICKET_CLI_TOOL_TRANSCRIPT_H
#define PKGWICKET_CLI_TOOL_TRANSCRIPT_H

#include "lib/base/text.h"

enum { TRANSCRIPT_KEPT_BYTES = 65536 };

/* A descriptor to append to, or -1 with errno. */
int transcript_open(void);
/* Its end, as plain text. What lies before that is given back to the system. */
const char *transcript_read(struct arena *a, int fd);

const char *transcript_last_line(struct arena *a, const char *text);
/* A byte that is not UTF-8 counts as one character. */
const char *transcript_last_characters(const char *text, size_t wanted);

#endif
