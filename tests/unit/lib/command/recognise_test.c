#include "lib/command/recognise.h"
#include "tests/unit/commands.h"

static const char *
follow_to_pip(struct arena *arena, const void *context, const char *program)
{
    (void)arena;
    (void)context;
    if (text_eq(program, "./link"))
        return "/usr/bin/pip3";
    return NULL;
}

/* "MANAGER ARGS" for each step, with the operator between them that a shell would have; or "none". */
static const char *
found_in(const char *command)
{
    struct recognition found;
    if (!recognise(a, (struct link_reader){ follow_to_pip }, command_words(command), &found))
        return "none";
    if (found.unjudged_manager)
        return text_format(a, "unjudged %s", found.unjudged_manager);

    struct buf out = { .arena = a };
    EACH (step, found.steps) {
        if (out.len > 0)
            buf_puts(&out, step->control.condition == SHELL_IF_SUCCESS ? " && " : "; ");
        buf_printf(&out, "%s %s", step->frontend ? step->frontend->manager : "nothing", strv_join(a, step->args, " "));
        if (step->control.ends_on_failure)
            buf_puts(&out, "!");
    }
    return buf_text(&out);
}

TEST(a_manager_is_found_by_its_name_its_interpreter_or_a_link)
{
    assert_text(found_in("/usr/bin/apt-get update"), "apt update");
    assert_text(found_in("python3.12 -m pip list"), "pip list");
    assert_text(found_in("./link list"), "pip list");
    assert_text(found_in("./other list"), "none");
    assert_text(found_in("python3 script.py"), "none");
}

TEST(only_some_commands_of_some_programs_are_gated)
{
    assert_text(found_in("dpkg -i a.deb"), "apt -i a.deb");
    assert_text(found_in("dpkg -l"), "none");
    assert_text(found_in("gem install a"), "unjudged gem");
    assert_text(found_in("gem list"), "none");
}

TEST(a_shells_string_is_read_if_it_has_only_managers)
{
    assert_text(found_in("sh -c 'apt update; pip list && npm ls'"), "apt update; pip list && npm ls");
    assert_text(found_in("bash -eo pipefail -c 'apt update; pip list'"), "apt update!; pip list!");
    assert_text(found_in("sh -c 'apt update; set -e; pip list && npm ls'"),
                "apt update; nothing -e; pip list && npm ls!");
    assert_text(found_in("sh -c 'apt update && set -e; pip list'"), "none");
    assert_text(found_in("sh -c 'pip install /a/*'"), "none");
    assert_text(found_in("sh -c 'apt update; id'"), "none");
    assert_text(found_in("sh -ic 'apt update'"), "none");
    assert_text(found_in("sh 'apt update'"), "none");
}

TEST(a_list_inside_a_shell_inside_a_shell_is_not_read)
{
    assert_text(found_in("sh -c \"sh -c 'apt update'\""), "apt update");
    assert_text(found_in("sh -c \"sh -c 'apt update; apt clean'\""), "none");
}

TEST(a_stem_may_have_a_version_after_it)
{
    assert_true(program_name_has_stem("python", "python"));
    assert_true(program_name_has_stem("python3.13t", "python"));
    assert_false(program_name_has_stem("python3-config", "python"));
    assert_false(program_name_has_stem("pyth", "python"));
}
