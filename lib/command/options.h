/*
 * A manager's options as a table, and what a command gave of them.
 *
 * A table is a list of classes. Each class lists its options, separated by spaces; '|' joins an option's spellings,
 * the canonical one first; a single letter is a short option; a final '=' means that it takes a value.
 */
#ifndef PKGWICKET_LIB_COMMAND_OPTIONS_H
#define PKGWICKET_LIB_COMMAND_OPTIONS_H

#include "lib/policy/verdict.h"

enum option_class {
    OPTION_OWN,        /* fine with the caller's own rights; refused for a manager that runs as root */
    OPTION_KEEP,       /* reaches a root manager */
    OPTION_DROP,       /* harmless, but the canonical argv has no use for it */
    OPTION_REFUSE,     /* would switch the gate off, with any rights */
    OPTION_INDEX,      /* replaces the registry */
    OPTION_MORE_INDEX, /* adds a registry */
    OPTION_LINKS,      /* a page or directory of files */
    OPTION_FILE,       /* a file of requirements */
    OPTION_CONSTRAINT, /* a file of versions, which installs nothing itself */
    OPTION_PACKAGE,    /* one more thing to install */
    OPTION_EDITABLE,   /* a project to install so that edits to it take effect */
};

struct option_row {
    enum option_class class;
    const char *options; /* NULL ends the table */
};

struct option_def {
    const char *name; /* canonical, without dashes */
    enum option_class class;
    bool takes_value;
    bool unknown; /* not in the table, or given a value that it does not take */
};

struct given {
    struct option_def option;
    const char *value; /* NULL for a flag */
    bool negated;
    const char *typed;
};

typedef VEC(struct given) givenv;

/* A command's words after the program's name. */
struct words {
    givenv options;
    strv operands;      /* the verb is the first */
    size_t options_end; /* where more options can be put: before "--", or a command to run, or at the end */
};

MUST_USE bool option_find(struct arena *a, const struct option_row *table, const char *spelling,
                          struct option_def *def);
/* Finds the one option with a long spelling that starts with PREFIX. */
MUST_USE bool option_find_abbreviated(struct arena *a, const struct option_row *table, const char *prefix,
                                      struct option_def *def);

/* The canonical names of the options in one class, in the table's order. */
strv option_names(struct arena *a, const struct option_row *table, enum option_class class);
/* A new table with the rows of FIRST, and then those of SECOND. Of two options with one spelling, the first counts. */
const struct option_row *option_tables_join(struct arena *a, const struct option_row *first,
                                            const struct option_row *second);

/* The last use of one of the space-separated canonical NAMES, or NULL. */
const struct given *words_last(const struct words *words, const char *names);
bool words_flag(const struct words *words, const char *names);
const char *words_value(const struct words *words, const char *names);

/* How a program of the getopt family reads its words. */
struct getopt_style {
    const struct option_row *table;
    /* As Python's optparse: a long option may be abbreviated, and the '=' in -o=x is part of the value. */
    bool abbreviations;
    /* Is the rest a command of its own, now that these are the operands? May be NULL. */
    bool (*ends_options)(const struct words *words);
};

/* For ends_options: the first operand does. */
bool words_at_operand(const struct words *words);

/* An unknown option is recorded as an unknown flag; the caller decides what that means. */
struct verdict words_getopt(struct arena *a, const struct getopt_style *style, strv args, struct words *words);

/* "--name", "--no-name" or "--name=value". */
const char *given_canonical(struct arena *a, const struct given *given);
struct verdict given_refuse(struct arena *a, const struct given *given, const char *why);
/* The refusal of an option that is fine only with the caller's own rights. */
struct verdict given_refuse_for_root(struct arena *a, const struct given *given);
/* Refuses what is never allowed, and if ELEVATED what root may not get. Appends the options to keep to KEPT. */
struct verdict words_screen(struct arena *a, const struct words *words, bool elevated, givenv *kept);

#endif
