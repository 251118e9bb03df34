#include "registry/apt/sources.h"

#include "lib/os/file.h"

strv
apt_sources_files(struct arena *a)
{
    strv files = file_glob(a, "/etc/apt/sources.list");
    strv_extend(a, &files, file_glob(a, "/etc/apt/sources.list.d/*.list"));
    strv_extend(a, &files, file_glob(a, "/etc/apt/sources.list.d/*.sources"));
    return files;
}

static void
add_uri(struct arena *a, const char *uri, strv *uris)
{
    const char *list = text_after(uri, "mirror+file:");
    strv lines = list ? text_lines(a, file_text(a, list)) : STRV(a, uri);
    EACH (line, lines)
        if (**line && **line != '#')
            strv_add_once(a, uris, text_slice(a, *line, strcspn(*line, " \t")));
}

static void
read_one_line_format(struct arena *a, strv lines, strv *uris)
{
    EACH (line, lines) {
        strv words = text_split(a, text_slice(a, *line, strcspn(*line, "#")), " \t");
        size_t at = 1;
        if (words.n < 3 || !text_among(words.v[0], "deb deb-src"))
            continue;
        if (*words.v[1] == '[')
            while (at < words.n && !text_ends(words.v[at++], "]"))
                continue;
        if (at < words.n)
            add_uri(a, words.v[at], uris);
    }
}

static void
read_stanzas(struct arena *a, strv lines, strv *uris)
{
    strv found = { 0 };
    const char *field = "";
    bool enabled = true;
    PUSH(a, lines, "");
    EACH (line, lines) {
        const char *value = *line;
        if (!*text_trim(a, value)) {
            for (size_t i = 0; enabled && i < found.n; i++)
                add_uri(a, found.v[i], uris);
            found = (strv){ 0 };
            enabled = true;
        }
        if (!*value || *value == '#')
            continue;
        if (!strchr(" \t", *value)) {
            field = text_lower(a, text_slice(a, value, strcspn(value, ":")));
            value += strlen(field) + (value[strlen(field)] == ':');
        }
        if (text_eq(field, "uris"))
            strv_extend(a, &found, text_split(a, value, " \t"));
        if (text_eq(field, "enabled"))
            enabled = !text_among(text_lower(a, text_trim(a, value)), "no false off 0 disable without");
    }
}

strv
apt_sources_uris(struct arena *a)
{
    strv files = apt_sources_files(a), uris = { 0 };
    EACH (file, files)
        (text_ends(*file, ".sources") ? read_stanzas : read_one_line_format)(a, text_lines(a, file_text(a, *file)),
                                                                             &uris);
    return uris;
}
