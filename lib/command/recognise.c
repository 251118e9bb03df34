#include "lib/command/recognise.h"

#include "lib/base/shell.h"
#include "lib/command/prefix.h"

enum { MAX_NESTING = 8 };

struct search {
    struct arena *arena;
    struct link_reader links;
    struct recognition *found;
};

/* One command, and where it stands among the `sh -c` strings around it. */
struct reading {
    struct prefixed command;
    bool after_success;
    int depth;
};

bool
program_name_has_stem(const char *name, const char *stem)
{
    const char *version = text_after(name, stem);
    return text_eq(version, "") || text_only(version, TEXT_DIGITS ".t");
}

const struct frontend *
frontend_named(const char *program)
{
    for (size_t i = 0; frontend_table[i]; i++)
        if (frontend_table[i]->is_named(text_basename(program)))
            return frontend_table[i];
    return NULL;
}

const struct interpreter *
interpreter_named(const char *program)
{
    for (size_t i = 0; interpreter_table[i]; i++)
        if (interpreter_table[i]->is_named(text_basename(program)))
            return interpreter_table[i];
    return NULL;
}

/* NAME is what the command's first word is taken for. */
static bool
find_manager(struct search *s, const struct reading *r, const char *name)
{
    struct arena *a = s->arena;
    const strv words = r->command.words;
    size_t length = 1;
    const struct interpreter *interpreter = interpreter_named(name);
    if (interpreter)
        name = interpreter->target(words, &length);
    if (!name)
        return false;

    const struct typed_step step = { .frontend = frontend_named(name),
                                     .program = strv_from(a, (strv){ .v = words.v, .n = length }, 0),
                                     .args = strv_from(a, words, length),
                                     .env = r->command.env,
                                     .timeout = r->command.timeout,
                                     .after_success = r->after_success };
    if (!step.frontend) {
        if (!unjudged_manager_installs(text_basename(name), step.args))
            return false;
        s->found->unjudged_manager = text_basename(name);
        return true;
    }
    if (step.frontend->is_gated && !step.frontend->is_gated(step.args))
        return false;
    PUSH(a, s->found->steps, step);
    return true;
}

/* The string that a shell is given with -c, or NULL if there is none or another option could change its meaning. */
static const char *
script_of(strv words, bool *errexit)
{
    bool has_script = false;
    size_t i = 1;
    for (; i < words.n && *words.v[i] == '-'; i++) {
        if (text_among(words.v[i], "-- --login --norc --noprofile"))
            continue;
        const char *letters = words.v[i] + 1;
        if (!text_only(letters, "celuxo"))
            return NULL;
        if (strchr(letters, 'c'))
            has_script = true;
        if (strchr(letters, 'e'))
            *errexit = true;
        if (strchr(letters, 'o')) {
            i++;
            if (i == words.n || !text_eq(words.v[i], "pipefail"))
                return NULL;
        }
    }
    if (!has_script || i == words.n)
        return NULL;
    return words.v[i];
}

static bool find(struct search *s, struct reading r);

static bool
find_in_script(struct search *s, const struct reading *r)
{
    bool errexit = false;
    const char *script = script_of(r->command.words, &errexit);
    shell_commands commands;
    if (!script || !shell_parse(s->arena, script, &commands))
        return false;
    if (commands.n > RECOGNISE_MAX_STEPS || r->depth == MAX_NESTING)
        return false;
    /* A list inside a list would need its own brackets. */
    if (commands.n > 1 && r->depth > 0)
        return false;

    EACH (each, commands) {
        const struct reading inner = {
            .command = { each->words, strv_from(s->arena, r->command.env, 0), r->command.timeout },
            /* With -e, ';' goes on only after success too. */
            .after_success = r->after_success || errexit || each->after_success,
            .depth = r->depth + 1,
        };
        if (!find(s, inner))
            return false;
    }
    return true;
}

static bool
find(struct search *s, struct reading r)
{
    if (!prefix_strip(s->arena, &r.command))
        return false;
    const char *program = r.command.words.v[0];
    const char *name = text_basename(program);
    if (text_among(name, "sh bash dash ash zsh"))
        return find_in_script(s, &r);
    if (find_manager(s, &r, name))
        return true;

    /* A link may give a manager another name. */
    if (!s->links.follow)
        return false;
    const char *target = s->links.follow(s->arena, s->links.context, program);
    if (!target || text_eq(text_basename(target), name))
        return false;
    return find_manager(s, &r, text_basename(target));
}

bool
recognise(struct arena *a, struct link_reader links, strv words, struct recognition *found)
{
    struct search search = { a, links, found };
    *found = (struct recognition){ 0 };
    return find(&search, (struct reading){ .command.words = words });
}
