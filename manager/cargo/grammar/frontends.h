/* cargo, as sudo and the preloaded library recognise it. */
#ifndef PKGWICKET_MANAGER_CARGO_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_CARGO_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

/* These build nothing and change no pin. `info` downloads one crate, and only reads its manifest. */
#define CARGO_IDLE_VERBS                                                                                               \
    "audit config fmt help info init locate-project login logout new owner pkgid read-manifest report search "         \
    "uninstall verify-project version yank"
/* With one of these, `clean` resolves the project and downloads its crates. */
#define CARGO_CLEAN_RESOLVES "-p* -qp* -vp* -rp* -np* --package* --workspace"

extern const struct frontend cargo_frontend;

#endif
