/* Linked only into the programs that bring their own glibc to a machine that has another C library, or an older one. */
#include "lib/os/system.h"
#include "lib/policy/verdict.h"

#include <errno.h>
#include <nss.h>
#include <sys/prctl.h>
#include <unistd.h>

/*
 * The machine's nsswitch.conf names modules that were built for its own C library. These sources are part of glibc
 * itself, so no module is ever loaded; they are also the ones that musl reads.
 */
__attribute__((constructor)) static void
stand_alone(void)
{
    static const struct {
        const char *database, *sources;
    } lookups[] = { { "passwd", "files" },
                    { "group", "files" },
                    { "initgroups", "files" },
                    { "services", "files" },
                    { "hosts", "files dns" } };

    for (size_t i = 0; i < COUNT(lookups); i++) {
        if (__nss_configure_lookup(lookups[i].database, lookups[i].sources) != 0) {
            say("the C library cannot be told where to look up %s.", lookups[i].database);
            _exit(EXIT_UNAVAILABLE);
        }
    }

    /* A program that was handed to the loader would go by the loader's name. */
    prctl(PR_SET_NAME, program_invocation_short_name, 0, 0, 0);
}
