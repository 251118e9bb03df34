#include "service/base/fetch.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "service/base/redirect.h"

#include <netdb.h>
#include <pthread.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_REDIRECTS = 5, CONNECT_PATIENCE_MS = 10000 };
enum { LEAST_BYTES_PER_MS = 256, LEAST_FILE_BYTES_PER_MS = 8, LONGEST_DOCUMENT_MS = 120000 };
/* A failure is tried again only while that costs little. */
enum { RETRY_WITHIN_MS = 3000, RETRY_BELOW_BYTES = 1 << 20 };
enum { PEEK_BYTES = 64 << 10, LONGEST_AGE = 366 * 24 * 3600 };
static const useconds_t pauses_before_retries[] = { 50000, 400000 };

struct size_limit {
    size_t bytes;
    const char *complaint;
};

struct attempt {
    struct fetch *fetch;
    struct size_limit limit;
    long long last_progress;
    curl_off_t received;
    const char *complaint;
    bool has_enough;
    time_t age; /* for which a cache has kept the answer */

    unsigned reach;       /* the kinds of address that may be asked */
    bool is_out_of_reach; /* the host has another kind */
    unsigned kind;        /* of the address that has answered */
    const char *location; /* a redirect's target, or NULL */
};

static struct size_limit
size_limit_of(const struct fetch *f)
{
    struct size_limit limit = { (size_t)FETCH_DOCUMENT_MIB << 20, "its answer is larger than 256 MiB" };
    if (f->kind == FETCH_FILE)
        limit = (struct size_limit){ (size_t)FETCH_FILE_MIB << 20, "its answer is larger than 8 GiB" };
    if (f->limit && f->limit <= limit.bytes)
        limit = (struct size_limit){ f->limit, "its answer is too large" };
    return limit;
}

static size_t
on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct attempt *t = context;
    size_t len = size * count;
    if (t->fetch->kind == FETCH_PEEK && t->fetch->body.len > PEEK_BYTES) {
        t->has_enough = true; /* the server takes no notice of ranges */
        return 0;
    }
    if (t->fetch->body.len + len > t->limit.bytes)
        t->complaint = t->limit.complaint;
    else if (!blob_add(&t->fetch->body, bytes, len))
        t->complaint = "the disk has no room for its answer";
    return t->complaint ? 0 : len;
}

/* If LINE starts with NAME, sets *DATE from it; to 0 if it is malformed. */
static void
read_date(const char *line, const char *name, time_t *date)
{
    if (strncasecmp(line, name, strlen(name)) != 0)
        return;
    *date = curl_getdate(line + strlen(name), NULL);
    if (*date < 0)
        *date = 0;
}

static void
read_age(const char *line, time_t *age)
{
    SCRATCH(scratch);
    long long seconds;
    const char *value = text_after(text_lower(&scratch, line), "age:");
    if (value && text_number(text_trim(&scratch, value), &seconds) && seconds < LONGEST_AGE)
        *age = seconds;
}

static size_t
on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct attempt *t = context;
    char line[100] = ""; /* enough for a date */
    memcpy(line, bytes, MIN(size * count, sizeof(line) - 1));
    read_date(line, "date:", &t->fetch->date);
    read_date(line, "last-modified:", &t->fetch->modified);
    read_age(line, &t->age);
    return size * count;
}

/* An answer has its patience, and longer only while it comes at a real pace: dripping earns no time. */
static bool
is_too_slow(const struct attempt *t, long long now)
{
    long long spent = now - t->fetch->started;
    if (now - t->last_progress > FETCH_PATIENCE_MS)
        return true;
    if (spent <= FETCH_PATIENCE_MS)
        return false;
    if (t->fetch->kind == FETCH_FILE)
        return t->received < spent * LEAST_FILE_BYTES_PER_MS;
    return t->received < spent * LEAST_BYTES_PER_MS || spent > LONGEST_DOCUMENT_MS;
}

/* Anything but 0 ends the transfer. */
static int
on_progress(void *context, curl_off_t total, curl_off_t received, curl_off_t to_send, curl_off_t sent)
{
    (void)total, (void)to_send, (void)sent;
    struct attempt *t = context;
    long long now = clock_ms();
    if (received > t->received)
        t->last_progress = now;
    t->received = received;

    if (is_too_slow(t, now))
        t->complaint = "it is too slow";
    return t->complaint != NULL;
}

static bool
may_ask(struct attempt *t, const char *address)
{
    t->is_out_of_reach = !(t->reach & address_kind(address));
    return !t->is_out_of_reach;
}

static curl_socket_t
on_open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    (void)purpose;
    char address[NI_MAXHOST];
    if (getnameinfo(&to->addr, to->addrlen, address, sizeof(address), NULL, 0, NI_NUMERICHOST) != 0)
        return CURL_SOCKET_BAD;
    if (!may_ask(context, address))
        return CURL_SOCKET_BAD;
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

