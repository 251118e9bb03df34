/*
 * What the part of the plugin that every sudo loads asks of the part that judges, pkgwicket-judge.so. That one needs
 * libconfig and PCRE2, and is loaded only for a package manager's command, or for a member of the gate's group
 * whom sudoers may leave no other way.
 */
#ifndef PKGWICKET_PLUGIN_JUDGE_H
#define PKGWICKET_PLUGIN_JUDGE_H

#include "lib/command/caller_links.h"

#define JUDGE_SYMBOL "pkgwicket_judge"
/* Set for the `sudo -l` with which the judge, as root, asks sudoers about a caller. */
#define JUDGE_LISTING_VARIABLE "PKGWICKET_LISTING"

/* Raised with any change below, as an upgrade can replace one part after sudo has loaded the other. */
enum { JUDGE_VERSION = 3 };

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

    /* These ask sudoers, and grant nothing. Is the runner all that it allows the caller? In doubt, no. */
    bool (*is_gate_only)(const struct judge_caller *caller);
    /* Does it deny them WORDS as they were typed? In doubt, no. */
    bool (*is_denied)(const struct judge_caller *caller, strv words);
    /*
     * sudo finds a manager's wrapper first, which a rule for the manager's own path does not match. Returns that path
     * if only it is allowed, or NULL. RUNAS has sudo's -u and -g.
     */
    const char *(*allowed_path)(const struct judge_caller *caller, strv runas, strv words);
    /* Records that sudoers has denied a gate-only caller PROGRAM, and returns the line that explains it. */
    const char *(*note_denial)(const struct judge_caller *caller, const char *program);
};

/* NULL if it cannot be loaded. */
const struct judge *judge_load(struct error *error);

#endif
