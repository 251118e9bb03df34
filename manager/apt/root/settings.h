/* How root's apt is started. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_SETTINGS_H
#define PKGWICKET_MANAGER_APT_ROOT_SETTINGS_H

#include "runner/job/job.h"

/* apt's settings for the gate's own binary cache. */
strv apt_cache_settings(struct arena *a);
/* Completes the job's environment, and gives the options that the gate adds to the canonical argv. */
MUST_USE bool apt_prepare(struct job *job, strv *options);

#endif
