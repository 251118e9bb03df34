/*
 * Changes to other programs' files that can be taken back. Each is journalled, with a copy of the file, before it is
 * made. A file that nobody has touched since gets its old bytes back; one that was edited keeps the edits, and loses
 * only the gate's settings.
 */
#ifndef PKGWICKET_CLI_SETUP_EDITS_H
#define PKGWICKET_CLI_SETUP_EDITS_H

#include "lib/base/json.h"

#include "lib/os/file.h"

enum { EDITS_VERSION = 1 };

struct edit_setting {
    const char *section, *key;
    const char *line; /* NULL removes the key */
};

typedef VEC(struct edit_setting) edit_settings;

MUST_USE bool edits_set_keys(const char *path, edit_settings settings, struct error *error);
/* For a file that its editor can also change back without the journal, as UNDO does. */
MUST_USE bool edits_rewrite(const char *path, const char *text, const char *(*undo)(struct arena *, const char *),
                            struct error *error);
/* A file of the gate's own. Taking it back deletes it, unless the operator has edited it. */
MUST_USE bool edits_create(const char *path, const char *text, mode_t mode, const struct file_owner *owner,
                           struct error *error);
/* Takes back the change to PATH, if there is one. UNDO may be NULL. */
MUST_USE bool edits_undo(const char *path, const char *(*undo)(struct arena *, const char *), struct error *error);
/* For a file that is the gate's whoever edits it, and so needs no journal. */
MUST_USE bool edits_put(const char *path, const char *text, mode_t mode, struct error *error);
MUST_USE bool edits_delete(const char *path, struct error *error);
/* The files that are changed now. */
strv edits_paths(struct arena *a);
/* The journal exists while the gate is set up. */
MUST_USE bool edits_begin(struct error *error);
void edits_end(void);

#endif
