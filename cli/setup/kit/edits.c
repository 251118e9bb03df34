#include "cli/setup/kit/edits.h"

#include "lib/base/digest.h"
#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/system.h"
#include "lib/os/tree.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *
saved_folder(struct arena *a)
{
    return text_path(a, layout()->state, "saved");
}

/* Copies and displaced lines may hold credentials, so they lie apart from the journal, which everyone may read. */
static const char *
saved_path(struct arena *a, const char *path, const char *ending)
{
    return text_format(a, "%s/%.16s.%s", saved_folder(a), digest_text(a, path), ending);
}

/* A run that was killed can have left its draft of PATH behind. */
static void
sweep_drafts(const char *path)
{
    SCRATCH(scratch);
    strv drafts = file_glob(&scratch, text_format(&scratch, "%s/.%s" FILE_DRAFT "??????", text_dirname(&scratch, path),
                                                  text_basename(path)));
    EACH (draft, drafts)
        unlink(*draft);
}

bool
edits_put(const char *path, const char *text, mode_t mode, struct error *error)
{
    sweep_drafts(path);
    return file_put(path, text, mode, error);
}

bool
edits_delete(const char *path, struct error *error)
{
    sweep_drafts(path);
    return unlink(path) == 0 || errno == ENOENT || FAIL_ERRNO(error, "remove %s", path);
}

strv
edits_paths(struct arena *a)
{
    return json_get_strings(a, file_json(a, layout()->setup), "files");
}

static bool
write_journal(struct arena *a, const char *path, bool changed, struct error *error)
{
    strv old = edits_paths(a), paths = { 0 };
    EACH (each, old)
        if (!text_eq(*each, path))
            PUSH(a, paths, *each);
    if (changed)
        PUSH(a, paths, path);
    struct json *journal = json_object(a);
    json_put_number(a, journal, "version", EDITS_VERSION);
    json_put(a, journal, "files", json_strings(a, paths));
    return edits_put(layout()->setup, json_render(a, journal), 0644, error);
}

bool
edits_begin(struct error *error)
{
    SCRATCH(scratch);
    return file_make_folder(saved_folder(&scratch), 0700, NULL, error) && write_journal(&scratch, NULL, false, error);
}

void
edits_end(void)
{
    SCRATCH(scratch);
    unlink(layout()->setup);
    tree_remove(saved_folder(&scratch));
}

/* Keeps the file's mode and owner, and the link that leads to it. NULL BYTES deletes it. */
static bool
replace(struct arena *a, const char *path, const struct buf *bytes, mode_t mode, const struct file_owner *owner,
        struct error *error)
{
    struct stat st;
    path = text_or(file_real(a, path), path);
    if (!bytes)
        return edits_delete(path, error);
    sweep_drafts(path);
    if (stat(path, &st) == 0)
        return file_replace(path, buf_text(bytes), bytes->len, st.st_mode & 0777,
                            &(struct file_owner){ st.st_uid, st.st_gid }, error);
    return (file_exists(text_dirname(a, path)) || file_make_folder(text_dirname(a, path), 0755, NULL, error)) &&
           file_replace(path, buf_text(bytes), bytes->len, mode, owner, error);
}

static struct buf
bytes_of(struct arena *a, const char *text)
{
    struct buf bytes = { .arena = a };
    buf_puts(&bytes, text);
    return bytes;
}

/* A key that the operator has since given a value of their own keeps it. */
static const char *
without_settings(struct arena *a, const char *text, const struct json *note)
{
    JSON_EACH (setting, json_get(note, "settings")) {
        const char *section = json_get_text(setting, "section"), *key = json_get_text(setting, "key"),
                   *ours = json_get_text(setting, "line");
        const char *now = section && key ? ini_get(ini_parse(a, text), section, key) : "";
        ini_entries written = ini_parse(a, ours);
        if (written.n ? text_eq(now, written.v[0].value) : !now)
            text = ini_replace(a, text, section, key, json_get_text(setting, "old"));
    }
    return text;
}

