#include "registry/npm/paths.h"

#include "lib/base/url.h"

#define TARBALL_SUFFIX ".tgz"

bool
npm_release_at(struct arena *a, const char *url, struct npm_release_name *release)
{
    const char *path = url_decode(a, text_slice(a, url, strcspn(url, "?#")));
    if (!text_ends(path, TARBALL_SUFFIX))
        return false;

    /* The registry's own path may have the mark too. */
    const char *mark = NULL;
    for (const char *at = strstr(path, "/-/"); at; at = strstr(at + 1, "/-/"))
        mark = at;
    if (!mark)
        return false;

    const char *directory = text_slice(a, path, (size_t)(mark - path));
    const char *base = text_basename(directory);
    const char *ending = text_after(text_after(text_basename(path), base), "-");
    if (!text_ends(ending, TARBALL_SUFFIX))
        return false;
    release->version = text_slice(a, ending, strlen(ending) - strlen(TARBALL_SUFFIX));

    const char *scope = text_basename(text_dirname(a, directory));
    release->name = base;
    if (text_starts(scope, "@"))
        release->name = text_format(a, "%s/%s", scope, base);
    return true;
}
