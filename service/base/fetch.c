#include "service/base/fetch.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"

#include <pthread.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_REDIRECTS = 5, LEAST_BYTES_PER_MS = 256, LEAST_FILE_BYTES_PER_MS = 8, LONGEST_DOCUMENT_MS = 120000 };

struct attempt {
    struct fetch *fetch;
    long long last_progress;
    curl_off_t received;
    const char *complaint;
};

static size_t
on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct attempt *t = context;
    size_t limit = (size_t)(t->fetch->kind == FETCH_FILE ? FETCH_FILE_MIB : FETCH_DOCUMENT_MIB) << 20;
    if (t->fetch->limit && t->fetch->body.len + size * count > t->fetch->limit)
        t->complaint = "its answer is too large";
    else if (t->fetch->body.len + size * count > limit)
        t->complaint =
            t->fetch->kind == FETCH_FILE ? "its answer is larger than 8 GiB" : "its answer is larger than 256 MiB";
    else if (!blob_add(&t->fetch->body, bytes, size * count))
        t->complaint = "the disk has no room for its answer";
    return t->complaint ? 0 : size * count;
}

static size_t
on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct attempt *t = context;
    char line[100] = "";
    memcpy(line, bytes, size * count < sizeof(line) ? size * count : sizeof(line) - 1);
    const char *value = line + strcspn(line, ":");
    time_t *date = strncasecmp(line, "date:", 5) == 0             ? &t->fetch->date
                   : strncasecmp(line, "last-modified:", 14) == 0 ? &t->fetch->modified
                                                                  : NULL;
    if (date && (*date = curl_getdate(value + 1, NULL)) < 0)
        *date = 0;
    return size * count;
}

/* An answer has its patience, and longer only while it comes at a real pace: dripping earns no time. */
static int
on_progress(void *context, curl_off_t total, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    (void)total, (void)to_send, (void)sent;
    struct attempt *t = context;
    long long now = clock_ms(), spent = now - t->fetch->started;
    bool file = t->fetch->kind == FETCH_FILE;
    if (received > t->received)
        t->last_progress = now;
    t->received = received;
    bool slow = spent > FETCH_PATIENCE_MS && received < spent * (file ? LEAST_FILE_BYTES_PER_MS : LEAST_BYTES_PER_MS);
    if (slow || now - t->last_progress > FETCH_PATIENCE_MS || (!file && spent > LONGEST_DOCUMENT_MS))
        t->complaint = "it is too slow";
    return t->complaint != NULL;
}

static void
init_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

CURL *
fetch_handle(const struct snapshot *s, const char *url)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    SCRATCH(scratch);
    struct url parsed;
    pthread_once(&once, init_library);
    CURL *h = url_parse(&scratch, url, &parsed) ? curl_easy_init() : NULL;
    if (!h)
        return NULL;
    curl_easy_setopt(h, CURLOPT_URL, url_normal(&scratch, url));
    curl_easy_setopt(h, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(h, CURLOPT_USERAGENT, "pkgwicket/" PACKAGE_VERSION);
    curl_easy_setopt(h, CURLOPT_CONNECTTIMEOUT_MS, 10000L);
    curl_easy_setopt(h, CURLOPT_PIPEWAIT, (long)text_eq(parsed.scheme, "https"));
    curl_easy_setopt(h, CURLOPT_PROXY, url_is_loopback(&parsed) ? "" : text_or(s->network.proxy, ""));
    curl_easy_setopt(h, CURLOPT_NOPROXY, text_or(s->network.no_proxy, ""));
    /* With a folder of authorities besides, libcurl would parse the file anew for each connection. */
    if (s->ca_bundle || file_exists(SYSTEM_AUTHORITIES))
        curl_easy_setopt(h, CURLOPT_CAPATH, NULL);
    if (s->ca_bundle) {
        curl_easy_setopt(h, CURLOPT_CAINFO, s->ca_bundle);
        curl_easy_setopt(h, CURLOPT_PROXY_CAINFO, s->ca_bundle);
    }
    if (s->network.client_cert)
        curl_easy_setopt(h, CURLOPT_SSLCERT, s->network.client_cert);
    return h;
}

