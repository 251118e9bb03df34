#include "service/state/snapshot.h"

#include "lib/base/digest.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "service/base/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *
popular_path(struct arena *a, const struct ecosystem *ecosystem)
{
    return layout_popular(a, ecosystem_name(ecosystem));
}

/* A file that changed a moment ago could change again within the same tick of the file system's clock. */
static const char *
stamp(struct arena *a, bool *settled)
{
    const struct layout *l = layout();
    strv paths = file_glob(a, text_format(a, "%s/*", l->policy));
    strv_extend(a, &paths,
                STRV(a, l->policy, text_dirname(a, l->policy), l->launch_policy, l->decisions, l->network,
                     l->launch_network, l->feed, popular_path(a, &pypi_ecosystem), popular_path(a, &npm_ecosystem)));
    struct buf text = { .arena = a };
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *settled = true;
    EACH (path, paths) {
        struct stat st = { 0 };
        stat(*path, &st);
        long long facts[] = { (long long)st.st_ino, st.st_size, st.st_ctim.tv_sec, st.st_ctim.tv_nsec };
        *settled &= llabs((now.tv_sec - facts[2]) * 1000 + (now.tv_nsec - facts[3]) / 1000000) > 20;
        buf_add(&text, facts, sizeof(facts));
    }
    struct digest digest;
    digest_start(&digest);
    digest_add(&digest, text.data, text.len);
    return digest_finish(a, &digest);
}

struct mapping {
    void *bytes;
    size_t len;
};

static void
unmap(void *mapping)
{
    munmap(((struct mapping *)mapping)->bytes, ((struct mapping *)mapping)->len);
}

static bool
load_feed(struct snapshot *s, struct error *error)
{
    struct stat st;
    AUTO_CLOSE int fd = trusted_open(layout()->feed, error);
    if (fd < 0)
        return errno == ENOENT;
    struct mapping *m = NEW(&s->arena, struct mapping);
    if (fstat(fd, &st) < 0 ||
        (m->bytes = mmap(NULL, m->len = (size_t)st.st_size, PROT_READ, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return FAIL_ERRNO(error, "read %s", layout()->feed);
    arena_defer(&s->arena, unmap, m);
    return advisories_open(&s->feed, m->bytes, m->len, error) ||
           FAIL(error, "%s: %s; run `pkgwicket feed update`", layout()->feed, error->text);
}

/* libcurl takes one file, so the image's own authorities are joined to the system's. */
static bool
join_authorities(struct snapshot *s, struct error *error)
{
    SCRATCH(scratch);
    if (!s->network.ca_files.n)
        return true;
    struct buf all = { .arena = &scratch };
    buf_puts(&all, text_or(file_text(&scratch, SYSTEM_AUTHORITIES), ""));
    EACH (file, s->network.ca_files) {
        buf_putc(&all, '\n');
        if (!file_read(*file, RULES_MAX_FILE, &all, error))
            return FAIL(error, "%s: %s; for a file in a new directory, run `pkgwicket start --restart`",
                        layout()->network, error->text);
    }
    s->ca_bundle = text_format(&s->arena, "%s/service/ca-%.16s.pem", layout()->cache, digest_text(&scratch, all.data));
    return file_exists(s->ca_bundle) || file_put(s->ca_bundle, all.data, 0600, error);
}

static struct snapshot *
load(const char *new_stamp)
{
    static unsigned long generation;
    struct arena arena = { 0 };
    struct snapshot *s = NEW(&arena, struct snapshot);
    struct error error;
    s->arena = arena;
    s->holders = 1;
    s->generation = ++generation;
    rules_load(&s->arena, &s->rules);
    if (!verdict_stops(s->rules.fault) &&
        !(network_load(&s->arena, &s->network, &error) && join_authorities(s, &error) && load_feed(s, &error)))
        s->rules.fault = verdict_policy_error(&s->arena, &error);
    s->stamp = verdict_stops(s->rules.fault) ? NULL : text_copy(&s->arena, new_stamp);
    return s;
}

struct snapshot *
snapshot_get(void)
{
    static struct snapshot *current;
    SCRATCH(scratch);
    bool settled;
    const char *now = stamp(&scratch, &settled);
    LOCKED(&mutex);
    if (!current || !text_eq(current->stamp, now)) {
        snapshot_release(&current);
        current = load(settled ? now : NULL);
    }
    current->holders++;
    return current;
}

void
snapshot_release(struct snapshot **snapshot)
{
    if (*snapshot && --(*snapshot)->holders == 0) {
        struct arena arena = (*snapshot)->arena;
        arena_free(&arena);
    }
    *snapshot = NULL;
}

const struct popular *
snapshot_popular(struct snapshot *s, const struct ecosystem *ecosystem)
{
    SCRATCH(scratch);
    struct error ignored; /* `pkgwicket doctor` says when there is no list */
    const char *text;
    LOCKED(&mutex);
    if (!s->popular_read[ecosystem_index(ecosystem)] &&
        trusted_read(&scratch, popular_path(&scratch, ecosystem), RULES_MAX_FILE, &text, &ignored) && text)
        popular_parse(&s->arena, &s->popular[ecosystem_index(ecosystem)], ecosystem, text);
    s->popular_read[ecosystem_index(ecosystem)] = true;
    return &s->popular[ecosystem_index(ecosystem)];
}
