/* Carries the holds on scripts from the shell to the caller, as npm hides what a dependency's script prints. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_REPORT_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_REPORT_H

#include "runner/job/job.h"

struct script_report {
    struct verdict hold;
    const char *directory; /* the package's */
    bool optional;
};

typedef VEC(struct script_report) script_reports;

/* In the shell. It goes to the file that ENV names; past the wrappers, it is filed and told at once. */
void script_report_send(struct arena *a, const struct script_report *report, const struct rules *rules, strv env);
/* Those in TEXT whose package is still there. */
script_reports script_reports_read(struct arena *a, const char *text);

#endif
