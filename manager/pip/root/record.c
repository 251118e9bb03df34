#include "manager/pip/root/record.h"

/* Reads one field of a line of CSV, and moves past its comma. */
static const char *
take_field(struct arena *a, const char **line)
{
    struct buf field = { .arena = a };
    const char *at = *line;
    bool quoted = *at == '"';
    if (quoted)
        at++;
    for (; *at && (quoted || *at != ','); at++) {
        if (quoted && *at == '"' && at[1] != '"') {
            quoted = false;
            continue;
        }
        if (quoted && *at == '"')
            at++;
        buf_putc(&field, *at);
    }
    *line = *at ? at + 1 : at;
    return buf_text(&field);
}

record_rows
pip_record_parse(struct arena *a, const char *text)
{
    record_rows rows = { 0 };
    strv lines = text_split(a, text, "\r\n");
    EACH (each, lines) {
        const char *line = *each;
        struct record_row row = { .path = take_field(a, &line) };
        const char *hash = take_field(a, &line);
        const char *size = take_field(a, &line);
        row.hash = text_only(hash, TEXT_ALNUM "=-_") ? hash : "";
        row.size = text_only(size, TEXT_DIGITS) ? size : "";
        if (*row.path)
            PUSH(a, rows, row);
    }
    return rows;
}

static const char *
relative(struct arena *a, const char *path, const char *directory)
{
    struct buf out = { .arena = a };
    while (!text_starts(text_after(path, directory), "/") && directory[1]) {
        buf_puts(&out, "../");
        directory = text_dirname(a, directory);
    }
    const char *rest = path + strlen(directory);
    buf_puts(&out, text_or(text_after(rest, "/"), rest));
    return buf_text(&out);
}

const char *
pip_record_render(struct arena *a, record_rows rows, const char *site)
{
    strv lines = { 0 };
    EACH (row, rows) {
        const char *path = relative(a, row->path, site);
        if (strpbrk(path, ",\""))
            path = text_format(a, "\"%s\"", text_replace(a, path, "\"", "\"\""));
        PUSH(a, lines, text_format(a, "%s,%s,%s\r\n", path, row->hash, row->size));
    }
    strv_sort(lines);
    return strv_join(a, lines, "");
}

/* Base64 for URLs, without padding. */
const char *
pip_record_hash(struct arena *a, const char *digest)
{
    static const char alphabet[] = TEXT_UPPER TEXT_LOWER TEXT_DIGITS "-_";
    struct buf out = { .arena = a };
    unsigned bits = 0, count = 0;
    buf_puts(&out, "sha256=");
    for (; *digest; digest++) {
        bits = (bits << 4 | (unsigned)strcspn(TEXT_HEX, (char[]){ *digest, '\0' })) & 0xfff;
        count += 4;
        if (count >= 6) {
            count -= 6;
            buf_putc(&out, alphabet[bits >> count & 63]);
        }
    }
    if (count)
        buf_putc(&out, alphabet[bits << (6 - count) & 63]);
    return buf_text(&out);
}

bool
pip_record_can_hold(const char *path)
{
    SCRATCH(scratch);
    bool separator = strstr(path, "\xe2\x80\xa8") || strstr(path, "\xe2\x80\xa9");
    return !separator && text_eq(path, text_printable(&scratch, path));
}
