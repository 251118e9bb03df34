/* The locales that a locale-gen order names. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_LOCALES_H
#define PKGWICKET_MANAGER_APT_ROOT_LOCALES_H

#include "runner/job/job.h"

/* Their lines in the system's list of supported locales. Adds a stop for each that it lacks. */
strv locales_find(struct job *job);
/* Turns those LINES on in /etc/locale.gen. Ubuntu's locale-gen does so itself, and Debian's ignores its arguments. */
MUST_USE bool locales_enable(struct arena *a, strv lines, struct error *error);

#endif
