#include "lib/command/caller_links.h"

#include "lib/state/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

static bool
resolve_as(const struct caller_ids *caller, const char *path, char real[PATH_MAX])
{
    gid_t own_gid = getegid();
    setfsgid(caller->gid);
    setfsuid(caller->uid);

    /* setfsuid() reports no failure. Given an invalid id, it returns the one in force. */
    bool changed = (uid_t)setfsuid((uid_t)-1) == caller->uid;
    bool resolved = changed && realpath(path, real);

    setfsuid(0);
    setfsgid(own_gid);
    return resolved;
}

const char *
caller_real_path(struct arena *a, const struct caller_ids *caller, const char *path)
{
    char real[PATH_MAX];
    bool resolved;
    if (geteuid() == 0)
        resolved = resolve_as(caller, path, real);
    else
        resolved = realpath(path, real) != NULL;
    return resolved ? text_copy(a, real) : NULL;
}

static const char *
follow(struct arena *a, const void *caller, const char *program)
{
    if (strchr(program, '/'))
        return caller_real_path(a, caller, program);

    strv directories = text_split(a, SYSTEM_PATH, ":");
    EACH (directory, directories) {
        const char *file = text_path(a, *directory, program);
        struct stat st;
        if (lstat(file, &st) < 0)
            continue;
        if (!S_ISLNK(st.st_mode))
            return NULL;
        return caller_real_path(a, caller, file);
    }
    return NULL;
}

struct link_reader
caller_link_reader(const struct caller_ids *caller)
{
    return (struct link_reader){ follow, caller };
}
