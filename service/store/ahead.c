#include "service/store/ahead.h"

#include "service/base/thread.h"

enum { MAX_FILE_BYTES = 8 << 20, MAX_BYTES = 128 << 20, MAX_FILES_OF_PROJECT = 8 };
#define END_RANGE "Range: bytes=-131072"

struct ahead {
    struct arena arena;
    const char *url;
    enum ahead_part part;
    bool ready, ok;
    struct blob bytes;
    struct ahead *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static size_t kept_bytes;

/* Needs the lock. Waits for a file that is on its way. */
static struct ahead *
await(const struct project *project, const char *url, enum ahead_part part)
{
    for (struct ahead *file = project->ahead; file; file = file->next) {
        if (file->part != part || !text_eq(file->url, url))
            continue;
        while (!file->ready)
            pthread_cond_wait(&arrived, &mutex);
        return file;
    }
    return NULL;
}

/* Needs the lock. */
static bool
has_room(const struct project *project)
{
    size_t files = 0;
    for (const struct ahead *file = project->ahead; file; file = file->next)
        files++;
    return files < MAX_FILES_OF_PROJECT && kept_bytes < MAX_BYTES;
}

/* *OURS says that it is new, and that the caller must download it. */
static struct ahead *
claim(struct project *project, const char *url, enum ahead_part part, bool *ours)
{
    LOCKED(&mutex);
    struct ahead *file = await(project, url, part);
    *ours = !file && has_room(project);
    if (!*ours)
        return file;

    struct arena arena = { 0 };
    file = NEW(&arena, struct ahead);
    *file = (struct ahead){ .url = text_copy(&arena, url), .part = part, .next = project->ahead };
    file->arena = arena;
    project->ahead = file;
    return file;
}

static void
download(const struct snapshot *snapshot, const struct project *project, struct ahead *file)
{
    SCRATCH(scratch);
    struct fetch f = { .kind = FETCH_FILE, .url = file->url, .logins = project->logins, .limit = MAX_FILE_BYTES };
    if (file->part == AHEAD_END)
        f.header = END_RANGE;
    struct error ignored; /* if the manager does want it, it is fetched again */
    bool ok = fetch_ok(&scratch, snapshot, &f, &ignored);
    if (ok)
        ok = blob_settle(&f.body);
    if (!ok)
        blob_free(&f.body);

    LOCKED(&mutex);
    file->bytes = f.body;
    file->ok = ok;
    file->ready = true;
    kept_bytes += file->bytes.len;
    pthread_cond_broadcast(&arrived);
}

static const struct blob *
bytes_of(const struct ahead *file)
{
    if (!file || !file->ok)
        return NULL;
    return &file->bytes;
}

const struct blob *
ahead_fetch(const struct snapshot *snapshot, const struct project *project, const char *url, enum ahead_part part)
{
    bool ours;
    struct ahead *file = claim((struct project *)project, url, part, &ours);
    if (ours)
        download(snapshot, project, file);
    return bytes_of(file);
}

const struct blob *
ahead_find(const struct project *project, const char *url)
{
    LOCKED(&mutex);
    return bytes_of(await(project, url, AHEAD_WHOLE));
}

void
ahead_free(struct project *project)
{
    LOCKED(&mutex);
    while (project->ahead) {
        struct ahead *file = project->ahead;
        struct arena arena = file->arena; /* FILE lies in it */
        project->ahead = file->next;
        kept_bytes -= file->bytes.len;
        blob_free(&file->bytes);
        arena_free(&arena);
    }
}
