#include "manager/yarn/grammar/syntax.h"

#include "lib/base/json_read.h"

enum { INDENT = 2 };

/* Reads the word at *AT, and moves past it and the spaces after it. It ends at one of ENDS, unless it is quoted. */
static const char *
take_word(struct arena *a, const char **at, const char *ends)
{
    const char *start = *at;
    const char *end = start + strcspn(start, ends);
    if (*start == '"') {
        for (end = start + 1; *end && *end != '"'; end++)
            if (end[0] == '\\' && end[1])
                end++;
        if (*end)
            end++;
    }
    *at = end + strspn(end, " \t\r");

    const char *word = text_slice(a, start, (size_t)(end - start));
    if (*word != '"')
        return word;
    return text_or(json_text(json_parse(a, word)), "");
}

static const char *
take_key(struct arena *a, const char **at)
{
    strv names = STRV(a, take_word(a, at, " \t\r:,"));
    while (**at == ',') {
        *at += 1 + strspn(*at + 1, " ");
        PUSH(a, names, take_word(a, at, " \t\r:,"));
    }
    return strv_join(a, names, ", ");
}

/* Adds LINE's entry to PARENT. Returns it if it is an object, which the next lines fill. */
static struct json *
add_entry(struct arena *a, struct json *parent, const char *line)
{
    const char *key = take_key(a, &line);
    if (*line == ':')
        line += 1 + strspn(line + 1, " \t\r");
    if (*line && *line != '#') {
        json_put_text(a, parent, key, take_word(a, &line, " \t\r"));
        return NULL;
    }
    json_put(a, parent, key, json_object(a));
    return parent->last;
}

const struct json *
yarn_syntax_parse(struct arena *a, const char *text)
{
    struct json *open[YARN_SYNTAX_MAX_DEPTH + 1] = { json_object(a) };
    size_t deepest = 0;
    strv lines = text_split(a, text, "\n");
    EACH (line, lines) {
        size_t spaces = strspn(*line, " ");
        size_t depth = spaces / INDENT;
        const char *content = *line + spaces;
        if (!*content || text_only(content, TEXT_SPACE) ||
            text_among(content, "#* <<<<<<<* =======* >>>>>>>* |||||||*"))
            continue;
        if (depth > deepest || depth == YARN_SYNTAX_MAX_DEPTH)
            continue;

        deepest = depth;
        open[depth + 1] = add_entry(a, open[depth], content);
        if (open[depth + 1])
            deepest++;
    }
    return open[0];
}
