#include "manager/pip/grammar/requirements.h"

#include "lib/base/shell.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/pypi/names.h"

struct file {
    struct requirements *all;
    struct step *step;
    const char *path;
    bool constraint;
};

/* pip honours a "coding:" comment in the first two lines. Under one such as UTF-7, it would see other lines than we. */
static bool
extends_ascii(struct arena *a, strv lines)
{
    for (size_t i = 0; i < lines.n && i < 2; i++)
        for (const char *p = lines.v[i]; *lines.v[i] == '#' && (p = strstr(p, "coding")); p++) {
            const char *rest = text_or(text_after(p, "coding:"), text_or(text_after(p, "coding="), ""));
            rest += strspn(rest, TEXT_SPACE);
            const char *name = pypi_ecosystem.name_normal(a, text_slice(a, rest, strspn(rest, TEXT_ALNUM "-_.")));
            if (*name && !text_among(name, "utf-8* utf8 ascii us-ascii latin* iso-8859* iso8859* cp125* windows-125* "
                                           "koi8* euc* gb2312 gbk"))
                return false;
        }
    return true;
}

/* Bytes that are not UTF-8 are read as Latin-1: only comments and paths can hold them. */
static const char *
decode(struct arena *a, const struct buf *bytes)
{
    const char *text = text_decode(a, buf_text(bytes), bytes->len);
    struct buf utf8 = { .arena = a };
    for (size_t len; text && *text; text += len ? len : 1) {
        if ((len = text_utf8_length(text)))
            buf_add(&utf8, text, len);
        else
            buf_put_utf8(&utf8, (unsigned char)*text);
    }
    if (!text)
        return NULL;
    /* Python ends a line at each of these too. */
    static const char *const breaks[] = {
        "\v", "\f", "\x1c", "\x1d", "\x1e", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"
    };
    text = buf_text(&utf8);
    for (size_t i = 0; i < COUNT(breaks); i++)
        if (strstr(text, breaks[i]))
            text = text_replace(a, text, breaks[i], "\n");
    return text;
}

static const char *
expand(struct arena *a, const char *line, strv env)
{
    struct buf out = { .arena = a };
    for (const char *start; (start = strstr(line, "${"));) {
        size_t len = strspn(start + 2, TEXT_UPPER TEXT_DIGITS "_");
        const char *value = start[2 + len] == '}' ? env_get(env, text_slice(a, start + 2, len)) : NULL;
        bool known = value && *value && out.len < 1 << 16;
        buf_add(&out, line, (size_t)(start - line) + (known ? 0 : 2));
        buf_puts(&out, known ? value : "");
        line = start + (known ? len + 3 : 2);
    }
    buf_puts(&out, line);
    return buf_text(&out);
}

/* Of the options that reach root, these are the ones that pip reads in a file. */
static bool
counts_in_a_file(const struct given *given)
{
    return text_among(given->option.name, "pre all-releases only-final prefer-binary require-hashes no-index");
}

/* PACKAGE is the line's requirement, or NULL. Beside one, only a hash has any effect. */
static struct verdict
take_option(struct arena *a, struct file *f, const struct given *given, struct package *package)
{
    enum option_class class = given->option.class;
    bool includes = class == OPTION_FILE || class == OPTION_CONSTRAINT;
    if (package && (includes || class == OPTION_EDITABLE))
        return given_refuse(a, given, "must stand on a line of its own");
    if (package && text_eq(given->option.name, "hash"))
        PUSH(a, package->hashes, given->value);
    if (!package && counts_in_a_file(given))
        PUSH(a, f->step->kept, *given);
    if (includes && !strstr(given->value, "://"))
        return requirements_read(a, f->all, f->step, text_path(a, text_dirname(a, f->path), given->value),
                                 class == OPTION_CONSTRAINT);
    return pip_take_option(a, f->step, given, f->path);
}

