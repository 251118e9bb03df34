#include "lib/base/ini.h"

#define INDENTATION " \t"

static const char *
normal_name(struct arena *a, const char *s, size_t len)
{
    const char *name = text_trim(a, text_slice(a, s, len));

    /* A key that starts with a URL or a scope, as in npmrc, is matched as it is written. */
    if (text_starts(name, "//") || text_starts(name, "@"))
        return name;
    return text_replace(a, text_lower(a, name), "_", "-");
}

/* The section that LINE starts, or NULL if it is no heading. */
static const char *
section_of(struct arena *a, const char *line)
{
    const char *name = text_after(line + strspn(line, INDENTATION), "[");
    if (!name || !strchr(name, ']'))
        return NULL;
    return normal_name(a, name, strcspn(name, "]"));
}

static const char *
unquoted(struct arena *a, const char *value)
{
    size_t len = strlen(value);
    if (len < 2 || !strchr("\"'", value[0]))
        return value;
    if (value[len - 1] != value[0])
        return value;
    return text_slice(a, value + 1, len - 2);
}

/* LINE is trimmed. */
static bool
says_nothing(const char *line)
{
    return *line == '\0' || strchr("#;", *line);
}

static struct ini_entry
parse_entry(struct arena *a, const char *section, const char *line, size_t number)
{
    /* Outside of sections, as in npmrc, keys hold colons. Inside, as in pip.conf, a colon may end one. */
    const char *separators = *section ? "=:" : "=";
    size_t key_len = strcspn(line, separators);

    const char *value = line + key_len;
    if (*value)
        value++;
    return (struct ini_entry){ .section = section,
                               .key = normal_name(a, line, key_len),
                               .value = unquoted(a, text_trim(a, value)),
                               .first = number,
                               .count = 1 };
}

static void
continue_entry(struct arena *a, struct ini_entry *entry, const char *line, size_t number)
{
    entry->value = text_trim(a, text_format(a, "%s\n%s", entry->value, line));
    entry->count = number + 1 - entry->first;
}

ini_entries
ini_parse(struct arena *a, const char *text)
{
    ini_entries entries = { 0 };
    const char *section = "";
    /* Inside a section, a line that is indented more than the last key continues its value. */
    bool can_continue = false;
    size_t key_indent = 0;

    strv lines = text_lines(a, text);
    for (size_t i = 0; i < lines.n; i++) {
        const char *line = text_trim(a, lines.v[i]);
        if (says_nothing(line))
            continue;

        size_t indent = strspn(lines.v[i], INDENTATION);
        if (can_continue && indent > key_indent) {
            continue_entry(a, &entries.v[entries.n - 1], line, i);
            continue;
        }

        const char *heading = section_of(a, line);
        if (heading) {
            section = heading;
            can_continue = false;
            continue;
        }

        PUSH(a, entries, parse_entry(a, section, line, i));
        can_continue = *section != '\0';
        key_indent = indent;
    }
    return entries;
}

const char *
ini_get(ini_entries entries, const char *sections, const char *key)
{
    const char *value = NULL;
    EACH (entry, entries) {
        if (!text_eq(entry->key, key))
            continue;
        if (text_eq(entry->section, sections) || text_among(entry->section, sections))
            value = entry->value;
    }
    return value;
}

static bool
sets(const struct ini_entry *entry, const char *section, const char *key)
{
    return text_eq(entry->section, section) && text_eq(entry->key, key);
}

const char *
ini_lines(struct arena *a, const char *text, const char *section, const char *key)
{
    ini_entries entries = ini_parse(a, text);
    const struct ini_entry *last = NULL;
    EACH (entry, entries)
        if (sets(entry, section, key))
            last = entry;
    if (!last)
        return NULL;

    strv lines = text_lines(a, text);
    return strv_join(a, (strv){ .v = lines.v + last->first, .n = last->count }, "\n");
}

/* While a file is edited, a line that was removed is NULL, so that the others keep their numbers. */

static bool
is_heading_of(struct arena *a, const char *line, const char *section)
{
    if (!line || *section == '\0')
        return false;
    return text_eq(section_of(a, line), section);
}

/* Returns the first of the entries that it has removed, or NULL. */
static const struct ini_entry *
remove_key(strv file, ini_entries entries, const char *section, const char *key)
{
    const struct ini_entry *first = NULL;
    EACH (entry, entries) {
        if (!sets(entry, section, key))
            continue;
        for (size_t i = 0; i < entry->count; i++)
            file.v[entry->first + i] = NULL;
        if (!first)
            first = entry;
    }
    return first;
}

static bool
has_other_keys(ini_entries entries, const char *section, const char *key)
{
    EACH (entry, entries)
        if (text_eq(entry->section, section) && !text_eq(entry->key, key))
            return true;
    return false;
}

static void
remove_headings(struct arena *a, strv file, const char *section)
{
    EACH (line, file)
        if (is_heading_of(a, *line, section))
            *line = NULL;
}

static const char *
render(struct arena *a, strv file)
{
    struct buf out = { .arena = a };
    EACH (line, file)
        if (*line)
            buf_printf(&out, "%s\n", *line);
    return buf_text(&out);
}

/* FILE with LINES at the top of SECTION, which is added if it is missing. */
static const char *
render_with_new_key(struct arena *a, strv file, const char *section, const char *lines)
{
    if (*section == '\0')
        return text_format(a, "%s\n%s", lines, render(a, file));

    EACH (line, file) {
        if (is_heading_of(a, *line, section)) {
            *line = text_format(a, "%s\n%s", *line, lines);
            return render(a, file);
        }
    }
    return text_format(a, "%s[%s]\n%s\n", render(a, file), section, lines);
}

const char *
ini_replace(struct arena *a, const char *text, const char *section, const char *key, const char *lines)
{
    strv file = text_lines(a, text);
    ini_entries entries = ini_parse(a, text);
    const struct ini_entry *old = remove_key(file, entries, section, key);

    if (!lines) {
        if (old && !has_other_keys(entries, section, key))
            remove_headings(a, file, section);
        return render(a, file);
    }

    if (!old)
        return render_with_new_key(a, file, section, lines);
    file.v[old->first] = lines;
    return render(a, file);
}
