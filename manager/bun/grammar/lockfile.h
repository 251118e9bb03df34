/* What a bun.lock pins, and the URLs in it. */
#ifndef PKGWICKET_MANAGER_BUN_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_BUN_GRAMMAR_LOCKFILE_H

#include "lib/base/table.h"
#include "lib/command/step.h"

/* It is JSON with trailing commas and comments. NULL for any other TEXT. */
const struct json *bun_lock_parse(struct arena *a, const char *text);
/* Appends its packages to STEP. Those for another CPU are left out, unless that is NULL. */
struct verdict lockfile_bun(struct arena *a, const struct json *lock, const char *cpu, struct step *step);
/* The URL of each release by NAME@VERSION. It is "" for one that comes from whichever registry bun is given. */
struct table bun_lock_urls(struct arena *a, const struct json *lock);
/* TEXT without the gate's URLs. A release gets what URLS has for it, or else its place in the policy's registry. */
const char *bun_lock_without_gate(struct arena *a, const char *text, const struct table *urls,
                                  const struct policy *policy);

#endif
