/* What people have decided about holds, and the format in which that is stored. */
#ifndef PKGWICKET_LIB_POLICY_DECISION_H
#define PKGWICKET_LIB_POLICY_DECISION_H

#include "lib/policy/verdict.h"

enum { DECISIONS_VERSION = 1 };

struct decision {
    const char *id;
    bool approved;
    struct subject subject;
    const char *pin; /* the commit or digest that an approved URL had */
    strv files;      /* the digests of the files that an approved release had */
    const char *by, *why;
    time_t time, until; /* UNTIL is 0 for ever */
};

typedef VEC(struct decision) decisionv;

MUST_USE bool decisions_parse(struct arena *a, const char *text, decisionv *decisions, struct error *error);
const char *decisions_render(struct arena *a, decisionv decisions);
struct json *decision_to_json(struct arena *a, const struct decision *decision);
/* The decision on SUBJECT that is in force at NOW, or NULL. */
const struct decision *decisions_find(decisionv decisions, const struct subject *subject, time_t now);
/*
 * Files can be added to a release, so an approval covers those of its time: the ones that it lists, or if it lists
 * none, those that were PUBLISHED before it. A rejection covers all.
 */
bool decision_covers(const struct decision *decision, const char *file, time_t published);
/* The refusal that replaces a hold that was rejected. */
struct verdict decision_refusal(struct arena *a, const struct decision *decision);
/* The approvals and rejections in force at NOW, as a policy file. */
const char *decisions_export(struct arena *a, decisionv decisions, time_t now);

#endif