/* What PATH would hold without the gate. False if it would not exist. */
static bool
original(struct arena *a, const char *path, const char *(*undo)(struct arena *, const char *), struct buf *bytes)
{
    struct error ignored;
    const struct json *note = file_json(a, saved_path(a, path, "json"));
    const char *now = file_text(a, path);
    *bytes = (struct buf){ .arena = a };
    if (!now)
        return file_read(path, FILE_MAX, bytes, &ignored);
    if (text_eq(json_get_text(note, "written"), digest_text(a, now)) &&
        (!json_get_bool(note, "existed") || file_read(saved_path(a, path, "old"), FILE_MAX, bytes, &ignored)))
        return json_get_bool(note, "existed");
    const char *cleaned = undo ? undo(a, now) : without_settings(a, now, note);
    if (text_eq(cleaned, now))
        return file_read(path, FILE_MAX, bytes, &ignored);
    *bytes = bytes_of(a, cleaned);
    return *text_trim(a, cleaned) || !note || json_get_bool(note, "existed");
}

static bool
apply(struct arena *a, const char *path, const struct buf *old, const char *text, struct json *note, mode_t mode,
      const struct file_owner *owner, struct error *error)
{
    struct buf bytes = bytes_of(a, text);
    if (text_eq(file_text(a, path), text) && strv_has(edits_paths(a), path))
        return true;
    json_put_bool(a, note, "existed", old != NULL);
    json_put_text(a, note, "written", digest_text(a, text));
    /* The note goes first: until the file matches it, the copy is not used. */
    return file_put(saved_path(a, path, "json"), json_render(a, note), 0600, error) &&
           (!old || file_replace(saved_path(a, path, "old"), buf_text(old), old->len, 0600, NULL, error)) &&
           write_journal(a, path, true, error) && replace(a, path, &bytes, mode, owner, error);
}

bool
edits_set_keys(const char *path, edit_settings settings, struct error *error)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    struct buf old;
    bool existed = original(a, path, NULL, &old);
    const char *text = text_decode(a, buf_text(&old), old.len);
    struct json *note = json_object(a), *list = json_array(a);
    if (!text)
        return FAIL(error, "%s is not a text file", path);
    EACH (s, settings) {
        struct json *item = json_object(a);
        json_put_text(a, item, "section", s->section);
        json_put_text(a, item, "key", s->key);
        json_put_text(a, item, "line", s->line);
        json_put_text(a, item, "old", ini_lines(a, text, s->section, s->key));
        json_put(a, list, NULL, item);
        text = ini_replace(a, text, s->section, s->key, s->line);
    }
    json_put(a, note, "settings", list);
    return apply(a, path, existed ? &old : NULL, text, note, 0644, NULL, error);
}

bool
edits_rewrite(const char *path, const char *text, const char *(*undo)(struct arena *, const char *),
              struct error *error)
{
    SCRATCH(scratch);
    struct buf old;
    return apply(&scratch, path, original(&scratch, path, undo, &old) ? &old : NULL, text, json_object(&scratch), 0644,
                 NULL, error);
}

bool
edits_create(const char *path, const char *text, mode_t mode, const struct file_owner *owner, struct error *error)
{
    SCRATCH(scratch);
    struct buf old, bytes = bytes_of(&scratch, text);
    if (original(&scratch, path, NULL, &old)) /* the operator's by now, and it stays when the gate goes */
        return replace(&scratch, path, &bytes, mode, owner, error);
    return apply(&scratch, path, NULL, text, json_object(&scratch), mode, owner, error);
}

bool
edits_undo(const char *path, const char *(*undo)(struct arena *, const char *), struct error *error)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    struct buf old, now = { .arena = a };
    struct error ignored;
    bool existed = original(a, path, undo, &old), same = file_read(path, FILE_MAX, &now, &ignored) && existed &&
                                                         now.len == old.len &&
                                                         memcmp(buf_text(&now), buf_text(&old), now.len) == 0;
    if (!same && !replace(a, path, existed ? &old : NULL, 0644, NULL, error))
        return false;
    sweep_drafts(text_or(file_real(a, path), path));
    unlink(saved_path(a, path, "json"));
    unlink(saved_path(a, path, "old"));
    /* On a full disk the journal keeps the name, which does no harm. */
    if (file_exists(layout()->setup))
        write_journal(a, path, false, &ignored);
    return true;
}
