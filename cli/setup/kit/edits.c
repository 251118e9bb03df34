#include "cli/setup/kit/edits.h"

#include "cli/setup/kit/files.h"
#include "lib/base/digest.h"
#include "lib/os/tree.h"
#include "lib/state/layout.h"

#include <sys/stat.h>
#include <unistd.h>

/* Copies and displaced lines may hold credentials, so they lie apart from the record, which everyone may read. */
static const char *
saved_directory(struct arena *a)
{
    return text_path(a, layout()->state, "saved");
}

/* What was done to PATH: whether it existed, a digest of what was written, and each setting with what it displaced. */
static const char *
note_path(struct arena *a, const char *path)
{
    return text_format(a, "%s/%.16s.json", saved_directory(a), digest_text(a, path));
}

static const char *
copy_path(struct arena *a, const char *path)
{
    return text_format(a, "%s/%.16s.old", saved_directory(a), digest_text(a, path));
}

strv
edits_paths(struct arena *a)
{
    return json_get_strings(a, file_json(a, layout()->setup), "files");
}

static strv
paths_without(struct arena *a, const char *unwanted)
{
    strv all = edits_paths(a);
    strv kept = { 0 };
    EACH (path, all)
        if (!text_eq(*path, unwanted))
            PUSH(a, kept, *path);
    return kept;
}

static bool
write_record(struct arena *a, strv paths, struct error *error)
{
    struct json *record = json_object(a);
    json_put_number(a, record, "version", EDITS_VERSION);
    json_put(a, record, "files", json_strings(a, paths));
    return files_put(layout()->setup, json_render(a, record), 0644, error);
}

bool
edits_begin(struct error *error)
{
    SCRATCH(scratch);
    if (!file_make_directory(saved_directory(&scratch), 0700, NULL, error))
        return false;
    return write_record(&scratch, edits_paths(&scratch), error);
}

void
edits_end(void)
{
    SCRATCH(scratch);
    unlink(layout()->setup);
    tree_remove(saved_directory(&scratch));
}

/* The record holds nothing but a file's path, so that must tell its syntax. */
static const struct syntax *
syntax_of(const char *path)
{
    if (text_ends(path, ".toml"))
        return &toml_syntax;
    return &ini_syntax;
}

struct contents {
    bool exists;
    struct buf bytes;
};

static struct contents
contents_of_file(struct arena *a, const char *path)
{
    struct contents contents = { .bytes = { .arena = a } };
    struct error ignored;
    contents.exists = file_read(path, FILE_MAX, &contents.bytes, &ignored);
    return contents;
}

static struct contents
contents_of_text(struct arena *a, const char *text)
{
    struct contents contents = { .exists = true, .bytes = { .arena = a } };
    buf_puts(&contents.bytes, text);
    return contents;
}

/* NULL unless PATH is a regular text file. */
static const char *
present_text(struct arena *a, const char *path)
{
    struct stat st;
    if (stat(path, &st) < 0 || !S_ISREG(st.st_mode))
        return NULL;

    struct contents present = contents_of_file(a, path);
    if (!present.exists)
        return NULL;
    return syntax_of(path)->decode(a, buf_text(&present.bytes), present.bytes.len);
}

static const char *
without_settings(struct arena *a, const char *path, const char *text, const struct json *note)
{
    JSON_EACH (item, json_get(note, "settings")) {
        struct edit_setting setting = {
            .section = json_get_text(item, "section"),
            .key = json_get_text(item, "key"),
            .line = json_get_text(item, "line"),
        };
        if (setting.section && setting.key && setting.line)
            text = syntax_of(path)->restore(a, text, setting, json_get_text(item, "old"));
    }
    return text;
}

/* What PATH would hold without the gate. */
static struct contents
original_of(struct arena *a, const char *path, edits_reverter *revert)
{
    const struct json *note = file_json(a, note_path(a, path));
    const char *text = present_text(a, path);
    if (!text)
        return contents_of_file(a, path);

    bool was_created = note && !json_get_bool(note, "existed");
    bool is_untouched = text_eq(json_get_text(note, "written"), digest_text(a, text));
    if (is_untouched) {
        if (was_created)
            return (struct contents){ .exists = false };
        struct contents copy = contents_of_file(a, copy_path(a, path));
        if (copy.exists)
            return copy;
    }

    const char *cleaned;
    if (revert)
        cleaned = revert(a, text);
    else
        cleaned = without_settings(a, path, text, note);
    if (text_eq(cleaned, text))
        return contents_of_file(a, path);

    struct contents original = contents_of_text(a, cleaned);
    if (was_created && !*text_trim(a, cleaned))
        original.exists = false;
    return original;
}

