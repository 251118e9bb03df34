#include "service/store/project.h"

#include "service/store/ahead.h"

#include "lib/base/url.h"
#include "lib/os/system.h"
#include "registry/pypi/names.h"
#include "service/base/thread.h"

enum { BUCKETS = 1024, MAX_CACHED_BYTES = 48 << 20, MAX_FILE_HOSTS = 256 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t loaded = PTHREAD_COND_INITIALIZER;
static struct project *buckets[BUCKETS], *oldest, *youngest;
static size_t cached_bytes;

static struct project **
slot(const char *key)
{
    struct project **at = &buckets[table_hash(key) % BUCKETS];
    while (*at && !text_eq((*at)->key, key))
        at = &(*at)->same_bucket;
    return at;
}

static void
let_go(struct project *p)
{
    if (--p->holders)
        return;
    struct arena arena = p->arena;
    ahead_free(p);
    blob_free(&p->entries);
    arena_free(&arena);
}

static void
sweep(void)
{
    while (oldest && (cached_bytes > MAX_CACHED_BYTES || clock_ms() - oldest->loaded_ms > PROJECT_LIFETIME_MS)) {
        struct project *p = oldest;
        oldest = p->younger;
        *slot(p->key) = p->same_bucket;
        cached_bytes -= p->arena.size + p->entries.cap;
        let_go(p);
    }
}

void
project_sweep(void)
{
    LOCKED(&mutex);
    sweep();
}

/* Only a listing is kept: a name that is missing now may be published in a moment, and an outage may end. */
static void
publish(struct project *p)
{
    LOCKED(&mutex);
    p->ready = true;
    pthread_cond_broadcast(&loaded);
    if (p->state != PROJECT_LISTED) {
        *slot(p->key) = p->same_bucket;
        return;
    }
    p->holders++;
    *(oldest ? &youngest->younger : &oldest) = p;
    youngest = p;
    cached_bytes += p->arena.size + p->entries.cap;
}

/* A mirror's dates may be when it first cached a file, so those of a second registry take their place. */
static void
redate(const struct snapshot *s, struct project *p, const char *dates)
{
    SCRATCH(scratch);
    struct project *other = project_get(s, p->ecosystem, dates, p->name, false);
    struct table known = { 0 };
    EACH (r, other->releases)
        table_put(&scratch, &known, text_or(r->filename, r->version), r);
    EACH (r, p->releases) {
        const struct release *twin = table_get(&known, text_or(r->filename, r->version));
        r->published = twin && twin->published ? twin->published : r->published;
    }
    if (other->state == PROJECT_UNAVAILABLE || other->state == PROJECT_QUARANTINED)
        p->state = other->state;
    error_set(&p->failure, "the registry for dates, %s: %s", dates, other->failure.text);
    p->created = other->created;
    p->redated = true;
    project_release(other);
}

static void
load(const struct snapshot *s, struct project *p, const char *dates)
{
    error_set(&p->failure, "its answer is not a list of releases");
    p->loaded_at = time(NULL);
    (p->ecosystem == &pypi_ecosystem ? pip_project_load : npm_project_load)(s, p);
    p->loaded_ms = clock_ms();
    if (p->state == PROJECT_LISTED && !p->releases.n)
        p->state = PROJECT_MISSING;
    if (p->state == PROJECT_LISTED && dates)
        redate(s, p, dates);
    EACH (r, p->releases)
        if (r->published && (!p->created || r->published < p->created))
            p->created = r->published;
    if (p->state == PROJECT_LISTED && !blob_settle(&p->entries)) {
        p->state = PROJECT_UNAVAILABLE;
        error_set(&p->failure, "the disk has no room for its answer");
    }
    if (p->state != PROJECT_LISTED)
        p->releases.n = 0;
}

struct project *
project_get(const struct snapshot *s, const struct ecosystem *ecosystem, const char *registry, const char *name,
            bool whole)
{
    const struct policy_section *policy = policy_section(&s->rules.policy, ecosystem);
    const char *dates =
        text_eq(registry, policy->upstream.url) && !text_eq(registry, policy->dates) ? policy->dates : NULL;
    struct arena arena = { 0 };
    const char *key = text_format(&arena, "%s %d %s %s %s", ecosystem->name, whole, registry, text_or(dates, ""), name);

    pthread_mutex_lock(&mutex);
    sweep();
    struct project *p = *slot(key);
    bool ours = !p;
    if (ours) {
        p = NEW(&arena, struct project);
        *p = (struct project){ .ecosystem = ecosystem,
                               .registry = text_copy(&arena, registry),
                               .name = text_copy(&arena, name),
                               .whole = whole,
                               .key = key };
        p->arena = arena;
        *slot(key) = p;
    }
    p->holders++;
    while (!ours && !p->ready)
        pthread_cond_wait(&loaded, &mutex);
    pthread_mutex_unlock(&mutex);

    if (ours) {
        load(s, p, dates);
        publish(p);
    } else {
        arena_free(&arena);
    }
    return p;
}

void
project_release(struct project *project)
{
    LOCKED(&mutex);
    let_go(project);
}

time_t
project_now(const struct project *p)
{
    return p->loaded_at + (clock_ms() - p->loaded_ms) / 1000;
}

const struct json *
release_entry(struct arena *a, const struct project *project, const struct release *release)
{
    return json_parse(a, blob_text(a, &project->entries, release->offset, release->len));
}

bool
project_fetch(struct arena *a, const struct snapshot *s, struct project *p, struct fetch *f)
{
    struct error error;
    bool ok = fetch_ok(a, s, f, &error);
    if (f->status == 404 || f->status == 410)
        p->state = PROJECT_MISSING;
    if (!ok)
        p->failure = error;
    if (f->date)
        p->loaded_at = f->date; /* a restored snapshot's own clock is wrong */
    return ok;
}

bool
project_add(struct project *p, struct release release, const struct buf *entry)
{
    const struct release *last = p->releases.n ? &p->releases.v[p->releases.n - 1] : NULL;
    if (p->releases.n == PROJECT_MAX_RELEASES || p->entries.len > 1U << 30)
        return FAIL(&p->failure, "it lists more than %d releases", PROJECT_MAX_RELEASES);
    release.version =
        last && text_eq(last->version, release.version) ? last->version : text_copy(&p->arena, release.version);
    release.filename = text_copy(&p->arena, release.filename);
    release.offset = (unsigned)p->entries.len;
    release.len = (unsigned)entry->len;
    PUSH(&p->arena, p->releases, release);
    return blob_add(&p->entries, entry->data, entry->len) || FAIL(&p->failure, "the disk has no room for its answer");
}

static struct {
    pthread_mutex_t mutex;
    struct arena arena;
    strv authorities;
} file_hosts = { .mutex = PTHREAD_MUTEX_INITIALIZER };

bool
project_accepts_url(struct project *p, const char *text)
{
    SCRATCH(scratch);
    struct url url, registry;
    if (text_starts(text, p->file_origin))
        return url_is_plain(text);
    if (!url_parse(&scratch, text, &url) || !url_parse(&scratch, p->registry, &registry) || !url_is_secure(&url) ||
        (url_is_loopback(&url) && !url_is_loopback(&registry)))
        return false;
    const char *authority = text_format(&scratch, "%s:%d", url.host, url.port), *host = strstr(text, "//") + 2,
               *path = host + strcspn(host, "/?#");
    if (!p->file_origin && *path == '/')
        p->file_origin = text_slice(&p->arena, text, (size_t)(path + 1 - text));
    LOCKED(&file_hosts.mutex);
    if (text_eq(url.scheme, "https") && file_hosts.authorities.n < MAX_FILE_HOSTS &&
        !strv_has(file_hosts.authorities, authority))
        PUSH(&file_hosts.arena, file_hosts.authorities, text_copy(&file_hosts.arena, authority));
    return true;
}

bool
project_file_host(const char *authority)
{
    LOCKED(&file_hosts.mutex);
    return strv_has(file_hosts.authorities, authority);
}

const char *
release_file_id(struct arena *a, const struct project *project, const struct release *release)
{
    const struct json *entry = release_entry(a, project, release), *dist = json_get(entry, "dist");
    const char *id = json_get_text(json_get(entry, "hashes"), "sha256");
    id = text_or(id, json_get_text(dist, "integrity"));
    id = text_or(id, json_get_text(dist, "shasum"));
    return text_or(id, text_or(release->filename, release->version));
}
