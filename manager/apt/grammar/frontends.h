/* The programs through which apt is used, and those of the maintenance commands that go with it. */
#ifndef PKGWICKET_MANAGER_APT_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_APT_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

#define APT_LOCALE_GEN "/etc/locale.gen"
#define APT_LISTS "/var/lib/apt/lists"

extern const struct frontend apt_frontend, dpkg_frontend;
extern const struct frontend empty_lists_frontend, dpkg_configure_frontend, dpkg_architecture_frontend,
    locale_gen_frontend, locale_edit_frontend, ldconfig_frontend, ca_certificates_frontend, service_frontend;

#endif
