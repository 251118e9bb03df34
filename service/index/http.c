#include "service/index/http.h"

#include "lib/os/system.h"

#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define END_OF_HEAD "\r\n\r\n"
#define END_OF_LAST_CHUNK "\r\n0\r\n\r\n"

/* A chunk is put together in place, behind room for six hex digits and a CRLF. */
enum { HEAD_PATIENCE_MS = 10000, BODY_PATIENCE_MS = 60000, CHUNK_PREFIX = 8 };

bool
http_parse(struct arena *a, const char *head, struct http_request *request)
{
    strv lines = text_split(a, head, "\r\n");
    if (lines.n == 0)
        return false;
    strv first = text_split(a, lines.v[0], " ");
    if (first.n != 3 || !text_among(first.v[2], "HTTP/1.0 HTTP/1.1"))
        return false;

    *request = (struct http_request){ .method = first.v[0], .target = first.v[1] };
    for (size_t i = 1; i < lines.n; i++) {
        const char *colon = strchr(lines.v[i], ':');
        if (!colon)
            return false;
        const char *name = text_lower(a, text_slice(a, lines.v[i], (size_t)(colon - lines.v[i])));
        PUSH(a, request->headers, text_format(a, "%s=%s", name, text_trim(a, colon + 1)));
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

/* Reads until a whole head has come, and returns its length; or 0. */
static size_t
receive_head(struct http_connection *c)
{
    long long deadline = clock_ms() + HEAD_PATIENCE_MS;
    for (;;) {
        const char *end = memmem(c->in, c->in_len, END_OF_HEAD, strlen(END_OF_HEAD));
        if (end)
            return (size_t)(end - c->in) + strlen(END_OF_HEAD);
        if (c->in_len == sizeof(c->in) || !fd_wait(c->fd, POLLIN, deadline))
            return 0;
        ssize_t n = read(c->fd, c->in + c->in_len, sizeof(c->in) - c->in_len);
        if (n <= 0)
            return 0;
        c->in_len += (size_t)n;
    }
}

/* Few requests here need their body, so a connection that has one is not used again. */
static bool
is_last(struct arena *a, const struct http_request *request)
{
    if (!text_eq(text_or(http_header(request, "content-length"), "0"), "0"))
        return true;
    if (http_header(request, "transfer-encoding"))
        return true;
    return text_eq(text_lower(a, text_or(http_header(request, "connection"), "")), "close");
}

bool
http_read(struct arena *a, struct http_connection *c, int idle_seconds, struct http_request *request)
{
    if (c->closing)
        return false;
    if (c->in_len == 0 && !fd_wait(c->fd, POLLIN, clock_ms() + idle_seconds * 1000LL))
        return false;
    size_t len = receive_head(c);
    if (len == 0)
        return false;

    const char *head = text_slice(a, c->in, len);
    c->in_len -= len;
    memmove(c->in, c->in + len, c->in_len);
    if (!http_parse(a, head, request))
        return false;

    c->closing = is_last(a, request);
    c->head_only = text_eq(request->method, "HEAD");
    return true;
}

bool
http_read_body(struct http_connection *c, const struct http_request *request, size_t limit, struct blob *body)
{
    long long length;
    if (http_header(request, "transfer-encoding"))
        return false;
    if (!text_number(text_or(http_header(request, "content-length"), "0"), &length) || (size_t)length > limit)
        return false;

    long long deadline = clock_ms() + BODY_PATIENCE_MS;
    while (body->len < (size_t)length) {
        if (c->in_len == 0) {
            if (!fd_wait(c->fd, POLLIN, deadline))
                return false;
            ssize_t n = read(c->fd, c->in, sizeof(c->in));
            if (n <= 0)
                return false;
            c->in_len = (size_t)n;
        }
        if (!blob_add(body, c->in, MIN(c->in_len, (size_t)length - body->len)))
            return false;
        c->in_len = 0;
    }
    return true;
}

static bool
send_bytes(struct http_connection *c, const void *bytes, size_t len)
{
    if (c->fd < 0)
        return false;
    if (fd_write(c->fd, bytes, len))
        return true;
    c->closing = true;
    fd_close(&c->fd);
    return false;
}

const char *
http_one_line(struct arena *a, const char *text, char filler)
{
    char *line = text_format(a, "%.1500s", text);
    for (char *p = line; *p; p++)
        if (*p < ' ' || *p > '~')
            *p = filler;
    return line;
}

static const char *
head_text(struct arena *a, const struct http_connection *c, int status, const char *phrase, const char *headers)
{
    const char *closing = c->closing ? "Connection: close\r\n" : "";
    return text_format(a, "HTTP/1.1 %d %s\r\n%s%s", status, http_one_line(a, phrase, ' '), headers, closing);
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

static bool
send_body(struct http_connection *c, const struct blob *blob)
{
    for (size_t at = 0; at < blob->len; at += sizeof(c->out)) {
        size_t n = MIN(blob->len - at, sizeof(c->out));
        if (!blob_read(blob, at, c->out, n))
            return false;
        if (!send_bytes(c, c->out, n))
            return false;
    }
    return true;
}

void
http_send_blob(struct http_connection *c, const char *headers, const struct blob *blob)
{
    SCRATCH(scratch);
    const char *head = text_format(&scratch, "%sContent-Type: application/octet-stream\r\nContent-Length: %zu\r\n\r\n",
                                   head_text(&scratch, c, 200, "OK", headers), blob->len);
    if (!send_bytes(c, head, strlen(head)) || c->head_only)
        return;
    if (!send_body(c, blob))
        c->closing = true;
}

void
http_pass_on(struct http_connection *c, int status, const char *headers, const struct blob *body)
{
    SCRATCH(scratch);
    const char *head = text_format(&scratch, "%sCache-Control: no-store\r\nContent-Length: %zu\r\n\r\n",
                                   head_text(&scratch, c, status, "From the registry", headers), body->len);
    if (!send_bytes(c, head, strlen(head)) || !send_body(c, body))
        c->closing = true;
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
    const size_t full = sizeof(c->out) - sizeof(END_OF_LAST_CHUNK);
    size_t len = strlen(text);
    while (len > 0) {
        if (c->out_len == full)
            send_chunk(c, "\r\n");
        size_t n = MIN(len, full - c->out_len);
        memcpy(c->out + c->out_len, text, n);
        c->out_len += n;
        text += n;
        len -= n;
    }
}

void
http_end(struct http_connection *c)
{
    if (c->out_len > CHUNK_PREFIX)
        send_chunk(c, END_OF_LAST_CHUNK);
    else
        send_chunk(c, "\r\n"); /* an empty chunk is itself the end */
}
