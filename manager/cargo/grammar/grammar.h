/* cargo's command line. Only the options that bear on what it fetches are understood. */
#ifndef PKGWICKET_MANAGER_CARGO_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_CARGO_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "manager/cargo/grammar/frontends.h"

enum cargo_kind {
    CARGO_OTHER,    /* an alias, or a program cargo-VERB, which may call cargo again */
    CARGO_IDLE,     /* fetches nothing */
    CARGO_USES,     /* fetches what the project's lockfile pins, and first brings that up to date */
    CARGO_EDITS,    /* changes the manifest or the lockfile, and downloads no crate */
    CARGO_INSTALLS, /* resolves and builds a program, with no lockfile of the project's */
    CARGO_UNJUDGED, /* installs in a way that the gate cannot follow */
};

extern const struct grammar cargo_grammar;

enum cargo_kind cargo_kind_of(const char *verb);
/* The "+TOOLCHAIN" that rustup takes from the start of the arguments: one word, or none. */
strv cargo_toolchain(struct arena *a, const struct step *step);
/* Where the verb stands among the step's arguments; their number if it has none. */
size_t cargo_verb_position(struct arena *a, const struct step *step);
/* Each use of the option NAME, as its two words. */
strv cargo_option_words(struct arena *a, const struct step *step, const char *name);

/* The repository at URL as a package. REF is NULL for the default branch, and NAME may be. */
struct package cargo_git_package(struct arena *a, const char *name, const char *url, const char *ref);

#endif
