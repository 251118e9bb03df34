/* What the files of apt's grammar share. */
#ifndef PKGWICKET_MANAGER_APT_GRAMMAR_PARSE_H
#define PKGWICKET_MANAGER_APT_GRAMMAR_PARSE_H

#include "lib/command/step.h"

enum apt_truth { APT_NEITHER, APT_FALSE, APT_TRUE };

/* What apt makes of WORD as a truth value. WORD may be NULL. */
enum apt_truth apt_truth(struct arena *a, const char *word);
/* Reads ARGS as apt's option parser does. An option that lacks its value is recorded with none. */
void apt_words(struct arena *a, strv args, struct words *words);
/* Gives each of the step's options its final class, and screens them. */
struct verdict apt_review_options(struct arena *a, struct step *step);
/* Puts --no-install-recommends before the options that the step keeps. */
void apt_default_to_no_recommends(struct arena *a, struct step *step);

/* These are a grammar's parse(), one for each frontend. */
struct verdict apt_parse(struct arena *a, struct step *step);
struct verdict dpkg_parse(struct arena *a, struct step *step);

#endif
