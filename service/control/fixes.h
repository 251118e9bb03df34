/* Names the held release that would fix a vulnerability, where a manager has been shown none that does. */
#ifndef PKGWICKET_SERVICE_CONTROL_FIXES_H
#define PKGWICKET_SERVICE_CONTROL_FIXES_H

#include "service/run/question.h"

/* Each of the request's "packages" has a name, its installed version, and the range that is "vulnerable". */
void fixes_judge(struct question *q);

#endif
