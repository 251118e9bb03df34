/* What the plugin makes of one sudo command. It knows nothing of sudo's API beyond its lists of name=value. */
#ifndef PKGWICKET_PLUGIN_GATE_H
#define PKGWICKET_PLUGIN_GATE_H

#include "lib/os/program.h"
#include "lib/state/rules.h"

struct gate {
    struct arena arena;
    struct program_world world;
    struct rules rules;
    const char *user;
    strv caller_env, words;
    bool active;       /* the command is a package manager's, of a user who is not exempt */
    bool member;       /* of the group that sudoers grants the runner, and asking for root */
    bool preserve_env; /* -E */
    bool shell;        /* -s or -i */
    strv settings;     /* for sudoers */
    strv user_info;    /* likewise */
};

/* COMMAND is what follows sudo's own options. */
void gate_open(struct gate *gate, char *const settings[], char *const user_info[], char *const command[],
               char *const env[]);
/* A refusal, or ALLOW if the runner is to take over. RESOLVED, if given, is the program that sudoers has found. */
struct verdict gate_judge(struct gate *gate, char *const env_add[], const char *resolved);
strv gate_runner_argv(struct gate *gate);
/* sudoers' environment for the command, with what the runner needs to know of the caller. */
strv gate_runner_env(struct gate *gate, char *const env[]);
/* sudoers' description of the command, turned to the runner. */
strv gate_command_info(struct gate *gate, char *const info[]);
/* Logs the refusal, and returns its message. */
const char *gate_refuse(struct gate *gate, struct verdict verdict);

#endif
