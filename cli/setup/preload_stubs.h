/*
 * A 32-bit program reads the same /etc/ld.so.preload as a 64-bit one, and complains of a library that is not its kind.
 * So each gets an empty library of its own.
 */
#ifndef PKGWICKET_CLI_SETUP_PRELOAD_STUBS_H
#define PKGWICKET_CLI_SETUP_PRELOAD_STUBS_H

#include "lib/base/buf.h"

#include <elf.h>

struct preload_stub {
    const char *directory; /* what that loader puts for $LIB */
    Elf32_Half machine;
    Elf32_Word flags;
};

/* Those that can run beside this architecture, up to one without a directory. */
extern const struct preload_stub preload_stubs[];

struct buf preload_stub_render(struct arena *a, const struct preload_stub *stub);

#endif
