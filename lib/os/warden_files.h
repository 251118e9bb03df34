/*
 * The files that a waiting system call names. The program can change its memory at any moment, so the warden does what
 * it allows itself, to the file that it has opened and checked.
 */
#ifndef PKGWICKET_LIB_OS_WARDEN_FILES_H
#define PKGWICKET_LIB_OS_WARDEN_FILES_H

#include "lib/base/text.h"

#include <linux/seccomp.h>

bool warden_call_names_file(const struct seccomp_notif *call);
/*
 * Might it change something in DIRECTORY, which has no links? A program can lie about its paths, so every call
 * that could make or move a link counts.
 */
bool warden_call_touches(const struct seccomp_notif *call, const char *directory);

bool warden_call_sets_metadata(const struct seccomp_notif *call);
/* Sets the mode or the times, if the file lies in one of WRITABLE, which have no links. Returns an errno, or 0. */
int warden_set_metadata(const struct seccomp_notif *call, strv writable);

#endif
