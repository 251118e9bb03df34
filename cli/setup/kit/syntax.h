/* The syntaxes of the configuration files in which the gate sets keys. These work on text alone. */
#ifndef PKGWICKET_CLI_SETUP_KIT_SYNTAX_H
#define PKGWICKET_CLI_SETUP_KIT_SYNTAX_H

#include "lib/base/text.h"

struct edit_setting {
    const char *section; /* "" outside of any */
    const char *key;
    const char *line; /* the key with its value, as the syntax writes them */
};

struct syntax {
    /* A file's bytes as the text that is edited. NULL if they are not text. */
    const char *(*decode)(struct arena *a, const char *bytes, size_t len);
    /* TEXT with the setting, or NULL with an error. *OLD is what that has displaced, or NULL. */
    const char *(*set)(struct arena *a, const char *text, struct edit_setting setting, const char **old,
                       struct error *error);
    /* TEXT with OLD instead of the setting. A key that has since been given another value keeps it. */
    const char *(*restore)(struct arena *a, const char *text, struct edit_setting setting, const char *old);
};

extern const struct syntax ini_syntax;
/* Sets strings, in a table at the top level. All else stays byte for byte. */
extern const struct syntax toml_syntax;

#endif
