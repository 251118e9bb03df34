/* Reading, writing and waiting on descriptors. On failure errno says why. */
#ifndef PKGWICKET_LIB_OS_FD_H
#define PKGWICKET_LIB_OS_FD_H

#include "lib/base/buf.h"

#include <sys/types.h>

/* Closes a descriptor when its variable leaves scope. */
#define AUTO_CLOSE __attribute__((cleanup(fd_close), unused))
/* Closes *FD unless it is negative, and makes it -1. errno stays as it is. */
void fd_close(int *fd);
/* As read(2), but a signal does not interrupt it. */
ssize_t fd_read(int fd, void *bytes, size_t len);
MUST_USE bool fd_write(int fd, const void *bytes, size_t len);
MUST_USE bool fd_puts(int fd, const char *s);
/* Appends everything up to the end of input. Fails with EFBIG beyond LIMIT bytes. */
MUST_USE bool fd_read_all(int fd, size_t limit, struct buf *out);
/* Waits until FD is ready for EVENTS, at most until DEADLINE on clock_ms(); 0 waits for ever. */
bool fd_wait(int fd, short events, long long deadline);

#endif
