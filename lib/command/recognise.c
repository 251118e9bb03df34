#include "lib/command/recognise.h"

#include "lib/command/prefix.h"
#include "lib/command/script.h"
#include "lib/state/layout.h"

enum { MAX_NESTING = 8 };

struct search {
    struct arena *arena;
    struct link_reader links;
    struct recognition *found;
};

/* One command, and where it stands among the `sh -c` strings around it. */
struct reading {
    struct prefixed command;
    struct step_control control;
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

const char *
program_run_as(const char *program, strv words, size_t *length)
{
    const struct interpreter *interpreter = interpreter_named(program);
    *length = 1;
    if (interpreter)
        program = interpreter->target(words, length);
    if (!program)
        return NULL;
    return text_basename(program);
}

const char *
program_run_by(strv words, size_t *length)
{
    return program_run_as(words.v[0], words, length);
}

/* The first LENGTH words are the program. */
static struct typed_step
step_of(struct arena *a, const struct reading *r, const struct frontend *frontend, size_t length)
{
    const strv words = r->command.words;
    return (struct typed_step){ .frontend = frontend,
                                .program = strv_from(a, (strv){ .v = words.v, .n = length }, 0),
                                .args = strv_from(a, words, length),
                                .env = r->command.env,
                                .timeout = r->command.timeout,
                                .control = r->control };
}

static void
add_extra(struct search *s, struct typed_step step)
{
    PUSH(s->arena, s->found->steps, step);
    s->found->has_extras = true;
}

/* NAME is what the command's first word is taken for. */
static bool
find_manager(struct search *s, const struct reading *r, const char *name)
{
    struct arena *a = s->arena;
    const strv words = r->command.words;
    size_t length;
    name = program_run_as(name, words, &length);
    if (!name)
        return false;

    const struct typed_step step = step_of(a, r, frontend_named(name), length);
    if (!step.frontend) {
        if (!unjudged_manager_may_install(name, step.args))
            return false;
        if (unjudged_manager_installs(name, step.args))
            s->found->has_unjudged_install = true;
        s->found->unjudged_manager = name;
        s->found->has_manager = true;
        return true;
    }
    if (step.frontend->is_gated && !step.frontend->is_gated(step.args))
        return false;
    if (step.frontend->is_machine_wide && step.frontend->is_machine_wide(step.args)) {
        struct typed_step *copy = NEW(a, struct typed_step);
        *copy = step;
        s->found->machine_wide = copy;
        s->found->unjudged_manager = step.frontend->manager;
    }
    PUSH(a, s->found->steps, step);
    s->found->has_manager = true;
    return true;
}

/* A path elsewhere means a program of the caller's own, whatever its name. */
static bool
names_distributions_program(struct arena *a, const char *program)
{
    if (!strchr(program, '/'))
        return true;
    return strv_has(text_split(a, DISTRIBUTION_PATH, ":"), text_dirname(a, program));
}

static bool
find_maintenance(struct search *s, const struct reading *r, const char *name)
{
    const strv words = r->command.words;
    if (!names_distributions_program(s->arena, words.v[0]))
        return false;
    if (text_eq(name, "true") && words.n == 1) {
        add_extra(s, step_of(s->arena, r, NULL, 1));
        return true;
    }

    for (size_t i = 0; maintenance_table[i]; i++) {
        const struct frontend *frontend = maintenance_table[i];
        if (!frontend->is_named(name))
            continue;
        const struct typed_step step = step_of(s->arena, r, frontend, 1);
        if (!frontend->is_gated(step.args))
            continue;
        add_extra(s, step);
        s->found->has_maintenance = true;
        return true;
    }
    return false;
}

static bool find(struct search *s, struct reading r);

/* The shell would expand a glob, so it may stand only where the grammar does that. */
static bool
find_with_glob(struct search *s, struct reading r)
{
    size_t before = s->found->steps.n;
    if (!find(s, r) || s->found->steps.n != before + 1)
        return false;
    const struct frontend *frontend = s->found->steps.v[before].frontend;
    return frontend && frontend->takes_glob;
}

static bool
find_in_line(struct search *s, const struct reading *outer, const struct script_line *line)
{
    const struct shell_command *command = &line->command;
    struct reading inner = {
        .command = { command->words, strv_from(s->arena, outer->command.env, 0), outer->command.timeout },
        .control = { command->condition, line->ends_on_failure,
                     shell_streams_within(outer->control.streams, command->streams) },
        .depth = outer->depth + 1,
    };
    strv_extend(s->arena, &inner.command.env, line->exported);
    /* The one command of a shell inside a shell stands where that shell stood. */
    if (outer->depth > 0) {
        inner.control.condition = outer->control.condition;
        inner.control.ends_on_failure = outer->control.ends_on_failure;
    }
    if (command->condition == SHELL_IF_FAILURE || shell_is_redirected(command->streams))
        s->found->has_extras = true;

    if (command->has_glob)
        return find_with_glob(s, inner);
    if (!line->is_builtin)
        return find(s, inner);
    add_extra(s, step_of(s->arena, &inner, NULL, 1));
    return true;
}

static bool
find_in_script(struct search *s, const struct reading *r)
{
    script_lines lines;
    if (r->depth == MAX_NESTING || !script_read(s->arena, r->command.words, &lines))
        return false;
    /* A list inside a list would need its own brackets. */
    if (lines.n > 1 && r->depth > 0)
        return false;

    EACH (line, lines)
        if (!find_in_line(s, r, line))
            return false;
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
    if (find_manager(s, &r, name) || find_maintenance(s, &r, name))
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
    return find(&search, (struct reading){ .command.words = words, .control.streams = SHELL_UNREDIRECTED });
}
