#include "lib/base/url.h"

#include <stdlib.h>

bool
url_like(const char *s)
{
    size_t len = strspn(s, TEXT_ALNUM "+-.");
    return len && text_starts(s + len, "://");
}

static int
default_port(const char *scheme)
{
    return text_eq(scheme, "https") ? 443 : 80;
}

bool
url_is_plain(const char *s)
{
    while ((unsigned char)*s > ' ' && *s != 0x7f && *s != '\\')
        s++;
    return !*s;
}

bool
url_parse(struct arena *a, const char *s, struct url *url)
{
    if (!s || !url_like(s) || !url_is_plain(s))
        return false;
    *url = (struct url){ .scheme = text_lower(a, text_slice(a, s, strcspn(s, ":"))) };
    s += strlen(url->scheme) + 3;

    char *host = text_slice(a, s, strcspn(s, "/?#"));
    s += strlen(host);
    url->path = text_format(a, "%s%.*s", *s == '/' ? "" : "/", (int)strcspn(s, "#"), s);
    char *at = strrchr(host, '@');
    if (at) {
        *at = '\0';
        url->userinfo = host;
        host = at + 1;
    }
    long long port = default_port(url->scheme);
    char *colon = strrchr(host, ':');
    if (colon && !strchr(colon, ']')) {
        *colon = '\0';
        if (!text_number(colon + 1, &port) || port > 65535)
            return false;
    }
    url->port = (int)port;
    url->host = text_lower(a, host);
    return text_among(url->scheme, "http https") &&
           text_only(url->host, *host == '[' ? TEXT_HEX "[]:." : TEXT_ALNUM "-._");
}

const char *
url_normal(struct arena *a, const char *s)
{
    struct url url;
    if (!url_parse(a, s, &url))
        return NULL;
    const char *port = url.port == default_port(url.scheme) ? "" : text_format(a, ":%d", url.port);
    return text_format(a, "%s://%s%s%s", url.scheme, url.host, port, url.path);
}

const char *
url_base(struct arena *a, const char *s)
{
    const char *normal = url_normal(a, s);
    size_t len = normal ? strlen(normal) : 0;
    while (len && normal[len - 1] == '/')
        len--;
    return normal ? text_format(a, "%.*s/", (int)len, normal) : NULL;
}

const char *
url_authority(struct arena *a, const char *s)
{
    struct url url;
    return url_parse(a, s, &url) ? text_format(a, "%s:%d", url.host, url.port) : NULL;
}

bool
url_is_loopback(const struct url *url)
{
    return text_among(url->host, "localhost [::1]") || text_only(text_after(url->host, "127."), TEXT_DIGITS ".");
}

bool
url_is_secure(const struct url *url)
{
    return text_eq(url->scheme, "https") || url_is_loopback(url);
}

const char *
url_resolve(struct arena *a, const char *base, const char *reference)
{
    if (url_like(reference))
        return reference;
    int scheme = (int)strcspn(base, "/");
    if (text_starts(reference, "//"))
        return text_format(a, "%.*s%s", scheme, base, reference);

    const char *path = base + scheme + 2 + strcspn(base + scheme + 2, "/");
    size_t len = strcspn(reference, "?#");
    const char *page = text_slice(a, path, strcspn(path, "?#"));
    const char *joined = text_format(a, "%s/%.*s", *reference == '/' ? "" : text_dirname(a, page), (int)len, reference);
    strv segments = text_split(a, joined, "/"), kept = { 0 };
    EACH (segment, segments) {
        if (text_eq(*segment, ".."))
            kept.n -= kept.n > 0;
        else if (!text_eq(*segment, "."))
            PUSH(a, kept, *segment);
    }
    return text_format(a, "%.*s/%s%s%s", (int)(path - base), base, strv_join(a, kept, "/"),
                       kept.n && text_ends(joined, "/") ? "/" : "", reference + len);
}

const char *
url_decode(struct arena *a, const char *s)
{
    struct buf out = { .arena = a };
    for (; *s; s++) {
        bool escape = *s == '%' && strspn(s + 1, TEXT_HEX "ABCDEF") >= 2 && !text_starts(s, "%00");
        if (escape)
            buf_putc(&out, (char)strtol((char[]){ s[1], s[2], '\0' }, NULL, 16));
        else
            buf_putc(&out, *s);
        s += escape ? 2 : 0;
    }
    return buf_text(&out);
}

const char *
url_encode(struct arena *a, const char *s)
{
    struct buf out = { .arena = a };
    for (const unsigned char *p = (const unsigned char *)s; *p; p++)
        if (strchr(TEXT_ALNUM "-._~@", *p))
            buf_putc(&out, (char)*p);
        else
            buf_add(&out, (char[]){ '%', TEXT_HEX[*p >> 4], TEXT_HEX[*p & 15] }, 3);
    return buf_text(&out);
}

/* Copies the URL at S, which is past its "://", and returns its end. */
static const char *
redact_one(struct buf *out, const char *s)
{
    const char *at = memrchr(s, '@', strcspn(s, "/" TEXT_SPACE));
    if (at && !text_starts(s, "git@")) {
        buf_puts(out, "***");
        s = at;
    }
    bool query = false;
    while (*s && !strchr("\"'#" TEXT_SPACE, *s) && !text_starts(s, "://")) {
        query |= *s == '?';
        buf_putc(out, *s);
        if (*s++ == '=' && query) {
            buf_puts(out, "***");
            s += strcspn(s, "&\"'#" TEXT_SPACE);
        }
    }
    return s;
}

const char *
url_redact(struct arena *a, const char *text)
{
    struct buf out = { .arena = a };
    for (const char *mark; (mark = strstr(text, "://"));) {
        buf_add(&out, text, (size_t)(mark + 3 - text));
        text = redact_one(&out, mark + 3);
    }
    buf_puts(&out, text);
    return buf_text(&out);
}

bool
url_is_gate(const char *s)
{
    SCRATCH(scratch);
    struct url url;
    return url_parse(&scratch, s, &url) && text_eq(url.host, "127.0.0.1") &&
           text_starts(url.path, URL_GATE_SEGMENT "/");
}
