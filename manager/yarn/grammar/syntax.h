/* The syntax of yarn 1's yarn.lock and .yarnrc. */
#ifndef PKGWICKET_MANAGER_YARN_GRAMMAR_SYNTAX_H
#define PKGWICKET_MANAGER_YARN_GRAMMAR_SYNTAX_H

#include "lib/base/json.h"

enum { YARN_SYNTAX_MAX_DEPTH = 8 };

/*
 * An object of strings and objects, as YAML would give it: a key that lists several names has ", " between them. What
 * is no entry or lies too deep is left out, and so are the marks of a merge conflict. TEXT may be NULL.
 */
const struct json *yarn_syntax_parse(struct arena *a, const char *text);

#endif
