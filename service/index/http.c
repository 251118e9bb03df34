#include "service/index/http.h"

#include "lib/os/system.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { HEAD_PATIENCE_MS = 10000, CHUNK_PREFIX = 8 };

bool
http_parse(struct arena *a, const char *head, struct http_request *request)
{
    strv lines = text_split(a, head, "\r\n"), first = text_split(a, lines.n ? lines.v[0] : "", " ");
    if (first.n != 3 || !text_among(first.v[2], "HTTP/1.0 HTTP/1.1"))
        return false;
    *request = (struct http_request){ .method = first.v[0], .target = first.v[1] };
    for (size_t i = 1; i < lines.n; i++) {
        const char *colon = strchr(lines.v[i], ':');
        if (!colon)
            return false;
        PUSH(a, request->headers,
             text_format(a, "%s=%s", text_lower(a, text_slice(a, lines.v[i], (size_t)(colon - lines.v[i]))),
                         text_trim(a, colon + 1)));
    }
    if (text_eq(first.v[2], "HTTP/1.0"))
        PUSH(a, request->headers, "connection=close");
    return true;
}

const char *
http_header(const struct http_request *request, const char *name)
{
    return env_get(request->headers, name);
}

bool
http_read(struct arena *a, struct http_connection *c, int idle_seconds, struct http_request *request)
{
    const char *end;
    if (c->closing || (!c->in_len && !fd_wait(c->fd, POLLIN, clock_ms() + idle_seconds * 1000LL)))
        return false;
    for (long long deadline = clock_ms() + HEAD_PATIENCE_MS; !(end = memmem(c->in, c->in_len, "\r\n\r\n", 4));) {
        ssize_t n = c->in_len < sizeof(c->in) && fd_wait(c->fd, POLLIN, deadline)
                        ? read(c->fd, c->in + c->in_len, sizeof(c->in) - c->in_len)
                        : 0;
        if (n <= 0)
            return false;
        c->in_len += (size_t)n;
    }
    size_t len = (size_t)(end - c->in) + 4;
    bool ok = http_parse(a, text_slice(a, c->in, len), request);
    memmove(c->in, c->in + len, c->in_len -= len);
    if (!ok)
        return false;
    /* No request here needs its body, so a connection that has one is not used again. */
    c->closing = !text_eq(text_or(http_header(request, "content-length"), "0"), "0") ||
                 http_header(request, "transfer-encoding") ||
                 text_eq(text_lower(a, text_or(http_header(request, "connection"), "")), "close");
    c->head_only = text_eq(request->method, "HEAD");
    return true;
}

static bool
send_bytes(struct http_connection *c, const void *bytes, size_t len)
{
    if (c->fd >= 0 && !fd_write(c->fd, bytes, len)) {
        c->closing = true;
        fd_close(&c->fd);
    }
    return c->fd >= 0;
}

static const char *
head_text(struct arena *a, const struct http_connection *c, int status, const char *phrase, const char *headers)
{
    char *line = text_format(a, "%.1500s", phrase);
    for (char *p = line; *p; p++)
        if (*p < ' ' || *p > '~')
            *p = ' ';
    return text_format(a, "HTTP/1.1 %d %s\r\n%s%s", status, line, headers, c->closing ? "Connection: close\r\n" : "");
}

void
http_respond(struct http_connection *c, int status, const char *phrase, const char *headers, const char *body)
{
    SCRATCH(scratch);
    const char *text =
        text_format(&scratch, "%sCache-Control: no-store\r\nContent-Length: %zu\r\n\r\n%s",
                    head_text(&scratch, c, status, phrase, headers), strlen(body), c->head_only ? "" : body);
    send_bytes(c, text, strlen(text));
}

void
http_send_blob(struct http_connection *c, const char *headers, const struct blob *blob)
{
    SCRATCH(scratch);
    const char *head = text_format(&scratch, "%sContent-Type: application/octet-stream\r\nContent-Length: %zu\r\n\r\n",
                                   head_text(&scratch, c, 200, "OK", headers), blob->len);
    bool ok = send_bytes(c, head, strlen(head));
    for (size_t at = 0, n; ok && !c->head_only && at < blob->len; at += n) {
        n = blob->len - at < sizeof(c->out) ? blob->len - at : sizeof(c->out);
        ok = blob_read(blob, at, c->out, n) && send_bytes(c, c->out, n);
    }
    c->closing |= !ok;
}

void
http_begin(struct http_connection *c, const char *headers)
{
    SCRATCH(scratch);
    const char *head = text_format(&scratch, "%sCache-Control: no-store\r\nTransfer-Encoding: chunked\r\n\r\n",
                                   head_text(&scratch, c, 200, "OK", headers));
    send_bytes(c, head, strlen(head));
    c->out_len = CHUNK_PREFIX;
}

static void
send_chunk(struct http_connection *c, const char *after)
{
    char size[CHUNK_PREFIX + 1];
    (void)snprintf(size, sizeof(size), "%06x\r\n", (unsigned)(c->out_len - CHUNK_PREFIX) & 0xffffff);
    memcpy(c->out, size, CHUNK_PREFIX);
    memcpy(c->out + c->out_len, after, strlen(after));
    if (!c->head_only)
        send_bytes(c, c->out, c->out_len + strlen(after));
    c->out_len = CHUNK_PREFIX;
}

void
http_put(struct http_connection *c, const char *text)
{
    const size_t full = sizeof(c->out) - 8;
    for (size_t len = strlen(text), n; len; text += n, len -= n) {
        if (c->out_len == full)
            send_chunk(c, "\r\n");
        n = len < full - c->out_len ? len : full - c->out_len;
        memcpy(c->out + c->out_len, text, n);
        c->out_len += n;
    }
}

void
http_end(struct http_connection *c)
{
    send_chunk(c, c->out_len > CHUNK_PREFIX ? "\r\n0\r\n\r\n" : "\r\n");
}
