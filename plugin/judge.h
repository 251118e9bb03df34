/*
 * What the part of the plugin that every sudo loads asks of the part that judges, pkgwicket-judge.so. That one needs
 * libconfig and PCRE2, and is loaded only for a package manager's command.
 */
#ifndef PKGWICKET_PLUGIN_JUDGE_H
#define PKGWICKET_PLUGIN_JUDGE_H

#include "lib/command/caller_links.h"

#define JUDGE_SYMBOL "pkgwicket_judge"

/* Raised with any change below, as an upgrade can replace one part after sudo has loaded the other. */
enum { JUDGE_VERSION = 1 };

struct judge_caller {
    const char *name;
    struct caller_ids ids;
    strv groups;
};

/* The zero value refuses. */
struct judgement {
    bool allowed;        /* the runner is to take over */
    const char *reason;  /* otherwise: the reason's word, */
    const char *message; /* and what the caller is told */
};

struct judge {
    int version;
    /* Reads the policy. OUT_OF_MEMORY must not return. */
    void (*open)(void (*out_of_memory)(void));
    /* False if the policy leaves this caller, or a manager that the gate cannot judge, to sudoers alone. */
    bool (*applies)(const struct judge_caller *caller, bool unjudged_manager);
    /* A refusal has been logged when this returns. */
    struct judgement (*judge)(const struct judge_caller *caller, strv words);
};

/* NULL if it cannot be loaded. */
const struct judge *judge_load(struct error *error);

#endif
