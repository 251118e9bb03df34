/* libconfig files, read into JSON values by a table of the keys that they may have. */
#ifndef PKGWICKET_LIB_POLICY_CONF_H
#define PKGWICKET_LIB_POLICY_CONF_H

#include "lib/base/json.h"

enum conf_type { CONF_TEXT, CONF_BOOL, CONF_NUMBER, CONF_DURATION, CONF_TEXTS, CONF_GROUP, CONF_GROUPS };

struct conf_key {
    const char *name;
    enum conf_type type;
    const struct conf_key *members; /* of a group, up to a NULL name */
    const void *context;            /* the caller's own; it comes back with each setting of this key */
};

/* A setting, or one element of a list. The members of a CONF_GROUP are settings of their own, as "pip.allow". */
struct conf_setting {
    const char *key;
    const struct json *value;
    bool element;
    const char *file;
    int line;
    const void *context; /* its key's */
};

typedef VEC(struct conf_setting) conf_settings;

/* Appends the settings in TEXT. An error names FILE and the line. Keys may be in any letter case. */
MUST_USE bool conf_parse(struct arena *a, const char *file, const char *text, const struct conf_key *keys,
                         conf_settings *settings, struct error *error);
/* S as a libconfig string. */
const char *conf_quote(struct arena *a, const char *s);

#endif
