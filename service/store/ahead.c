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

/* Needs the lock. Waits for a file that is on its way. *OTHERS counts those that it has passed. */
static struct ahead *
await(const struct project *project, const char *url, enum ahead_part part, size_t *others)
{
    struct ahead *file = project->ahead;
    for (*others = 0; file && !(file->part == part && text_eq(file->url, url)); file = file->next)
        ++*others;
    while (file && !file->ready)
        pthread_cond_wait(&arrived, &mutex);
    return file;
}

/* *OURS says that it is new, and that the caller must download it. */
static struct ahead *
claim(struct project *project, const char *url, enum ahead_part part, bool *ours)
{
    size_t others;
    LOCKED(&mutex);
    struct ahead *file = await(project, url, part, &others);
    if (!(*ours = !file && others < MAX_FILES_OF_PROJECT && kept_bytes < MAX_BYTES))
        return file;
    struct arena arena = { 0 };
    file = NEW(&arena, struct ahead);
    *file = (struct ahead){ .url = text_copy(&arena, url), .part = part, .next = project->ahead };
    file->arena = arena;
    return project->ahead = file;
}

static void
download(const struct snapshot *snapshot, struct ahead *file)
{
    SCRATCH(scratch);
    struct error ignored; /* if the manager does want it, it is fetched again */
    struct fetch f = { .kind = FETCH_FILE,
                       .url = file->url,
                       .header = file->part == AHEAD_END ? END_RANGE : NULL,
                       .limit = MAX_FILE_BYTES };
    bool ok = fetch_ok(&scratch, snapshot, &f, &ignored) && blob_settle(&f.body);
    if (!ok)
        blob_free(&f.body);
    LOCKED(&mutex);
    file->bytes = f.body;
    file->ok = ok;
    file->ready = true;
    kept_bytes += file->bytes.len;
    pthread_cond_broadcast(&arrived);
}

const struct blob *
ahead_fetch(const struct snapshot *snapshot, const struct project *project, const char *url, enum ahead_part part)
{
    bool ours;
    struct ahead *file = claim((struct project *)project, url, part, &ours);
    if (ours)
        download(snapshot, file);
    return file && file->ok ? &file->bytes : NULL;
}

const struct blob *
ahead_find(const struct project *project, const char *url)
{
    size_t others;
    LOCKED(&mutex);
    const struct ahead *file = await(project, url, AHEAD_WHOLE, &others);
    return file && file->ok ? &file->bytes : NULL;
}

void
ahead_free(struct project *project)
{
    LOCKED(&mutex);
    for (struct ahead *file; (file = project->ahead);) {
        struct arena arena = file->arena;
        project->ahead = file->next;
        kept_bytes -= file->bytes.len;
        blob_free(&file->bytes);
        arena_free(&arena);
    }
}
