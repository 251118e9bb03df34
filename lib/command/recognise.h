/*
 * Finds the package managers in a command. It sees through VAR=value, env, timeout and their like, and through `sh -c`
 * with a string that needs no shell. Every sudo runs this, so it needs no policy and no library but libc.
 */
#ifndef PKGWICKET_LIB_COMMAND_RECOGNISE_H
#define PKGWICKET_LIB_COMMAND_RECOGNISE_H

#include "lib/base/text.h"

#include <time.h>

enum { RECOGNISE_MAX_STEPS = 50 };

/* One of the programs through which a manager is used. Two are the same if their pointers are. */
struct frontend {
    const char *manager;
    bool (*is_named)(const char *program);
    /* Are these arguments the gate's business? NULL if all are. */
    bool (*is_gated)(strv args);
};

/* A program that can be told to run a manager. */
struct interpreter {
    bool (*is_named)(const char *program);
    /* The name of what WORDS tell it to run, or NULL. *LENGTH is how many words lead up to that one's arguments. */
    const char *(*target)(strv words, size_t *length);
};

/* manager/frontend_table.c has these. Each ends with NULL. */
extern const struct frontend *const frontend_table[];
extern const struct interpreter *const interpreter_table[];
/* manager/unjudged_table.c: is this an install by a package manager that the gate cannot judge? */
bool unjudged_manager_installs(const char *program, strv args);

/* One run of one manager, as it was typed. */
struct typed_step {
    const struct frontend *frontend;
    strv program; /* the words before the manager's arguments */
    strv args;
    strv env;
    time_t timeout;     /* asked for with timeout(1); 0 for none */
    bool after_success; /* it runs only if the step before it has succeeded */
};

struct recognition {
    VEC(struct typed_step) steps;
    const char *unjudged_manager; /* one that the command would run, or NULL */
};

/* How links are read. Start one as zero to take every name at its word. */
struct link_reader {
    /* The file that PROGRAM leads to through its links, or NULL. */
    const char *(*follow)(struct arena *a, const void *context, const char *program);
    const void *context;
};

/* False unless every command in WORDS is a package manager's. */
MUST_USE bool recognise(struct arena *a, struct link_reader links, strv words, struct recognition *found);

/* These go by the last part of PROGRAM, and give NULL for any other name. */
const struct frontend *frontend_named(const char *program);
const struct interpreter *interpreter_named(const char *program);
/* Is NAME the STEM, alone or with a version such as 3.13t after it? */
bool program_name_has_stem(const char *name, const char *stem);

#endif