/* For a connection that was open already. The types are libcurl's. */
static int
on_connected(void *context, char *address, char *own, int port,
             int own_port) /* NOLINT(readability-non-const-parameter) */
{
    (void)own, (void)port, (void)own_port;
    if (!may_ask(context, address))
        return CURL_PREREQFUNC_ABORT;
    return CURL_PREREQFUNC_OK;
}

/* A proxy looks names up itself, so behind one only what a URL spells out can be told. */
static void
guard_addresses(const struct snapshot *s, CURL *h, struct attempt *t)
{
    if (t->reach == ADDRESS_ANY || s->network.proxy)
        return;
    curl_easy_setopt(h, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    curl_easy_setopt(h, CURLOPT_OPENSOCKETDATA, t);
    curl_easy_setopt(h, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(h, CURLOPT_PREREQDATA, t);
}

static void
init_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static void
set_certificates(CURL *h, const struct snapshot *s)
{
    /* With a directory of CA certificates besides, libcurl would parse the file anew for each connection. */
    if (s->ca_bundle || file_exists(SYSTEM_CA_BUNDLE))
        curl_easy_setopt(h, CURLOPT_CAPATH, NULL);
    if (s->ca_bundle) {
        curl_easy_setopt(h, CURLOPT_CAINFO, s->ca_bundle);
        curl_easy_setopt(h, CURLOPT_PROXY_CAINFO, s->ca_bundle);
    }
    if (s->network.client_cert)
        curl_easy_setopt(h, CURLOPT_SSLCERT, s->network.client_cert);
}

CURL *
fetch_handle(const struct snapshot *s, const char *url)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_library);

    SCRATCH(scratch);
    struct url parsed;
    if (!url_parse(&scratch, url, &parsed))
        return NULL;
    CURL *h = curl_easy_init();
    if (!h)
        return NULL;

    curl_easy_setopt(h, CURLOPT_URL, url_normal(&scratch, url));
    curl_easy_setopt(h, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(h, CURLOPT_USERAGENT, "pkgwicket/" PACKAGE_VERSION);
    curl_easy_setopt(h, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_PATIENCE_MS);
    if (text_eq(parsed.scheme, "https"))
        curl_easy_setopt(h, CURLOPT_PIPEWAIT, 1L); /* for a connection that may turn out to be HTTP/2 */
    curl_easy_setopt(h, CURLOPT_PROXY, url_is_loopback(&parsed) ? "" : text_or(s->network.proxy, ""));
    curl_easy_setopt(h, CURLOPT_NOPROXY, text_or(s->network.no_proxy, ""));
    set_certificates(h, s);
    return h;
}

const struct credential *
fetch_credential(const struct snapshot *s, credentialv logins, const char *url)
{
    return credential_closer(credentials_find(logins, url), credentials_find(s->network.credentials, url), url);
}

static struct curl_slist *
prepare(struct arena *a, const struct snapshot *s, CURL *h, struct attempt *t)
{
    const struct fetch *f = t->fetch;
    const struct credential *credential = fetch_credential(s, f->logins, f->final_url);
    struct curl_slist *headers = f->header ? curl_slist_append(NULL, f->header) : NULL;
    if (credential && credential->token) {
        const char *scheme = credential->is_whole_header ? "" : "Bearer ";
        headers = curl_slist_append(headers, text_format(a, "Authorization: %s%s", scheme, credential->token));
    }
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
    } else if (f->kind == FETCH_PEEK) {
        curl_easy_setopt(h, CURLOPT_RANGE, "0-0");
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
    guard_addresses(s, h, t);
    return headers;
}

bool
fetch_result_is_transient(CURLcode result)
{
    static const CURLcode passing[] = {
        CURLE_COULDNT_RESOLVE_PROXY,
        CURLE_COULDNT_RESOLVE_HOST,
        CURLE_COULDNT_CONNECT,
        CURLE_OPERATION_TIMEDOUT,
        CURLE_ABORTED_BY_CALLBACK,
        CURLE_GOT_NOTHING,
        CURLE_PARTIAL_FILE,
        CURLE_SEND_ERROR,
        CURLE_RECV_ERROR,
        CURLE_HTTP2,
        CURLE_HTTP2_STREAM,
        CURLE_OUT_OF_MEMORY,
    };
    for (size_t i = 0; i < COUNT(passing); i++)
        if (result == passing[i])
            return true;
    return false;
}

static bool
status_is_transient(long status)
{
    return status == 408 || status == 429 || (status >= 500 && status != 501);
}

static unsigned
kind_of_server(struct arena *a, const struct snapshot *s, CURL *h, const char *url)
{
    struct url parsed;
    if (s->network.proxy && url_parse(a, url, &parsed))
        return address_kind(parsed.host);
    char *address = NULL;
    curl_easy_getinfo(h, CURLINFO_PRIMARY_IP, &address);
    return address_kind(text_or(address, ""));
}

static void
read_outcome(struct arena *a, const struct snapshot *s, CURL *h, struct attempt *t)
{
    struct fetch *f = t->fetch;
    curl_easy_getinfo(h, CURLINFO_RESPONSE_CODE, &f->status);
    if (f->status)
        PUSH(a, f->answered, f->final_url);
    if (f->date)
        f->date += t->age;

    char *target = NULL;
    curl_easy_getinfo(h, CURLINFO_REDIRECT_URL, &target);
    t->location = text_copy(a, target);
    if (target)
        t->kind = kind_of_server(a, s, h, f->final_url);
}

/* One request to FINAL_URL. */
static bool
attempt(struct arena *a, const struct snapshot *s, struct attempt *t, struct error *error)
{
    struct fetch *f = t->fetch;
    blob_free(&f->body);
    f->status = 0;
    f->date = 0;
    f->modified = 0;
    CURL *h = fetch_handle(s, f->final_url);
    if (!h)
        return FAIL(error, "its address is malformed");

    struct curl_slist *headers = prepare(a, s, h, t);
    CURLcode result = fetch_perform(h);
    read_outcome(a, s, h, t);
    curl_easy_cleanup(h);
    curl_slist_free_all(headers);

    if (result == CURLE_OK || t->has_enough)
        return true;
    if (t->is_out_of_reach)
        return FAIL(error, "it redirects to %.200s, a local address where the policy lists no source",
                    url_redact(a, f->final_url));
    return FAIL_TRANSIENT_IF(fetch_result_is_transient(result), error, "%s",
                             text_or(t->complaint, curl_easy_strerror(result)));
}

static bool
is_configured(struct arena *a, const struct snapshot *s, const char *url)
{
    EACH_ECOSYSTEM (e)
        if (policy_has_host(a, &s->rules.policy, e, url))
            return true;
    return credentials_find(s->network.credentials, url) != NULL;
}

/* 0 if the redirect is not followed. */
static unsigned
reach_after(struct arena *a, const struct snapshot *s, const struct attempt *t)
{
    const struct fetch *f = t->fetch;
    if (f->kind == FETCH_POST)
        return 0;
    const struct redirect redirect = { .from = f->final_url,
                                       .to = t->location,
                                       .from_kind = t->kind,
                                       .of_document = f->kind == FETCH_DOCUMENT,
                                       .configured = is_configured(a, s, t->location) };
    return redirect_reach(&redirect);
}

static bool
is_worth_retrying(const struct fetch *f, bool answered)
{
    if (f->kind == FETCH_POST)
        return false;
    if (clock_ms() - f->started >= RETRY_WITHIN_MS || f->body.len >= RETRY_BELOW_BYTES)
        return false;
    return !answered || f->status == 429 || f->status >= 500;
}

bool
fetch_run(struct arena *a, const struct snapshot *s, struct fetch *f, struct error *error)
{
    f->final_url = f->url;
    if (!f->started)
        f->started = clock_ms();

    size_t retries = 0;
    int redirects = 0;
    unsigned reach = ADDRESS_ANY;
    for (;;) {
        struct attempt t = { .fetch = f, .limit = size_limit_of(f), .last_progress = clock_ms(), .reach = reach };
        bool answered = attempt(a, s, &t, error);
        if (retries < COUNT(pauses_before_retries) && is_worth_retrying(f, answered)) {
            usleep(pauses_before_retries[retries++]);
            continue;
        }
        if (!answered || !t.location)
            return answered;

        redirects++;
        reach = reach_after(a, s, &t);
        if (redirects > MAX_REDIRECTS || !reach)
            return FAIL(error, "it redirects to %.200s", url_redact(a, t.location));
        f->final_url = t.location;
    }
}

static bool
fail_for_login(const struct snapshot *s, const struct fetch *f, struct error *error)
{
    if (fetch_credential(s, f->logins, f->final_url))
        return FAIL(error, "it turns the credentials down, with status %ld", f->status);
    return FAIL(error,
                "it answers with status %ld (credentials belong in network.conf; without sudo, those in the manager's "
                "own settings count too)",
                f->status);
}

bool
fetch_ok(struct arena *a, const struct snapshot *snapshot, struct fetch *fetch, struct error *error)
{
    if (!fetch_run(a, snapshot, fetch, error))
        return false;
    if (fetch->status == 401 || fetch->status == 403)
        return fail_for_login(snapshot, fetch, error);
    if (fetch->status / 100 != 2)
        return FAIL_TRANSIENT_IF(status_is_transient(fetch->status), error, "it answers with status %ld",
                                 fetch->status);
    return true;
}
