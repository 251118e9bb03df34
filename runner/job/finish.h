/* The end of a job: its holds are filed, its record is written, and the caller is told. */
#ifndef PKGWICKET_RUNNER_JOB_FINISH_H
#define PKGWICKET_RUNNER_JOB_FINISH_H

#include "runner/job/job.h"

/* Does all of that and releases the job. STATUS is the manager's; the result is the request's exit status. */
int job_finish(struct job *job, int status);

/* For a job that leaves no record: moves its stops to those that are filed, which gives each hold its id. */
void job_file_holds(struct job *job);
void job_release(struct job *job);

#endif
