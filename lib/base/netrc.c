#include "lib/base/netrc.h"

#include <strings.h>

struct reader {
    struct arena *arena;
    const char *at;
};

static const char *
read_quoted(struct reader *r)
{
    struct buf word = { .arena = r->arena };
    for (r->at++; *r->at && *r->at != '"'; r->at++) {
        if (*r->at == '\\' && r->at[1])
            r->at++;
        buf_putc(&word, *r->at);
    }
    if (*r->at)
        r->at++;
    return buf_text(&word);
}

/* NULL at the end. */
static const char *
read_word(struct reader *r)
{
    r->at += strspn(r->at, TEXT_SPACE);
    if (!*r->at)
        return NULL;
    if (*r->at == '"')
        return read_quoted(r);

    const char *word = text_slice(r->arena, r->at, strcspn(r->at, TEXT_SPACE));
    r->at += strlen(word);
    return word;
}

/* A comment starts only where a keyword could, so a password may start with '#'. */
static const char *
read_keyword(struct reader *r)
{
    const char *word = read_word(r);
    while (text_starts(word, "#")) {
        r->at = strchrnul(r->at, '\n');
        word = read_word(r);
    }
    if (!word)
        return NULL;
    return text_lower(r->arena, word);
}

/* A macro ends with an empty line. */
static void
skip_macro(struct reader *r)
{
    const char *end = strstr(r->at, "\n\n");
    r->at = text_or(end, r->at + strlen(r->at));
}

static void
read_field(struct reader *r, const char *keyword, struct netrc_entry *entry)
{
    if (text_among(keyword, "login user"))
        entry->login = read_word(r);
    else if (text_eq(keyword, "password"))
        entry->password = read_word(r);
    else if (text_eq(keyword, "account"))
        read_word(r);
}

netrc_entries
netrc_parse(struct arena *a, const char *text)
{
    netrc_entries entries = { 0 };
    struct reader r = { .arena = a, .at = text_replace(a, text_or(text, ""), "\r\n", "\n") };
    for (const char *keyword = read_keyword(&r); keyword; keyword = read_keyword(&r)) {
        if (text_eq(keyword, "machine"))
            PUSH(a, entries, (struct netrc_entry){ .machine = text_or(read_word(&r), "") });
        else if (text_eq(keyword, "default"))
            PUSH(a, entries, (struct netrc_entry){ .machine = NULL });
        else if (text_eq(keyword, "macdef"))
            skip_macro(&r);
        else if (entries.n > 0)
            read_field(&r, keyword, &entries.v[entries.n - 1]);
    }
    return entries;
}

const struct netrc_entry *
netrc_find(netrc_entries entries, const char *host)
{
    EACH (entry, entries)
        if (entry->machine && strcasecmp(entry->machine, host) == 0)
            return entry;
    EACH (entry, entries)
        if (!entry->machine)
            return entry;
    return NULL;
}

const char *
netrc_quote(struct arena *a, const char *s)
{
    /* Old readers know no quotes, so there are none where none are needed. */
    if (*s && !strpbrk(s, TEXT_SPACE "\"\\"))
        return s;
    s = text_replace(a, s, "\\", "\\\\");
    return text_format(a, "\"%s\"", text_replace(a, s, "\"", "\\\""));
}
