/* pip's requirement and constraint files: includes, options, hashes, comments, continuations and encodings. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_REQUIREMENTS_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_REQUIREMENTS_H

#include "lib/command/step.h"

enum { REQUIREMENTS_MAX_FILES = 200, REQUIREMENTS_MAX_BYTES = 16 << 20 };

struct requirements {
    /* Given by the caller: how a file is read, and what ${NAME} stands for. */
    bool (*read)(void *context, const char *path, struct buf *bytes, struct error *error);
    void *context;
    strv env;

    /* What has been read so far. */
    size_t files;
    size_t bytes;
};

/* Adds the packages, indexes and options in the file at PATH, and in those that it includes, to STEP. */
struct verdict requirements_read(struct arena *a, struct requirements *r, struct step *step, const char *path,
                                 bool constraint);

#endif
