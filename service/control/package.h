/* The verdict on one package of a "judge" request, in one registry. */
#ifndef PKGWICKET_SERVICE_CONTROL_PACKAGE_H
#define PKGWICKET_SERVICE_CONTROL_PACKAGE_H

#include "service/run/run.h"

/* What the request says of it. */
struct asked {
    const char *name;   /* as it was sent */
    const char *range;  /* "" for any */
    const char *source; /* where a lockfile says that its file lies, or NULL */
    strv hashes;
    bool typed, conditional, locked;
    bool hashed;      /* a file of requirements lists its hashes */
    bool rerouted;    /* its file is asked of the gate, whatever SOURCE says */
    bool unsatisfied; /* the manager has already found nothing for the range */
    bool build;       /* the command asks for it to be built */
};

/* What is found besides the verdict. */
struct finding {
    const char *version; /* the one that would be installed */
    struct verdict observed;
    bool build;
};

struct asked package_asked(struct arena *a, const struct json *package);
/* Its results live in the view's arena. FINDING is left as it is if no release passes. */
struct verdict package_judge(const struct view *view, const struct asked *asked, struct run_options options,
                             struct finding *finding);

#endif
