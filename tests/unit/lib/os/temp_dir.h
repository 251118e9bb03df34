/* A directory for tests that need files. It is removed when the program ends. */
#ifndef PKGWICKET_TESTS_UNIT_LIB_OS_TEMP_DIR_H
#define PKGWICKET_TESTS_UNIT_LIB_OS_TEMP_DIR_H

#include "tests/unit/suite.h"

#include <sys/types.h>

/* A new, empty directory, by a path without links. */
const char *temp_dir_new(void);
/* Makes NAME in DIRECTORY, with the directories on the way, and returns its path. */
const char *temp_dir_put(const char *directory, const char *name, const char *text, mode_t mode);
const char *temp_dir_link(const char *directory, const char *name, const char *target);
/* Skips the test for others than root, whose files are not trusted. */
void temp_dir_need_root(void);

#endif
