/* The list of a commit's changes, as it lies in the work directory, and carrying it out or taking it back. */
#ifndef PKGWICKET_RUNNER_ROOT_CHANGES_H
#define PKGWICKET_RUNNER_ROOT_CHANGES_H

#include "lib/base/text.h"

/* The values are written into the list. */
enum change_kind {
    CHANGE_REMOVE_FILE = 'f',
    CHANGE_REMOVE_TREE = 't',
    CHANGE_REMOVE_EMPTY = 'e',
    CHANGE_MOVE = 'm', /* whatever is in the way goes */
};

struct change {
    enum change_kind kind;
    const char *path;
    const char *temporary; /* "" unless it is a move */
};

typedef VEC(struct change) changev;

/* DIRECTORY is the work directory. The list appears in it whole, or not at all. */
MUST_USE bool changes_propose(const char *directory, changev changes, struct error *error);
/* From here on the proposed changes are carried out, whatever happens to this process. */
MUST_USE bool changes_decide(const char *directory, struct error *error);
/* Takes back a list that is only proposed, and carries out one that is decided. */
MUST_USE bool changes_settle(const char *directory, struct error *error);

#endif
