#include "lib/state/sudo_rule.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/state/layout.h"

const char *
sudo_program(struct arena *a)
{
    const char *sudo = program_find(a, "sudo", SYSTEM_PATH);
    if (sudo)
        return sudo;
    return program_find(a, "sudo-rs", DISTRIBUTION_PATH);
}

/* Which tags are shown, and whether links are resolved, differs from one sudo to the next. */
static bool
is_gates(struct arena *a, const char *rule)
{
    strv words = text_split(a, rule, " ");
    if (words.n < 2 || !text_eq(words.v[0], "(root)") || !strv_has(words, "NOPASSWD:"))
        return false;
    for (size_t i = 1; i < words.n - 1; i++)
        if (!text_among(words.v[i], "NOPASSWD: NOSETENV:"))
            return false;

    const char *command = words.v[words.n - 1];
    return text_eq(command, layout()->runner) || text_eq(command, file_real(a, layout()->runner));
}

/* Each rule has a line that starts with whom it runs as. Into a pipe, no line is wrapped. */
static strv
rules_in(struct arena *a, const char *listing)
{
    strv rules = { 0 };
    strv lines = text_lines(a, listing);
    EACH (line, lines) {
        const char *rule = text_trim(a, *line);
        if (text_starts(rule, "("))
            PUSH(a, rules, rule);
    }
    return rules;
}

strv
sudo_rule_others(struct arena *a, const char *listing)
{
    strv others = { 0 };
    strv rules = rules_in(a, listing);
    EACH (rule, rules)
        if (!is_gates(a, *rule))
            PUSH(a, others, *rule);
    return others;
}

bool
sudo_rule_is_alone(const char *listing)
{
    SCRATCH(scratch);
    return rules_in(&scratch, listing).n > 0 && sudo_rule_others(&scratch, listing).n == 0;
}

const char *
sudo_rule_others_mark(struct arena *a, uid_t uid)
{
    return text_format(a, "%s/%u", layout()->other_rules, uid);
}
