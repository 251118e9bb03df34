/* The service's answers to an entry point's questions: before a manager runs, and after it has. */
#ifndef PKGWICKET_SERVICE_CONTROL_JUDGE_H
#define PKGWICKET_SERVICE_CONTROL_JUDGE_H

#include "service/run/question.h"

/* For each of "packages": the release that would be installed, or why none may be. */
void judge_packages(struct question *q);
/* What the index stopped and hid during the run, and what that means for the releases in "installed". */
void judge_report(struct question *q);

#endif
