/* For lib/state alone: writes to the log's directory past the quotas. Others use lib/state/log_file.h. */
#ifndef PKGWICKET_LIB_STATE_LOG_WRITE_H
#define PKGWICKET_LIB_STATE_LOG_WRITE_H

#include "lib/base/error.h"

/* Opens a private file beside the log, and holds its lock until the descriptor is closed. -1 on failure. */
int log_open_locked(const char *name, struct error *error);
/* Both take a LINE that ends in a newline. The first appends all of it or nothing. */
MUST_USE bool log_write_line(const char *line, struct error *error);
void log_write_syslog(const char *line);

#endif
