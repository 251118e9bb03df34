/* Just enough of URLs to compare registries' URLs and to keep secrets out of messages. */
#ifndef PKGWICKET_LIB_BASE_URL_H
#define PKGWICKET_LIB_BASE_URL_H

#include "lib/base/text.h"

struct url {
    const char *scheme, *host; /* in lower case */
    const char *userinfo;      /* or NULL */
    const char *path;          /* with the query, without the fragment; starts with '/' */
    int port;
};

/* Takes http and https alone, and nothing that two parsers might read differently. */
MUST_USE bool url_parse(struct arena *a, const char *s, struct url *url);
/* Is S free of spaces, control characters and backslashes? url_parse() asks no more of a path. */
bool url_is_plain(const char *s);
/* Does S start with "scheme://"? */
bool url_like(const char *s);
/* The URL without credentials, default port or fragment; NULL if it does not parse. */
const char *url_normal(struct arena *a, const char *s);
/* The same, ending in one slash: the form in which registries are compared. */
const char *url_base(struct arena *a, const char *s);
/* "host:port", or NULL. */
const char *url_authority(struct arena *a, const char *s);
/* Do both parse, with one scheme, host and port? */
bool url_same_origin(struct arena *a, const char *s, const char *t);
/* HTTPS, or plain HTTP on loopback. */
bool url_is_secure(const struct url *url);
bool url_is_loopback(const struct url *url);
/* REFERENCE as a browser would read it on the page BASE. */
const char *url_resolve(struct arena *a, const char *base, const char *reference);
const char *url_decode(struct arena *a, const char *s);
const char *url_encode(struct arena *a, const char *s);
/* TEXT with the credentials and query values of every URL in it replaced by "***". */
const char *url_redact(struct arena *a, const char *text);

/*
 * The gate's own URLs have this first segment. A manager prints the URL that it cannot reach, and so it
 * prints the remedy too.
 */
#define URL_GATE_SEGMENT "/if-down-run-pkgwicket-start"
bool url_is_gate(const char *s);
/* A manager that can put no password in the gate's URL ends its User-Agent with this, and its run's token. */
#define URL_RUN_PRODUCT "pkgwicket-run/"

#endif
