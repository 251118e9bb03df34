/* The text of a requirements file: from its bytes to the lines that pip would parse. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_REQUIREMENTS_TEXT_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_REQUIREMENTS_TEXT_H

#include "lib/base/text.h"

/* The file's lines as they stand. False if it is not text, or pip might decode it differently. */
MUST_USE bool requirements_decode(struct arena *a, const struct buf *bytes, strv *lines);
/*
 * The line that starts at LINES.v[*AT], with its continuations, without its comment, with spaces for tabs, and with
 * ${NAME} taken from ENV. Moves *AT past it.
 */
const char *requirements_next_line(struct arena *a, strv lines, size_t *at, strv env);

#endif
