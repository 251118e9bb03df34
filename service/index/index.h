/*
 * The filtering index. Under the gate's first path segment it serves:
 *
 *   /pip/REGISTRY/NAME/          a project's page; REGISTRY is "simple" for the upstream, or a source's short hash
 *   /pip/REGISTRY/NAME/FILE      a file that must come through the gate, or that is refused
 *   /npm/NAME, /npm/.../FILE     documents and tarballs; npm may also leave the path's start out
 *   /git/...                     git is pointed here, and refused
 *   /scope/...                   so is an npm scope whose registry is foreign
 *
 * It is pip's proxy too, so that what pip fetches from elsewhere is seen and held.
 */
#ifndef PKGWICKET_SERVICE_INDEX_INDEX_H
#define PKGWICKET_SERVICE_INDEX_INDEX_H

#include "service/index/http.h"
#include "service/run/run.h"

struct exchange {
    struct arena *arena;
    struct http_connection *connection;
    struct http_request request;
    struct snapshot *snapshot;
    struct run *run;
    unsigned view_flags;
    const char *authority; /* through index_authority() */
};

/* Serves a connection until it ends, on a thread of its own. RUN is NULL on the fixed port. Takes FD. */
void index_accept(int fd, struct run *run);

/* Notes the stop, and answers 403 with its message in every place where some manager shows it. */
void index_refuse(struct exchange *x, struct verdict verdict);
/* The gate's own "host:port", as this client reached it. */
const char *index_authority(struct exchange *x);
/* The message on one line. */
const char *index_message(struct exchange *x, struct verdict verdict);
/* Fetches a release's file, or refuses the request. */
MUST_USE bool index_fetch(struct exchange *x, const char *url, struct blob *file);
struct verdict index_no_registry(struct arena *a, const struct ecosystem *ecosystem);

void pip_index_serve(struct exchange *x, const char *path);
/* Serves URL if it is a page or a file of one of pip's registries. */
bool pip_index_serve_url(struct exchange *x, const char *url);
void npm_index_serve(struct exchange *x, const char *path);
/* CONNECT, and requests for other hosts. */
void proxy_serve(struct exchange *x);
/* npm in a stage sends every URL's path to its registry. Serves PATH if it is that of an approved URL. */
bool proxy_serve_path(struct exchange *x, const char *path);
/* The user at the other end of a loopback connection, or -1. */
uid_t peer_uid(int fd);

#endif
