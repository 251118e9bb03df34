#include "manager/apt/grammar/frontends.h"

static bool
is_apt(const char *name)
{
    return text_among(name, "apt apt-get");
}

static bool
is_dpkg(const char *name)
{
    return text_among(name, "dpkg");
}

/* dpkg's installs are apt's installs of local files. Whatever else it does is not the gate's business. */
static bool
dpkg_installs(strv args)
{
    EACH (word, args) {
        if (text_among(*word, "--install --unpack"))
            return true;
        const char *letters = text_after(*word, "-");
        if (text_only(letters, "iEGRBON") && strchr(letters, 'i'))
            return true;
    }
    return false;
}

const struct frontend apt_frontend = { .manager = "apt", .is_named = is_apt };
const struct frontend dpkg_frontend = { .manager = "apt", .is_named = is_dpkg, .is_gated = dpkg_installs };