static struct verdict
take_options(struct arena *a, struct file *f, const char *text, struct package *package)
{
    VEC(struct option_row) table = { 0 };
    for (const struct option_row *row = pip_options; row->options; row++)
        PUSH(a, table, *row);
    PUSH(a, table, (struct option_row){ OPTION_DROP, "hash=" });

    strv args;
    if (!shell_split(a, text, &args))
        return verdict_stop(a, REASON_BAD_OPTION, "Close the quotation.", "\"%.200s\" has an open quotation.", text);
    struct words words;
    givenv unused = { 0 };
    struct verdict v = words_getopt(a, &(struct getopt_style){ table.v, .abbreviations = true }, args, &words);
    if (!verdict_stops(v))
        v = words_screen(a, &words, f->step->elevated, &unused);
    EACH (given, words.options) {
        if (verdict_stops(v))
            break;
        if (given->option.class == OPTION_EDITABLE && words.options.n > 1 && f->step->elevated)
            return given_refuse(a, given, "must stand on a line of its own");
        v = take_option(a, f, given, package);
    }
    return v;
}

static struct verdict
take_line(struct arena *a, struct file *f, const char *line)
{
    const char *options = *line == '-' ? line : strstr(line, " -");
    const char *requirement = text_trim(a, options ? text_slice(a, line, (size_t)(options - line)) : line);
    if (!*requirement)
        return options ? take_options(a, f, options, NULL) : ALLOW;

    struct package package;
    struct verdict v = pip_spec(a, requirement, &package);
    if (options && !verdict_stops(v))
        v = take_options(a, f, options, &package);
    if (verdict_stops(v))
        return v;

    package.listed = true;
    package.constraint = f->constraint;
    package.conditional |= f->constraint;
    if (f->constraint && package.origin == ORIGIN_REGISTRY)
        PUSH(a, f->step->constrained, package);
    else
        PUSH(a, f->step->packages, package);
    return ALLOW;
}

static const char *
without_comment(struct arena *a, const char *line)
{
    const char *hash = strchr(line, '#');
    while (hash && hash != line && !strchr(" \t", hash[-1]))
        hash = strchr(hash + 1, '#');
    return text_trim(a, hash ? text_slice(a, line, (size_t)(hash - line)) : line);
}

static struct verdict
take_lines(struct arena *a, struct file *f, strv lines)
{
    struct buf joined = { .arena = a };
    for (size_t i = 0; i < lines.n; i++) {
        const char *line = lines.v[i];
        bool comment = line[strspn(line, " \t")] == '#', continued = !comment && text_ends(line, "\\");
        buf_puts(&joined, comment ? " " : "");
        buf_add(&joined, line, strlen(line) - continued);
        if (continued && i + 1 < lines.n)
            continue;
        struct verdict v =
            take_line(a, f, text_replace(a, expand(a, without_comment(a, buf_text(&joined)), f->all->env), "\t", " "));
        if (verdict_stops(v)) {
            v.cause = text_format(a, "%.300s:%zu: %s", f->path, i + 1, v.cause);
            return v;
        }
        buf_clear(&joined);
    }
    return ALLOW;
}

struct verdict
requirements_read(struct arena *a, struct requirements *r, struct step *step, const char *path, bool constraint)
{
    struct buf bytes = { .arena = a };
    struct error error;
    if (++r->files > REQUIREMENTS_MAX_FILES)
        return verdict_stop(a, REASON_TOO_MANY, "Check that no file includes itself.",
                            "more than %d requirement files are included.", REQUIREMENTS_MAX_FILES);
    if (!r->read(r->context, path, &bytes, &error))
        return verdict_stop(a, REASON_BAD_OPTION, "Check the path.", "%s.", error.text);
    if ((r->bytes += bytes.len) > REQUIREMENTS_MAX_BYTES)
        return verdict_stop(a, REASON_TOO_MANY, "Install them in parts.",
                            "the requirement files have more than %d MiB.", REQUIREMENTS_MAX_BYTES >> 20);
    const char *text = decode(a, &bytes);
    strv lines = text_lines(a, text);
    if (!text || !extends_ascii(a, lines))
        return verdict_stop(a, REASON_BAD_NAME, "Save it as UTF-8.",
                            "%s is not text in an encoding that the gate reads.", path);
    return take_lines(a, &(struct file){ r, step, path, constraint }, lines);
}
