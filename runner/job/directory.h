/* A private directory that lasts as long as a job. Each of these gives NULL or false after adding a stop. */
#ifndef PKGWICKET_RUNNER_JOB_DIRECTORY_H
#define PKGWICKET_RUNNER_JOB_DIRECTORY_H

#include "runner/job/job.h"

const char *job_directory(struct job *job);
/* Writes a file there that only this user can read, and returns its path. */
const char *job_write(struct job *job, const char *name, const char *text);

/* The path of a new file under given/, which a build user may read. NAME may have one directory in it. */
const char *job_given_path(struct job *job, const char *name);
const char *job_give(struct job *job, const char *name, const char *text);

/* Before the machine is changed: leaves the record there, for whoever finds the runner dead. */
MUST_USE bool job_keep_record(struct job *job);
/* Once the record is in the log. */
void job_forget_record(struct job *job);
void job_remove_directory(struct job *job);

#endif
