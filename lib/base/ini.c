#include "lib/base/ini.h"

static const char *
normal(struct arena *a, const char *s, size_t len)
{
    const char *name = text_trim(a, text_slice(a, s, len));
    return text_starts(name, "//") || *name == '@' ? name : text_replace(a, text_lower(a, name), "_", "-");
}

static const char *
section_of(struct arena *a, const char *line)
{
    line += strspn(line, " \t");
    return *line == '[' && strchr(line, ']') ? normal(a, line + 1, strcspn(line + 1, "]")) : NULL;
}

static const char *
unquoted(struct arena *a, const char *value)
{
    size_t len = strlen(value);
    return len >= 2 && strchr("\"'", *value) && value[len - 1] == *value ? text_slice(a, value + 1, len - 2) : value;
}

ini_entries
ini_parse(struct arena *a, const char *text)
{
    ini_entries entries = { 0 };
    strv lines = text_lines(a, text);
    const char *section = "";
    size_t indent = 0;
    for (size_t i = 0; i < lines.n; i++) {
        const char *line = text_trim(a, lines.v[i]);
        struct ini_entry *last = entries.n ? &entries.v[entries.n - 1] : NULL;
        if (!*line || strchr("#;", *line))
            continue;
        if (last && *section && last->section == section && strspn(lines.v[i], " \t") > indent) {
            last->value = text_trim(a, text_format(a, "%s\n%s", last->value, line));
            last->count = i + 1 - last->first;
        } else if (section_of(a, line)) {
            section = section_of(a, line);
        } else {
            size_t len = strcspn(line, *section ? "=:" : "="); /* npm's keys hold colons; pip's may end in one */
            indent = strspn(lines.v[i], " \t");
            PUSH(a, entries,
                 (struct ini_entry){ section, normal(a, line, len), unquoted(a, text_trim(a, line + len + !!line[len])),
                                     i, 1 });
        }
    }
    return entries;
}

const char *
ini_get(ini_entries entries, const char *sections, const char *key)
{
    const char *value = NULL;
    EACH (entry, entries)
        if (text_eq(entry->key, key) && (text_eq(entry->section, sections) || text_among(entry->section, sections)))
            value = entry->value;
    return value;
}

const char *
ini_lines(struct arena *a, const char *text, const char *section, const char *key)
{
    ini_entries entries = ini_parse(a, text);
    strv lines = text_lines(a, text);
    const char *found = NULL;
    EACH (entry, entries)
        if (text_eq(entry->section, section) && text_eq(entry->key, key))
            found = strv_join(a, (strv){ lines.v + entry->first, entry->count, 0 }, "\n");
    return found;
}

const char *
ini_replace(struct arena *a, const char *text, const char *section, const char *key, const char *lines)
{
    strv old = text_lines(a, text);
    ini_entries entries = ini_parse(a, text);
    bool others = false, removed = false;
    EACH (entry, entries) {
        bool here = text_eq(entry->section, section), same = here && text_eq(entry->key, key);
        others |= here && !same;
        for (size_t i = 0; same && i < entry->count; i++)
            old.v[entry->first + i] = i || removed ? NULL : lines;
        removed |= same;
    }
    struct buf out = { .arena = a };
    bool placed = removed || !lines;
    if (!placed && !*section)
        buf_printf(&out, "%s\n", lines);
    placed |= !*section;
    EACH (line, old) {
        bool heading = *line && *section && text_eq(section_of(a, *line), section);
        if (*line && !(heading && removed && !lines && !others))
            buf_printf(&out, "%s\n", *line);
        if (heading && !placed)
            buf_printf(&out, "%s\n", lines);
        placed |= heading;
    }
    if (!placed)
        buf_printf(&out, "[%s]\n%s\n", section, lines);
    return buf_text(&out);
}
