/*
 * The package managers that the gate cannot judge. manager/unjudged_table.c has them. It allocates nothing and is
 * quick, as it is asked about programs that have nothing to do with the gate. PROGRAM is a name, and not a path.
 */
#ifndef PKGWICKET_LIB_COMMAND_UNJUDGED_H
#define PKGWICKET_LIB_COMMAND_UNJUDGED_H

#include "lib/base/text.h"

/* In an install's environment: the families whose installs are being recorded further up, with spaces between. */
#define UNJUDGED_VARIABLE "PKGWICKET_UNJUDGED"

/* One name for the programs that call each other, such as bundle and gem; NULL for any other program. */
const char *unjudged_manager_named(const char *program);
/* Is this one of its installs? */
bool unjudged_manager_installs(const char *program, strv args);
/* Could it be? For sudo, where an install's verb counts wherever it stands. */
bool unjudged_manager_may_install(const char *program, strv args);
/* For a build that fetches what it lacks, the NAME=VALUE that keeps it from that; otherwise NULL. */
const char *unjudged_manager_offline(const char *program, strv args);

/* Each row's programs that get a wrapper, with spaces between, and then NULL. A name that ends in '*' is a prefix. */
const char *unjudged_manager_programs(size_t row);
/* Where their own installers put them, besides the system's directories; as a PATH. */
extern const char unjudged_manager_places[];

#endif