struct change {
    const char *path;
    struct contents original;
    const char *text;
    const struct json *settings; /* for the note, or NULL */
    mode_t mode;                 /* this and the owner are a new file's */
    const struct file_owner *owner;
};

static bool
record_change(struct arena *a, const struct change *change, struct error *error)
{
    struct json *note = json_object(a);
    if (change->settings)
        json_put(a, note, "settings", change->settings);
    json_put_bool(a, note, "existed", change->original.exists);
    json_put_text(a, note, "written", digest_text(a, change->text));

    /* The note goes first: until the file matches it, the copy is not used. */
    if (!file_put(note_path(a, change->path), json_render(a, note), 0600, error))
        return false;
    if (change->original.exists) {
        const struct buf *bytes = &change->original.bytes;
        if (!file_replace(copy_path(a, change->path), buf_text(bytes), bytes->len, 0600, NULL, error))
            return false;
    }

    strv paths = paths_without(a, change->path);
    PUSH(a, paths, change->path);
    return write_record(a, paths, error);
}

static bool
write_text(struct arena *a, const struct change *change, struct error *error)
{
    struct contents contents = contents_of_text(a, change->text);
    return files_overwrite(change->path, &contents.bytes, change->mode, change->owner, error);
}

static bool
apply(struct arena *a, const struct change *change, struct error *error)
{
    bool is_recorded = strv_has(edits_paths(a), change->path);
    if (is_recorded && text_eq(present_text(a, change->path), change->text))
        return true;

    if (!record_change(a, change, error))
        return false;
    return write_text(a, change, error);
}

bool
edits_set_keys(const char *path, edit_settings settings, struct error *error)
{
    if (settings.n == 0)
        return true;

    SCRATCH(scratch);
    struct arena *a = &scratch;
    const struct syntax *syntax = syntax_of(path);
    struct contents original = original_of(a, path, NULL);
    const char *text = syntax->decode(a, buf_text(&original.bytes), original.bytes.len);
    if (!text)
        return FAIL(error, "%s is not a text file", path);

    struct json *noted = json_array(a);
    EACH (setting, settings) {
        const char *old;
        text = syntax->set(a, text, *setting, &old, error);
        if (!text)
            return FAIL(error, "cannot set %s in %s: %s", setting->key, path, error->text);

        struct json *item = json_object(a);
        json_put_text(a, item, "section", setting->section);
        json_put_text(a, item, "key", setting->key);
        json_put_text(a, item, "line", setting->line);
        json_put_text(a, item, "old", old);
        json_put(a, noted, NULL, item);
    }

    struct change change = { .path = path, .original = original, .text = text, .settings = noted, .mode = 0644 };
    return apply(a, &change, error);
}

bool
edits_rewrite(const char *path, const char *text, edits_reverter *revert, struct error *error)
{
    SCRATCH(scratch);
    struct contents original = original_of(&scratch, path, revert);
    struct change change = { .path = path, .original = original, .text = text, .mode = 0644 };
    return apply(&scratch, &change, error);
}

bool
edits_create(const char *path, const char *text, mode_t mode, const struct file_owner *owner, struct error *error)
{
    SCRATCH(scratch);
    struct contents original = original_of(&scratch, path, NULL);
    struct change change = { .path = path, .original = original, .text = text, .mode = mode, .owner = owner };

    /* It is the operator's by now, and it stays when the gate goes. */
    if (original.exists)
        return write_text(&scratch, &change, error);
    return apply(&scratch, &change, error);
}

static bool
file_holds(struct arena *a, const char *path, const struct buf *bytes)
{
    struct contents present = contents_of_file(a, path);
    if (!present.exists || present.bytes.len != bytes->len)
        return false;
    return memcmp(buf_text(&present.bytes), buf_text(bytes), bytes->len) == 0;
}

static bool
put_back(struct arena *a, const char *path, const struct contents *original, struct error *error)
{
    if (!original->exists)
        return files_delete(text_or(file_real(a, path), path), error);
    if (file_holds(a, path, &original->bytes))
        return true;
    return files_overwrite(path, &original->bytes, 0644, NULL, error);
}

bool
edits_undo(const char *path, edits_reverter *revert, struct error *error)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    struct contents original = original_of(a, path, revert);
    if (!put_back(a, path, &original, error))
        return false;

    files_sweep_drafts(text_or(file_real(a, path), path));
    unlink(note_path(a, path));
    unlink(copy_path(a, path));

    /* On a full disk the record keeps the name, which does no harm. */
    struct error ignored;
    if (file_exists(layout()->setup))
        write_record(a, paths_without(a, path), &ignored);
    return true;
}
