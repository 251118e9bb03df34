#include "manager/apt/root/aftermath.h"

#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/state/layout.h"
#include "manager/apt/root/hook.h"

enum { QUERY_SECONDS = 60 };

static bool
dpkg_has(struct arena *a, const struct installed *package)
{
    struct buf output = { .arena = a };
    struct error ignored;
    const struct spawn query = { .argv = STRV(a, "/usr/bin/dpkg-query", "--show",
                                              "--showformat=${Version} ${db:Status-Status}\\n", "--", package->name),
                                 .env = STRV(a, "PATH=" DISTRIBUTION_PATH),
                                 .in = SPAWN_NULL,
                                 .err = SPAWN_NULL };
    if (spawn_capture(query, QUERY_SECONDS, &output, &ignored) != 0)
        return false;
    return strv_has(text_lines(a, buf_text(&output)), text_format(a, "%s installed", package->version));
}

/* apt has held the directory's lock, so it has ended. Its hook has noted what dpkg was given. */
struct aftermath
apt_aftermath(struct arena *a, const char *directory)
{
    const struct json *noted = file_json(a, text_path(a, directory, APT_OUTCOME));
    if (!noted || json_first(json_get(noted, "stops")))
        return (struct aftermath){ .began = false };

    installedv given = installed_from_json(a, json_get(noted, "installed"));
    installedv installed = { 0 };
    EACH (package, given)
        if (dpkg_has(a, package))
            PUSH(a, installed, *package);
    return (struct aftermath){
        .began = true,
        .ok = installed.n == given.n,
        .installed = installed_to_json(a, installed),
        .shortfall = "the runner was interrupted after dpkg had begun, and dpkg did not install everything.",
    };
}
