#include "lib/os/program.h"

#include "lib/os/file.h"
#include "lib/state/layout.h"

#include <sys/stat.h>

bool
program_is_wrapper(const char *path)
{
    SCRATCH(scratch);
    const char *real = file_real(&scratch, path);
    return real && text_eq(text_basename(real), "pkgwicket");
}

const char *
program_find(struct arena *a, const char *name, const char *path)
{
    strv folders = strchr(name, '/') ? STRV(a, ".") : text_split(a, path, ":");
    EACH (folder, folders) {
        const char *file = strchr(name, '/') ? name : text_format(a, "%s/%s", *folder, name);
        struct stat st;
        if (stat(file, &st) == 0 && S_ISREG(st.st_mode) && (st.st_mode & 0111) &&
            (text_eq(text_basename(name), "pkgwicket") || !program_is_wrapper(file)))
            return file;
    }
    return NULL;
}

const char *
program_system_path(struct arena *a, const struct policy *policy)
{
    return policy && policy->path.n ? text_format(a, "%s:%s", strv_join(a, policy->path, ":"), SYSTEM_PATH)
                                    : SYSTEM_PATH;
}

const char *
program_find_system(struct arena *a, const char *name, const struct policy *policy)
{
    return program_find(a, name, program_system_path(a, policy));
}
