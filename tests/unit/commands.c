#include "tests/unit/commands.h"

#include "lib/base/shell.h"
#include "lib/command/order.h"

strv
command_words(const char *command)
{
    strv words;
    assert_true(shell_split(a, command, &words));
    return words;
}

struct plan
command_plan(const char *policy, const char *command)
{
    const char *after_sudo = text_after(command, "sudo ");
    const struct rules rules = { .policy = *policy_of(policy), .fault = ALLOW };
    const struct plan_world world = { .sudo = after_sudo != NULL, .rules = &rules };
    return plan_make(a, &world, command_words(text_or(after_sudo, command)));
}

struct verdict
command_verdict_under(const char *policy, const char *command)
{
    const struct plan plan = command_plan(policy, command);
    struct verdict v = plan.verdict;
    for (size_t i = 0; v.reason == VERDICT_ALLOW && i < plan.steps.n; i++)
        v = verdicts_gravest(step_offline_holds(a, plan.steps.v[i], policy_of(policy)));
    return v;
}

struct verdict
command_verdict(const char *command)
{
    return command_verdict_under("", command);
}

const struct step *
command_step(const char *command)
{
    const struct plan plan = command_plan("", command);
    assert_int_equal(plan.steps.n, 1);
    return plan.steps.v[0];
}

const char *
command_runs(const char *command)
{
    assert_verdict(command_verdict(command), "allow");
    const struct step *step = command_step(command);
    if (!step->elevated)
        return "own rights";
    return strv_join(a, step_argv(a, step), " ");
}

const char *
command_packages(const char *command)
{
    return packages_of(command_step(command));
}

const char *
words_shown(const struct words *words)
{
    strv shown = { 0 };
    EACH (given, words->options)
        PUSH(a, shown, text_format(a, "%s%s", given_canonical(a, given), given->option.unknown ? "?" : ""));
    PUSH(a, shown, "|");
    strv_extend(a, &shown, words->operands);
    return strv_join(a, shown, " ");
}
