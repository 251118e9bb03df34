/*
 * The part of the shell's language that can be carried out without a shell: words, quotes, ";", "&&", "||", and
 * redirections that open no file but /dev/null.
 */
#ifndef PKGWICKET_LIB_BASE_SHELL_H
#define PKGWICKET_LIB_BASE_SHELL_H

#include "lib/base/text.h"

enum shell_condition {
    SHELL_ALWAYS,
    SHELL_IF_SUCCESS, /* "&&" stands before it */
    SHELL_IF_FAILURE, /* "||" does */
};

enum shell_stream { SHELL_STDIN, SHELL_STDOUT, SHELL_STDERR, SHELL_NULL };

/* Where each standard descriptor leads, in terms of those that the shell was given. */
struct shell_streams {
    enum shell_stream of[SHELL_NULL];
};

#define SHELL_UNREDIRECTED ((struct shell_streams){ { SHELL_STDIN, SHELL_STDOUT, SHELL_STDERR } })

struct shell_command {
    strv words;
    enum shell_condition condition;
    struct shell_streams streams;
    bool has_glob; /* a word ends in an unquoted star after a slash, and has been left as it is */
};

typedef VEC(struct shell_command) shell_commands;

/* False if SCRIPT has anything else: expansions, other globs and redirections, pipes, comments. */
MUST_USE bool shell_parse(struct arena *a, const char *script, shell_commands *commands);
bool shell_is_redirected(struct shell_streams streams);
/* The streams of a command that has INNER, in a shell that was started with OUTER. */
struct shell_streams shell_streams_within(struct shell_streams outer, struct shell_streams inner);
/* Splits at white space with quotes alone, as Python's shlex does. False on an open quotation. */
MUST_USE bool shell_split(struct arena *a, const char *text, strv *words);
const char *shell_join(struct arena *a, strv words);

#endif
