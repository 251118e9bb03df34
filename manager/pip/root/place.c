/* Makes staged distributions what pip would have left in the real place. */
#include "manager/pip/root/record.h"
#include "manager/pip/root/staged.h"

static void
set_content(struct pip_staged *s, struct pip_file *file, struct buf content)
{
    struct arena *a = s->job->arena;
    file->entry->content = content;
    const char *hash = pip_record_hash(a, staged_digest(&s->tree, file->entry));
    EACH (claim, file->claims) {
        claim->hash = hash;
        claim->size = text_format(a, "%zu", content.len);
    }
}

/* pip has written the stage's interpreter into the first line of each script. */
static bool
correct_script(struct pip_staged *s, struct pip_file *file)
{
    enum { LARGEST_SCRIPT = 32 << 20 };
    struct arena *a = s->job->arena;
    const char *staged = text_format(a, "#!%s/bin/python", s->tree.root);
    struct error error;
    if (file->entry->st.st_size > LARGEST_SCRIPT)
        return true;
    if (!staged_read(&s->tree, file->entry, &error))
        return job_fault(s->job, &error);

    const struct buf *old = &file->entry->content;
    if (!text_starts(old->data, staged))
        return true;

    struct buf corrected = { .arena = a };
    buf_printf(&corrected, "#!%s", s->target->python);
    buf_add(&corrected, old->data + strlen(staged), old->len - strlen(staged));
    set_content(s, file, corrected);
    return true;
}

/* pip has noted root's copy, which is gone when the install ends. */
static void
correct_origin(struct pip_staged *s, const struct pip_package *package)
{
    struct arena *a = s->job->arena;
    struct pip_file *file = table_get(&s->by_path, text_path(a, package->info, "direct_url.json"));
    if (!file || !package->origin.direct_url)
        return;
    struct buf content = { .arena = a };
    buf_puts(&content, package->origin.direct_url);
    set_content(s, file, content);
}

static bool
is_installed(const struct pip_file *file)
{
    if (file->source && file->source->left_out)
        return false;
    return !file->left_out;
}

static void
place_mark(struct arena *a, const char *path, struct commit *commit)
{
    struct staged *mark = NEW(a, struct staged);
    *mark = (struct staged){ .path = "root's list", .st.st_mode = S_IFREG };
    staged_set_content(a, mark, "version 1\n");
    PUSH(a, commit->placements, (struct placement){ path, mark });
}

/* It lists what root copies and nothing else, so that no later removal is led to another's file. */
static void
write_record(struct pip_staged *s, const struct pip_package *package, struct commit *commit)
{
    struct arena *a = s->job->arena;
    struct pip_file *record = table_get(&s->by_path, text_path(a, package->info, "RECORD"));
    if (!record)
        return;

    record_rows rows = { 0 };
    bool outside = false;
    EACH (each, s->files) {
        const struct pip_file *file = *each;
        EACH (claim, file->claims) {
            if (claim->package != package || !is_installed(file))
                continue;
            if (file == record)
                PUSH(a, rows, (struct record_row){ file->place, "", "" });
            else
                PUSH(a, rows, (struct record_row){ file->place, claim->hash, claim->size });
            if (!pip_target_allows(s->target, file->place))
                outside = true;
        }
    }

    const char *text = pip_record_render(a, rows, s->target->site);
    staged_set_content(a, record->entry, text);
    if (outside)
        place_mark(a, pip_installed_mark(a, text_dirname(a, record->place), text), commit);
}

bool
pip_place(struct pip_staged *s, struct commit *commit)
{
    struct arena *a = s->job->arena;
    EACH (each, s->files) {
        if (!text_eq(text_dirname(a, (*each)->place), s->target->bin))
            continue;
        if (!correct_script(s, *each))
            return false;
    }

    EACH (package, s->packages) {
        correct_origin(s, *package);
        write_record(s, *package, commit);
    }

    commit->tree = &s->tree;
    EACH (each, s->files)
        if (is_installed(*each))
            PUSH(a, commit->placements, (struct placement){ (*each)->place, (*each)->entry });
    return true;
}
