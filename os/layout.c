#include "os/layout.h"

#include "core/text.h"

#define STATE LOCALSTATEDIR "/lib/pkgwicket"
#define RUN RUNSTATEDIR "/pkgwicket"

const struct layout *
layout(void)
{
    static const struct layout installed = {
        .owner = 0,
        .cli = BINDIR "/pkgwicket",
        .plugin = PKGLIBEXECDIR "/pkgwicket.so",
        .runner = PKGLIBEXECDIR "/pkgwicket-run",
        .service = PKGLIBEXECDIR "/pkgwicketd",
        .apt_helper = PKGLIBEXECDIR "/pkgwicket-apt",
        .toml_helper = PKGLIBEXECDIR "/pkgwicket-toml",
        .apt_hook = PKGLIBEXECDIR "/apt-hook",
        .script_shell = PKGLIBEXECDIR "/script-shell",
        .wrappers = PKGLIBEXECDIR "/wrappers",
        .policy = SYSCONFDIR "/pkgwicket/policy.d",
        .network = SYSCONFDIR "/pkgwicket/network.conf",
        .state = STATE,
        .setup = STATE "/setup.json",
        .decisions = STATE "/decisions.json",
        .feed = STATE "/malware.index",
        .pending = STATE "/pending",
        .log = LOCALSTATEDIR "/log/pkgwicket",
        .cache = LOCALSTATEDIR "/cache/pkgwicket",
        .run = RUN,
        .socket = RUN "/socket",
        .launch_policy = RUN "/launch.conf",
        .launch_network = RUN "/network.conf",
    };
    return &installed;
}

const char *
layout_popular(struct arena *a, const char *ecosystem)
{
    return text_format(a, "%s/popular-%s.txt", layout()->state, ecosystem);
}
