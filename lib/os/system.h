/* Randomness, and what a process does first. This header brings the others that every program uses. */
#ifndef PKGWICKET_LIB_OS_SYSTEM_H
#define PKGWICKET_LIB_OS_SYSTEM_H

#include "lib/base/text.h"
#include "lib/os/clock.h"
#include "lib/os/fd.h"
#include "lib/os/say.h"

/* LEN random hexadecimal digits. */
const char *random_hex(struct arena *a, size_t len);

/* For programs, not the plugin: opens missing standard descriptors, and makes running out of memory a refusal. */
void program_start(void);

#endif
