#include "registry/apt/sources.h"

#include "lib/os/file.h"
#include "registry/apt/uri.h"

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
    strv_add_once(a, uris, apt_uri_expanded(a, text_replace(a, uri, "\"", "")));
}

/* The URI in "deb [ OPTIONS ] URI SUITE ...", or NULL. */
static const char *
uri_among(strv words)
{
    if (words.n < 3 || !text_among(words.v[0], "deb deb-src"))
        return NULL;
    if (!text_starts(words.v[1], "["))
        return words.v[1];
    for (size_t i = 1; i + 1 < words.n; i++)
        if (text_ends(words.v[i], "]"))
            return words.v[i + 1];
    return NULL;
}

static void
read_one_line_format(struct arena *a, strv lines, strv *uris)
{
    EACH (line, lines) {
        const char *without_comment = text_slice(a, *line, strcspn(*line, "#"));
        const char *uri = uri_among(text_split(a, without_comment, " \t"));
        if (uri)
            add_uri(a, uri, uris);
    }
}

struct stanza {
    const char *field; /* in lower case: the one that an indented line continues */
    strv uris;
    bool disabled;
};

static void
read_stanza_line(struct arena *a, const char *line, struct stanza *stanza)
{
    if (!*line || *line == '#')
        return;

    const char *value = line;
    if (*line != ' ' && *line != '\t') {
        size_t len = strcspn(line, ":");
        stanza->field = text_lower(a, text_slice(a, line, len));
        value = text_or(text_after(line + len, ":"), "");
    }

    if (text_eq(stanza->field, "uris"))
        strv_extend(a, &stanza->uris, text_split(a, value, " \t"));
    if (text_eq(stanza->field, "enabled"))
        stanza->disabled = text_among(text_lower(a, text_trim(a, value)), "no false off 0 disable without");
}

static void
end_stanza(struct arena *a, struct stanza *stanza, strv *uris)
{
    if (!stanza->disabled)
        EACH (uri, stanza->uris)
            add_uri(a, *uri, uris);
    stanza->uris = (strv){ 0 };
    stanza->disabled = false;
}

static void
read_stanzas(struct arena *a, strv lines, strv *uris)
{
    struct stanza stanza = { 0 };
    EACH (line, lines) {
        if (!*text_trim(a, *line))
            end_stanza(a, &stanza, uris);
        read_stanza_line(a, *line, &stanza);
    }
    end_stanza(a, &stanza, uris);
}

strv
apt_sources_archives(struct arena *a)
{
    strv files = apt_sources_files(a);
    strv uris = { 0 };
    EACH (file, files) {
        strv lines = text_lines(a, file_text(a, *file));
        if (text_ends(*file, ".sources"))
            read_stanzas(a, lines, &uris);
        else
            read_one_line_format(a, lines, &uris);
    }
    return uris;
}

strv
apt_sources_mirrors(struct arena *a, const char *text)
{
    strv mirrors = { 0 };
    strv lines = text_lines(a, text);
    EACH (line, lines) {
        strv words = text_split(a, *line, TEXT_SPACE);
        if (words.n > 0 && *words.v[0] != '#')
            PUSH(a, mirrors, words.v[0]);
    }
    return mirrors;
}

strv
apt_sources_uris(struct arena *a)
{
    strv uris = { 0 };
    strv archives = apt_sources_archives(a);
    EACH (archive, archives) {
        const char *list = apt_uri_local(a, apt_uri_mirror_list(a, *archive));
        if (list)
            strv_extend(a, &uris, apt_sources_mirrors(a, file_text(a, list)));
        else
            PUSH(a, uris, *archive);
    }
    return uris;
}
