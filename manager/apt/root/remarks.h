/* What the caller should know after an install, as root's own apt would have done otherwise. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_REMARKS_H
#define PKGWICKET_MANAGER_APT_ROOT_REMARKS_H

#include "runner/job/job.h"

/* The services that packages have put on this machine. */
strv apt_services_present(struct arena *a);
/* Says how each that is not among those from BEFORE may be started. */
void apt_remark_on_services(struct job *job, strv before);
/* Names the recommended packages that were LEFT_OUT. This comes last. */
void apt_remark_on_recommends(struct job *job, strv left_out);

#endif
