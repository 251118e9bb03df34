/* What uv's settings say about indexes: in uv.toml, in [tool.uv], in a script's comment or in a tool's receipt. */
#ifndef PKGWICKET_MANAGER_UV_GRAMMAR_SETTINGS_H
#define PKGWICKET_MANAGER_UV_GRAMMAR_SETTINGS_H

#include "lib/base/json.h"

enum uv_role {
    UV_ROLE_DEFAULT,  /* asked last */
    UV_ROLE_EXTRA,    /* asked before that, for every name */
    UV_ROLE_EXPLICIT, /* asked only for the names that tool.uv.sources ties to it */
    UV_ROLE_LINKS,    /* a page of files */
};

enum uv_place { UV_IN_FILE, UV_IN_VARIABLE, UV_IN_COMMAND };

struct uv_index {
    const char *url;  /* as it was written */
    const char *name; /* or NULL */
    enum uv_role role;
    bool pip_style; /* named as index-url or extra-index-url */
    enum uv_place place;
    const char *where; /* the file or variable */
};

typedef VEC(struct uv_index) uv_indexv;

/* Appends the remote indexes in a table of SETTINGS from the file WHERE. The gate's own is left out. */
void uv_settings_indexes(struct arena *a, const struct json *settings, const char *where, uv_indexv *indexes);
/* The names that SETTINGS tie to the index called INDEX. */
strv uv_settings_tied_names(struct arena *a, const struct json *settings, const char *index);
/* The paths that SETTINGS have as sources. */
strv uv_settings_source_paths(struct arena *a, const struct json *settings);
/* The TOML in a script's "# /// script" comment (PEP 723), or NULL. */
const char *uv_script_metadata(struct arena *a, const char *script);

#endif
