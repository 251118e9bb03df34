#include "lib/command/machine.h"

#include "lib/command/grammar.h"
#include "lib/os/program.h"
#include "lib/os/trusted.h"

/*
 * FILE under its directory's own name, if that is one of root's; or NULL. The caller's spelling may lead elsewhere in
 * another process, as /proc/self/cwd does.
 */
static const char *
in_system_directory(struct arena *a, const char *file, const struct policy *policy)
{
    struct error ignored;
    const char *own = trusted_path(a, text_dirname(a, file), &ignored);
    strv directories = text_split(a, program_system_path(a, policy), ":");
    EACH (directory, directories)
        if (text_eq(own, trusted_path(a, *directory, &ignored)))
            return text_path(a, *directory, text_basename(file));
    return NULL;
}

/* The file that TYPED stands for, whoever owns it; or NULL. */
static const char *
locate(struct arena *a, const struct step *step, const char *typed, const struct policy *policy)
{
    struct error ignored;
    if (strchr(typed, '/')) {
        bool is_wrapper = trusted_path(a, typed, &ignored) && program_is_wrapper(typed);
        if (!is_wrapper)
            return typed;
        return program_find_system(a, text_basename(typed), policy);
    }

    /* A directory of the caller's that has no such program is passed over; one that has it wins. */
    const char *path = env_get(step->env, "PATH");
    const char *on_path = path ? program_find(a, typed, path) : NULL;
    if (on_path)
        return on_path;
    return program_find_system(a, typed, policy);
}

const char *
machine_file(struct arena *a, const struct step *step, const char *typed, const struct policy *policy)
{
    struct error ignored;
    const char *file = locate(a, step, typed, policy);
    if (file)
        file = in_system_directory(a, file, policy);
    if (!file || !trusted_path(a, file, &ignored))
        return NULL;
    return file;
}

bool
machine_file_is_named(struct arena *a, const char *file, bool (*is_named)(const char *name))
{
    struct error ignored;
    if (is_named(text_basename(file)))
        return true;
    const char *target = trusted_path(a, file, &ignored);
    return target && is_named(text_basename(target));
}

strv
machine_program(struct arena *a, const struct step *step, const struct policy *policy)
{
    if (!step->grammar || !step->grammar->machine_program)
        return (strv){ 0 };
    return step->grammar->machine_program(a, step, policy);
}

static bool
is_missing(struct arena *a, const struct step *step, const struct policy *policy)
{
    const char *typed = step->program.v[0];
    if (strchr(typed, '/') || env_get(step->env, "PATH"))
        return false;
    return program_find_system(a, typed, policy) == NULL;
}

/* A link of the caller's stands for its target. Not so one to an interpreter, which makes a virtual environment. */
static strv
behind_link(struct arena *a, const struct plan_world *world, const struct step *step)
{
    if (step->program.n != 1 || !strchr(step->program.v[0], '/'))
        return (strv){ 0 };
    const char *target = caller_real_path(a, &world->caller, step->program.v[0]);
    if (!target)
        return (strv){ 0 };

    struct step linked = *step;
    linked.program = STRV(a, target);
    if (machine_program(a, &linked, &world->rules->policy).n == 0)
        return (strv){ 0 };
    return linked.program;
}

static strv
program_on_this_machine(struct arena *a, const struct plan_world *world, const struct step *step)
{
    const struct policy *policy = &world->rules->policy;
    if (machine_program(a, step, policy).n > 0)
        return step->program;
    /* A manager that is nowhere to be found is judged as the machine's, and then reported missing. */
    if (is_missing(a, step, policy))
        return step->program;
    return behind_link(a, world, step);
}

strv
machine_program_by_name(struct arena *a, const struct plan_world *world, const struct step *step)
{
    const char *typed = step->program.v[0];
    strv directories = text_split(a, program_system_path(a, &world->rules->policy), ":");
    if (!strchr(typed, '/') || strv_has(directories, text_dirname(a, typed)))
        return step->program;
    return program_on_this_machine(a, world, step);
}

struct plan_world
machine_world(bool sudo, const struct rules *rules, struct caller_ids caller)
{
    return (struct plan_world){ .sudo = sudo,
                                .rules = rules,
                                .caller = caller,
                                .follow = caller_link_reader(&caller).follow,
                                .machine_program = program_on_this_machine };
}
