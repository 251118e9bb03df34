/* One step of one request, from judging it to logging it. Every door runs its steps through job_run() or job_check().
 */
#ifndef PKGWICKET_RUNNER_JOB_JOB_H
#define PKGWICKET_RUNNER_JOB_JOB_H

#include "lib/command/order.h"
#include "lib/command/plan.h"
#include "lib/os/user.h"
#include "lib/policy/record.h"
#include "lib/state/client.h"
#include "lib/state/rules.h"
#include "runner/job/work.h"
#include "runner/recover.h"

/* What the door knows. */
struct request {
    const char *door;
    strv typed;
    struct user caller;
    strv env; /* the caller's */
    const struct rules *rules;
    bool tool;     /* the install tool's: canonical and timed even with the caller's own rights */
    int record_fd; /* gets a copy of the record, with its message; 0 for none */
    bool dry;      /* only judge */
};

struct job {
    struct arena *arena;
    const struct request *request;
    const struct policy *policy;
    struct step *step;
    const struct order *order; /* of an elevated step, once that has been judged */
    long long started;

    struct client client;
    const char *gate; /* "http://127.0.0.1:PORT" of this run; NULL until it is open */
    int port;
    const char *token;
    int fixed_port; /* 0 unless the service has it */
    const char *npm_registry;
    bool locking;
    const char *folder; /* through job_folder() */
    struct work work;   /* that folder, if it is root's */
    struct janitor janitor;

    strv env;           /* the manager's; the caller's until a driver changes it */
    strv registries;    /* pip: those that the command names, the first in the upstream's place */
    void *state;        /* the driver's */
    strv program;       /* through manager_argv() */
    int listener, lock; /* closed when the job ends; 0 for none */
    bool interrupted;   /* by a signal or the time limit: no more is started */
    int signal;         /* that ended the manager */

    verdictv stops; /* what prevents the install, or made it fail */
    verdictv filed; /* stops that have their ids already */
    strv notes;
    installedv expected;
    struct record record;
};

/* What differs between the managers. JUDGE adds stops; RUN is called only if there are none, and gives the exit status.
 */
struct driver {
    void (*judge)(struct job *job);
    int (*run)(struct job *job);
};

extern const struct driver apt_driver, pip_driver, npm_driver, uv_driver;

/* Not an exit status: the step needs no root after all, has been read again, and must be run with the caller's rights.
 */
enum { JOB_NEEDLESS_ROOT = -1 };

/* Returns the exit status. A step that fetches nothing replaces the process. */
int job_run(struct arena *a, const struct request *request, struct step *step);
/* Returns the stops, and runs nothing. */
verdictv job_check(struct arena *a, const struct request *request, struct step *step, installedv *expected);
/* Tells the caller and the log of a refusal that comes before any step. Returns its exit status. */
int job_refuse(struct arena *a, const struct request *request, const struct plan *plan, struct verdict verdict);

struct job job_start(struct arena *a, const struct request *request, struct step *step);
/* Files the holds, tells the caller, writes the record, and returns the exit status. */
int job_finish(struct job *job, int status);
void job_file_holds(struct job *job);
void job_release(struct job *job);

/* Returns whether the job may go on, which it may if VERDICT and all before it allow. */
bool job_add(struct job *job, struct verdict verdict);
bool job_fault(struct job *job, const struct error *error);
/* Opens the run with the service, once. */
MUST_USE bool job_open(struct job *job);
/* The answer, or NULL after adding a stop. The answer's own stops are added too. */
const struct json *job_ask(struct job *job, const struct json *request);
const struct json *job_ask_with(struct job *job, const struct json *request, int attached);
/* Makes the order, once. */
MUST_USE bool job_order(struct job *job);
/* Before the machine is changed: leaves the record in the work directory, for whoever finds the runner dead. */
MUST_USE bool job_keep_record(struct job *job);
/* A private folder that lasts as long as the job; NULL after adding a stop. */
const char *job_folder(struct job *job);
/* Writes a file there, and returns its path; or NULL after adding a stop. */
const char *job_write(struct job *job, const char *name, const char *text);
/* The address of the run's index for PATH, such as "npm/". */
const char *job_url(const struct job *job, const char *path);

#endif
