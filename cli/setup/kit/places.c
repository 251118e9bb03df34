#include "cli/setup/kit/places.h"

#include "lib/base/url.h"
#include "lib/os/user.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *
places_gate_url(struct arena *a, const struct policy *policy, const char *path)
{
    return text_format(a, "http://127.0.0.1:%lld" URL_GATE_SEGMENT "/%s", policy->port, path);
}

static bool
is_own(const char *path)
{
    struct stat st;
    if (*path != '/' || stat(path, &st) < 0)
        return false;
    return st.st_uid == geteuid();
}

const char *
places_home(struct arena *a)
{
    const char *homes[] = { text_or(getenv("HOME"), ""), text_or(user_by_id(a, geteuid()).home, "") };
    for (size_t i = 0; i < COUNT(homes); i++)
        if (is_own(homes[i]))
            return homes[i];
    return NULL;
}

const char *
places_user_config(struct arena *a, const char *name)
{
    const char *directory = text_or(getenv("XDG_CONFIG_HOME"), "");
    if (*directory != '/')
        directory = text_path(a, text_or(places_home(a), "/"), ".config");
    return text_path(a, directory, name);
}
