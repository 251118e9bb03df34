/*
 * The little of HTTP/1.1 that the index speaks on loopback. It is not a library's, because the reason phrase of a
 * refusal is all that pip shows of it, and libmicrohttpd cannot set one.
 */
#ifndef PKGWICKET_SERVICE_INDEX_HTTP_H
#define PKGWICKET_SERVICE_INDEX_HTTP_H

#include "service/base/blob.h"

enum { HTTP_MAX_HEAD = 32768 };

struct http_request {
    const char *method, *target;
    strv headers; /* as lowered-name=value */
};

struct http_connection {
    int fd;
    bool closing, head_only;
    size_t in_len, out_len;
    char in[HTTP_MAX_HEAD], out[32768];
};

MUST_USE bool http_parse(struct arena *a, const char *head, struct http_request *request);
/* Waits for the next request. False at the connection's end, or if the client is too slow or talks nonsense. */
MUST_USE bool http_read(struct arena *a, struct http_connection *c, int idle_seconds, struct http_request *request);
/* Appends the body of the request that was just read. False if that is longer than LIMIT, chunked or cut short. */
MUST_USE bool http_read_body(struct http_connection *c, const struct http_request *request, size_t limit,
                             struct blob *body);
const char *http_header(const struct http_request *request, const char *name);

/* The start of TEXT, fit for a status line or a header: whatever is not printable ASCII becomes FILLER. */
const char *http_one_line(struct arena *a, const char *text, char filler);
/* HEADERS are whole lines, each ending in CRLF. A failed write only marks the connection as closing. */
void http_respond(struct http_connection *c, int status, const char *phrase, const char *headers, const char *body);
void http_send_blob(struct http_connection *c, const char *headers, const struct blob *blob);
/* Another server's answer. */
void http_pass_on(struct http_connection *c, int status, const char *headers, const struct blob *body);
/* A body of unknown length. One that is not ended reads as broken, which is how a late failure is told. */
void http_begin(struct http_connection *c, const char *headers);
void http_put(struct http_connection *c, const char *text);
void http_end(struct http_connection *c);

#endif
