/* The part of lib/os/spawn.h that undoes what a caller has done to resource limits. */
#include "lib/os/spawn.h"

#include <sys/param.h>
#include <sys/resource.h>

enum { MIB = 1 << 20 };

static const struct limit {
    unsigned resource;
    rlim_t least;  /* with a lower hard limit, nothing is installed */
    rlim_t enough; /* the soft limit goes no higher */
    const char *name;
} limits[] = {
    { RLIMIT_FSIZE, 64UL * MIB, RLIM_INFINITY, "file size" }, { RLIMIT_AS, 256UL * MIB, RLIM_INFINITY, "memory" },
    { RLIMIT_DATA, 256UL * MIB, RLIM_INFINITY, "data size" }, { RLIMIT_CPU, 60, RLIM_INFINITY, "processor time" },
    { RLIMIT_NPROC, 0, RLIM_INFINITY, "processes" },          { RLIMIT_NOFILE, 64, 8192, "open files" },
    { RLIMIT_STACK, MIB, 8UL * MIB, "stack size" },
};

static bool
restore(const struct limit *limit, struct error *error)
{
    struct rlimit value;
    if (getrlimit(limit->resource, &value) < 0)
        return FAIL_ERRNO(error, "read the limit on %s", limit->name);
    if (value.rlim_max < limit->least)
        return FAIL(error, "the hard limit on %s is too low to install safely", limit->name);

    value.rlim_cur = MIN(value.rlim_max, limit->enough);
    if (setrlimit(limit->resource, &value) < 0)
        return FAIL_ERRNO(error, "restore the limit on %s", limit->name);
    return true;
}

bool
spawn_restore_limits(struct error *error)
{
    for (size_t i = 0; i < COUNT(limits); i++)
        if (!restore(&limits[i], error))
            return false;
    return true;
}
