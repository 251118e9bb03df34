/* The programs through which apt is used. */
#ifndef PKGWICKET_MANAGER_APT_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_APT_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend apt_frontend, dpkg_frontend;

#endif
