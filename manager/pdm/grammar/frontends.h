/* PDM's program. */
#ifndef PKGWICKET_MANAGER_PDM_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_PDM_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

#define PDM_GLOBAL_OPTIONS "-g --gl* -dg -gd"

extern const struct frontend pdm_frontend;

#endif
