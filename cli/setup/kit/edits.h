/*
 * Changes to other programs' files that can be taken back. Each is entered in set-up's record, with a copy of the file,
 * before it is made. A file that nobody has touched since gets its old bytes back; one that was edited keeps the edits,
 * and loses only the gate's settings.
 */
#ifndef PKGWICKET_CLI_SETUP_KIT_EDITS_H
#define PKGWICKET_CLI_SETUP_KIT_EDITS_H

#include "cli/setup/kit/syntax.h"
#include "lib/os/file.h"

enum { EDITS_VERSION = 1 };

typedef VEC(struct edit_setting) edit_settings;

/* TEXT without the gate's changes. */
typedef const char *edits_reverter(struct arena *a, const char *text);

/* A file whose name ends in .toml is TOML, and any other is INI. Without settings, this does nothing. */
MUST_USE bool edits_set_keys(const char *path, edit_settings settings, struct error *error);
/* For a file that its editor can also change back without the record, as REVERT does. */
MUST_USE bool edits_rewrite(const char *path, const char *text, edits_reverter *revert, struct error *error);
/* A file of the gate's own. Taking it back deletes it, unless the operator has edited it. */
MUST_USE bool edits_create(const char *path, const char *text, mode_t mode, const struct file_owner *owner,
                           struct error *error);
/* Takes back the change to PATH, if there is one. REVERT may be NULL. */
MUST_USE bool edits_undo(const char *path, edits_reverter *revert, struct error *error);
/* The files that are changed now. */
strv edits_paths(struct arena *a);

/* The record exists while the gate is set up. */
MUST_USE bool edits_begin(struct error *error);
void edits_end(void);

#endif
