#include "manager/npm/driver/gyp.h"

#include "lib/os/file.h"

#define ADDON_API "node-addon-api"

const char *
npm_gyp_headers(struct arena *a, const char *node)
{
    const char *real = file_real(a, node);
    if (!real)
        return NULL;
    const char *prefix = text_dirname(a, text_dirname(a, real));
    if (!file_exists(text_path(a, prefix, "include/node/node.h")))
        return NULL;
    return prefix;
}

const char *
npm_gyp_landing(struct arena *a, const char *package)
{
    if (!file_exists(text_path(a, package, "binding.gyp")))
        return NULL;
    const char *found = file_nearest(a, package, "node_modules/" ADDON_API);
    if (!found)
        return NULL;

    /* One step short of the node_modules that has both. */
    const char *below = text_after(package, text_format(a, "%s/", text_dirname(a, found)));
    if (!below || !strchr(below, '/'))
        return NULL;
    const char *step = text_slice(a, package, (size_t)(strchr(below, '/') - package));
    return text_path(a, step, ADDON_API);
}
