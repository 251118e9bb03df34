/* Clocks, randomness, standard streams, and what a process does first. */
#ifndef PKGWICKET_LIB_OS_SYSTEM_H
#define PKGWICKET_LIB_OS_SYSTEM_H

#include "lib/base/text.h"

/* Closes a descriptor when its variable leaves scope. */
#define AUTO_CLOSE __attribute__((cleanup(fd_close), unused))
void fd_close(int *fd);
MUST_USE bool fd_write(int fd, const void *bytes, size_t len);
MUST_USE bool fd_puts(int fd, const char *s);
/* Appends everything up to the end of input. Fails with EFBIG beyond LIMIT bytes. */
MUST_USE bool fd_read_all(int fd, size_t limit, struct buf *out);
/* Waits until FD is ready for EVENTS, at most until DEADLINE on clock_ms(); 0 waits for ever. */
bool fd_wait(int fd, short events, long long deadline);

/* Fills ERROR with "cannot ...: " and errno's text, and is false. */
#define FAIL_ERRNO(error, ...) (error_from_errno((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_from_errno(struct error *error, const char *format, ...);

/* Monotonic, and it goes on while the machine sleeps. */
long long clock_ms(void);
/* LEN random hexadecimal digits. */
const char *random_hex(struct arena *a, size_t len);

/* For programs, not the plugin: opens missing standard descriptors, and makes running out of memory a refusal. */
void program_start(void);
/* One line on standard error, after "pkgwicket: ", with control characters and secrets made harmless. */
PRINTF_LIKE(1, 2) void say(const char *format, ...);
/* TEXT and a newline on standard error, as it is. */
void say_text(const char *text);

#endif
