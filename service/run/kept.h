/*
 * The releases that a run's caller has installed already. The index lists them in spite of a hold, so that the manager
 * leaves them alone. That is only the caller's word, so their files are still refused.
 */
#ifndef PKGWICKET_SERVICE_RUN_KEPT_H
#define PKGWICKET_SERVICE_RUN_KEPT_H

#include "service/run/question.h"

/* Notes the request's "releases". With "everything", a manager that only looks is shown every release that is held. */
void kept_note(struct question *q);
/* Lets them pass in VIEW, unless they are refused. */
void kept_apply(struct run *run, struct view *view);

#endif
