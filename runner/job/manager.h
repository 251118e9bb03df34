/* Starts a step's manager, with the right program and environment, and watches over it. */
#ifndef PKGWICKET_RUNNER_JOB_MANAGER_H
#define PKGWICKET_RUNNER_JOB_MANAGER_H

#include "lib/os/sandbox.h"
#include "runner/job/job.h"

#include <signal.h>

enum { EXIT_TIME_LIMIT = 124, EXIT_NOT_INSTALLED = 127 };

/* The words before the manager's arguments: root's own manager, or the caller's next one on PATH. None if it is
 * missing. */
strv manager_argv(struct job *job);
/* CANONICAL, with those words in the place of its first. */
strv manager_command(struct job *job, strv canonical);
int manager_missing(struct job *job);
/* Replaces the process with the command as typed. */
int manager_exec(struct job *job);
/* The typed arguments, with MORE after the last option. */
strv manager_typed_args(struct job *job, strv more);
/* Starts the job's environment from empty, for an elevated step. False after adding a stop. */
MUST_USE bool manager_clean_env(struct job *job);
/* Keeps the caller's proxy, if there is one, away from the gate's addresses. */
void manager_bypass_proxy(struct job *job);

struct launch {
    strv args;
    strv shown;              /* for the log, where that differs from what is run */
    bool unlogged;           /* a step of the gate's own */
    bool hushed;             /* its output is only kept */
    bool withheld;           /* its standard error is only kept */
    const char *commit_file; /* if the manager has made this file, it must be left to finish */
    int inherited;           /* a descriptor that it gets as number 3; 0 for none */

    /* For a process in a stage, these take the place of ARGS and the job's environment. */
    const struct sandbox *sandbox;
    const struct user *user;
    strv argv, env;
    const char *cwd;

    struct buf output; /* the end of its standard error; if hushed, of all its output */
};

/* Runs the manager to its end, within the job's time. Returns its exit status, or the gate's for stopping it. */
int manager_run(struct job *job, struct launch *launch);
/* Sets the signal mask to BASE, with those blocked that must not end the runner before the record is written. */
void manager_block_signals(const sigset_t *base);
/* When the job's time is up, on clock_ms(); 0 for never. */
long long manager_deadline(const struct job *job);
/* If a signal ended a manager with the caller's own rights, ends this process with it too. */
void manager_pass_on_signal(const struct job *job);

#endif
