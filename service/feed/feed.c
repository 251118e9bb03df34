#include "service/feed/feed.h"

#include "lib/base/url.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "service/confine.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct import {
    struct arena *arena;
    const struct ecosystem *popular; /* NULL for malware */
    struct blob file;
    struct osv_reading osv;
    size_t records_before; /* the current source */
    const char *list, *origin;
    struct error error;
};

struct snapshot *
feed_snapshot(struct error *error)
{
    static struct snapshot *s;
    s = s ? s : snapshot_get();
    /* The old index is loaded last, and its damage must not prevent a new one. */
    if (verdict_stops(s->rules.fault) && !strstr(s->rules.fault.cause, layout()->feed)) {
        error_set(error, "%s", s->rules.fault.cause);
        return NULL;
    }
    if (!s->network.proxy) { /* as in an image that is not yet set up */
        s->network.proxy = text_or(getenv("https_proxy"), getenv("HTTPS_PROXY"));
        s->network.no_proxy = text_or(getenv("no_proxy"), getenv("NO_PROXY"));
    }
    return s;
}

bool
feed_download(const char *url, struct blob *body, struct error *error)
{
    SCRATCH(scratch);
    struct error why;
    struct url parsed;
    struct fetch fetch = { .kind = FETCH_FILE, .url = url };
    if (!url_parse(&scratch, url, &parsed) || !url_is_secure(&parsed))
        return FAIL(error, "%s is neither HTTPS nor plain HTTP on loopback", url);
    const struct snapshot *snapshot = feed_snapshot(error);
    bool ok = snapshot && (fetch_ok(&scratch, snapshot, &fetch, &why) || FAIL(error, "%s: %s", url, why.text));
    *body = fetch.body;
    return ok;
}

const char *
feed_text(struct arena *a, const struct blob *file, struct error *error)
{
    SCRATCH(scratch);
    const char *bytes = file->len <= FEED_MAX_TEXT ? blob_text(&scratch, file, 0, file->len) : NULL;
    const char *text = bytes ? text_decode(a, bytes, file->len) : NULL;
    if (!text)
        error_set(error, "it is not text of at most %d MiB", FEED_MAX_TEXT >> 20);
    return text;
}

static bool
take_list(struct import *i, const char *text, struct error *error)
{
    return text && (i->list = popular_import(i->arena, i->popular, text, error));
}

static bool
take_file(struct import *i, const char *name)
{
    struct error why;
    bool ok = i->popular ? take_list(i, feed_text(i->arena, &i->file, &why), &why)
                         : feed_osv_read(&i->osv, name, &i->file, &why);
    blob_free(&i->file);
    return ok || FAIL(&i->error, "%s: %s", name, why.text);
}

/* An empty folder, or the wrong one, must not empty the index. */
static bool
end_source(struct import *i, const char *name)
{
    bool any = i->popular ? i->list != NULL : i->osv.records > i->records_before;
    i->records_before = i->osv.records;
    i->origin = text_copy(i->arena, name);
    return any || FAIL(&i->error, "%s holds no %s", name, i->popular ? "list" : "OSV record");
}

static bool
take_frame(struct import *i, struct feed_frame frame, const char *payload)
{
    switch (frame.kind) {
    case FEED_BYTES:
        if (i->file.len >> 20 >= FETCH_FILE_MIB)
            return FAIL(&i->error, "a file is larger than 8 GiB");
        return blob_add(&i->file, payload, frame.len) || FAIL_ERRNO(&i->error, "keep a copy of a file");
    case FEED_FILE:
        return take_file(i, payload);
    case FEED_URL:
        return feed_download(payload, &i->file, &i->error) && take_file(i, payload);
    case FEED_DEFAULT:
        return take_list(i, feed_popular_default(i->arena, i->popular, &i->origin, &i->error), &i->error);
    case FEED_SOURCE:
        return end_source(i, payload);
    default:
        return FAIL(&i->error, "the input is malformed");
    }
}

static bool
read_frames(struct import *i)
{
    char *payload = arena_alloc(i->arena, FEED_MAX_FRAME + 1, 1);
    for (struct feed_frame frame;;) {
        if (fread(&frame, sizeof(frame), 1, stdin) != 1 || frame.len > FEED_MAX_FRAME ||
            fread(payload, 1, frame.len, stdin) != frame.len)
            return FAIL(&i->error, "the input was cut short");
        payload[frame.len] = '\0';
        if (frame.kind == FEED_END)
            return true;
        if (!take_frame(i, frame, payload))
            return false;
    }
}

static bool
write_index(struct import *i)
{
    const struct osv_reading *r = &i->osv;
    struct buf index = advisory_builder_finish(r->builder, time(NULL));
    const char *skipped =
        r->other_files ? text_format(i->arena, "; %zu other JSON files were skipped", r->other_files) : "";
    return fd_puts(STDOUT_FILENO, text_format(i->arena, "%zu advisories, from %zu OSV records%s\n",
                                              advisory_builder_count(r->builder), r->records, skipped)) &&
           fd_write(STDOUT_FILENO, index.data, index.len);
}

static bool
write_list(struct import *i)
{
    struct popular list;
    popular_parse(i->arena, &list, i->popular, i->list);
    return fd_puts(STDOUT_FILENO, text_format(i->arena, "%zu names, from %s\n%s", list.count,
                                              text_printable(i->arena, url_redact(i->arena, text_or(i->origin, ""))),
                                              text_or(i->list, "")));
}

int
feed_main(const char *kind)
{
    static struct arena lasting;
    struct import import = { &lasting, ecosystem_named(kind), .osv.builder = advisory_builder_new(&lasting) };
    const char *own = text_path(&lasting, layout()->cache, "service");
    const char *spool = access(own, W_OK) == 0 ? own : "/tmp";
    (void)signal(SIGPIPE, SIG_IGN);
    blob_init(spool);
    bool ok = confine_import(spool, &import.error) && read_frames(&import);
    blob_free(&import.file);
    if (ok)
        return !(import.popular ? write_list(&import) : write_index(&import));
    (void)!fd_puts(STDOUT_FILENO, import.error.text);
    return 1;
}
