/*
 * Reads JSON a member at a time, so that a document of any size can be filtered in little memory: a value that is
 * skipped is checked but never stored. After the first fault every call fails, so one check at the end is enough.
 */
#ifndef PKGWICKET_LIB_BASE_JSON_READ_H
#define PKGWICKET_LIB_BASE_JSON_READ_H

#include "lib/base/json.h"

enum { JSON_MAX_DEPTH = 200, JSON_MAX_KEY = 4096 };

struct json_reader {
    const char *at, *end;
    /* Points AT and END at the next bytes; false at the end of input. NULL when everything is there already. */
    bool (*refill)(struct json_reader *reader);
    void *source;
    size_t budget; /* the most that an arena may hold after json_read_value; 0 for no limit */
    int depth;
    bool failed, first;
};

/* Steps into an object ('{') or array ('['). A value of another type is skipped, and the answer is false. */
bool json_read_enter(struct json_reader *r, char bracket);
/* Moves to the next member's value; false after the last. A key beyond JSON_MAX_KEY is cut. */
bool json_read_member(struct json_reader *r, struct buf *key);
bool json_read_item(struct json_reader *r);
struct json *json_read_value(struct json_reader *r, struct arena *a);
void json_read_skip(struct json_reader *r);
/* Was everything valid, with nothing but white space after it? */
MUST_USE bool json_read_done(struct json_reader *r);

/* A whole text, or NULL. A NUL character in a string reads as U+FFFD. */
struct json *json_parse(struct arena *a, const char *text);

#endif
