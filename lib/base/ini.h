/* Reading and editing INI files, such as pip.conf and npmrc, line by line, so that all else stays as it is. */
#ifndef PKGWICKET_LIB_BASE_INI_H
#define PKGWICKET_LIB_BASE_INI_H

#include "lib/base/text.h"

struct ini_entry {
    const char *section; /* "" before the first */
    const char *key, *value;
    size_t first, count; /* its lines, with those that continue it */
};

typedef VEC(struct ini_entry) ini_entries;

/* Keys and sections are lowered, with '_' read as '-'; one pair of quotes around a value is dropped. */
ini_entries ini_parse(struct arena *a, const char *text);
/* The last value of KEY in one of the space-separated SECTIONS, or outside of any for "". */
const char *ini_get(ini_entries entries, const char *sections, const char *key);
/* The lines that set KEY in SECTION, as they stand, or NULL. */
const char *ini_lines(struct arena *a, const char *text, const char *section, const char *key);
/* TEXT with LINES instead of KEY's; NULL LINES removes the key, and the section if that leaves it empty. */
const char *ini_replace(struct arena *a, const char *text, const char *section, const char *key, const char *lines);

#endif
