/*
 * Finds where a TOML document's headers and keys lie, so that one can be changed without touching the rest: a TOML
 * library gives only the values. It takes TOML 1.0 and 1.1, and checks the syntax, but not that keys are unique.
 */
#ifndef PKGWICKET_CLI_SETUP_KIT_TOML_SCAN_H
#define PKGWICKET_CLI_SETUP_KIT_TOML_SCAN_H

#include "lib/base/text.h"

enum toml_kind {
    TOML_HEADER,       /* [table] */
    TOML_ARRAY_HEADER, /* [[table]] */
    TOML_STRING,       /* this and the rest are keys, by their value */
    TOML_INLINE_TABLE,
    TOML_OTHER_VALUE,
};

/* The pointers lead into the document. */
struct toml_item {
    enum toml_kind kind;
    strv path;          /* from the top of the document, without quotes and escapes */
    size_t inherited;   /* how much of that comes from the header or inline table above it */
    bool is_inline;     /* it lies in an inline table */
    const char *string; /* a TOML_STRING's value */

    const char *start; /* of its line; in an inline table, of its key */
    const char *key;
    const char *value;
    const char *value_end;
    const char *end; /* past its line's end; in an inline table, past its comma if it has one */
};

typedef VEC(struct toml_item) toml_items;

/* Lists them in the order of the text, without what lies in arrays. */
MUST_USE bool toml_scan(struct arena *a, const char *text, toml_items *items, struct error *error);
/* Is ITEM's path TABLE.KEY, or does it begin so? "" leaves either out. */
bool toml_is_at(const struct toml_item *item, const char *table, const char *key);
bool toml_is_under(const struct toml_item *item, const char *table, const char *key);
/* The string at TABLE.KEY. NULL if there is none, and if TEXT is NULL or is not TOML. */
const char *toml_get_string(struct arena *a, const char *text, const char *table, const char *key);

#endif