static struct curl_slist *
prepare(struct arena *a, const struct snapshot *s, CURL *h, struct attempt *t)
{
    const struct fetch *f = t->fetch;
    const struct credential *credential = network_credential(&s->network, f->final_url);
    struct curl_slist *headers = f->header ? curl_slist_append(NULL, f->header) : NULL;
    if (credential && credential->token)
        headers = curl_slist_append(headers, text_format(a, "Authorization: Bearer %s", credential->token));
    if (credential && credential->user) {
        curl_easy_setopt(h, CURLOPT_USERNAME, credential->user);
        curl_easy_setopt(h, CURLOPT_PASSWORD, text_or(credential->password, ""));
    }
    if (f->kind == FETCH_POST) {
        headers = curl_slist_append(headers, "Expect:");
        curl_easy_setopt(h, CURLOPT_POSTFIELDS, f->post);
        curl_easy_setopt(h, CURLOPT_POSTFIELDSIZE, (long)f->post_len);
    } else if (f->kind == FETCH_HEAD) {
        curl_easy_setopt(h, CURLOPT_NOBODY, 1L);
    } else if (f->kind == FETCH_DOCUMENT) {
        curl_easy_setopt(h, CURLOPT_ACCEPT_ENCODING, "");
    }
    curl_easy_setopt(h, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(h, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(h, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(h, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(h, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(h, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(h, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(h, CURLOPT_NOPROGRESS, 0L);
    return headers;
}

/* One request to FINAL_URL. A redirect's target goes to *LOCATION. */
static bool
attempt(struct arena *a, const struct snapshot *s, struct fetch *f, const char **location, struct error *error)
{
    struct attempt t = { .fetch = f, .last_progress = clock_ms() };
    CURL *h = fetch_handle(s, f->final_url);
    blob_free(&f->body);
    f->date = f->modified = f->status = 0;
    if (!h)
        return FAIL(error, "its address is malformed");
    struct curl_slist *headers = prepare(a, s, h, &t);
    CURLcode result = fetch_perform(h);
    char *target = NULL;
    curl_easy_getinfo(h, CURLINFO_RESPONSE_CODE, &f->status);
    curl_easy_getinfo(h, CURLINFO_REDIRECT_URL, &target);
    *location = text_copy(a, target);
    curl_easy_cleanup(h);
    curl_slist_free_all(headers);
    return result == CURLE_OK || FAIL(error, "%s", text_or(t.complaint, curl_easy_strerror(result)));
}

static bool
may_follow(struct arena *a, const struct fetch *f, const char *location)
{
    struct url from, to;
    if (f->kind == FETCH_POST || !url_parse(a, f->final_url, &from) || !url_parse(a, location, &to))
        return false;
    if (f->kind == FETCH_DOCUMENT)
        return text_eq(from.scheme, to.scheme) && text_eq(from.host, to.host) && from.port == to.port;
    return url_is_loopback(&to) ? url_is_loopback(&from) : text_eq(to.scheme, "https") || text_eq(from.scheme, "http");
}

bool
fetch_run(struct arena *a, const struct snapshot *s, struct fetch *f, struct error *error)
{
    f->final_url = f->url;
    f->started = f->started ? f->started : clock_ms();
    for (int redirects = 0, retries = 0;;) {
        const char *location = NULL;
        bool answered = attempt(a, s, f, &location, error);
        bool passing = !answered || f->status == 429 || f->status >= 500;
        if (passing && f->kind != FETCH_POST && retries < 2 && clock_ms() - f->started < 3000 &&
            f->body.len < 1 << 20) {
            usleep(retries++ ? 400000 : 50000);
            continue;
        }
        if (!answered || !location)
            return answered;
        if (++redirects > MAX_REDIRECTS || !may_follow(a, f, location))
            return FAIL(error, "it redirects to %.200s", url_redact(a, location));
        f->final_url = location;
    }
}

bool
fetch_ok(struct arena *a, const struct snapshot *snapshot, struct fetch *fetch, struct error *error)
{
    if (!fetch_run(a, snapshot, fetch, error))
        return false;
    bool unauthorized = fetch->status == 401 || fetch->status == 403;
    return fetch->status / 100 == 2 || FAIL(error, "it answers with status %ld%s", fetch->status,
                                            unauthorized ? " (credentials belong in network.conf)" : "");
}
