#include "lib/command/plan.h"

#include "lib/base/shell.h"
#include "lib/command/order.h"

#include <stdlib.h>

enum { MAX_NESTING = 8 };

/* The command that is left after each prefix, and what the prefixes said. */
struct reading {
    strv words, env;
    time_t timeout;
    bool after_success;
    int depth;
};

static bool
is_versioned(const char *name, const char *stem)
{
    const char *rest = text_after(name, stem);
    return rest && (!*rest || text_only(rest, TEXT_DIGITS ".t"));
}

bool
tool_is_python(const char *name)
{
    return is_versioned(name, "python") || is_versioned(name, "pypy");
}

enum tool
tool_named(const char *program)
{
    static const struct {
        const char *names;
        enum tool tool;
    } tools[] = { { "apt apt-get", TOOL_APT },    { "dpkg", TOOL_DPKG }, { "npm npm-cli.js", TOOL_NPM },
                  { "npx npx-cli.js", TOOL_NPX }, { "uv", TOOL_UV },     { "uvx", TOOL_UVX } };
    const char *name = text_basename(program);
    for (size_t i = 0; i < COUNT(tools); i++)
        if (text_among(name, tools[i].names))
            return tools[i].tool;
    return is_versioned(name, "pip") ? TOOL_PIP : TOOL_NONE;
}

static bool
is_assignment(const char *word)
{
    size_t len = strspn(word, TEXT_ALNUM "_");
    return len && word[len] == '=' && !strchr(TEXT_DIGITS, *word);
}

/* These return how many words the prefix takes, or 0 if it has a form that is not understood. */

static size_t
skip_env(strv words)
{
    size_t i = 1;
    while (i < words.n && text_among(words.v[i], "- -- -i --ignore-environment -u --unset --unset=*"))
        i += 1 + text_among(words.v[i], "-u --unset");
    return i;
}

static size_t
skip_timeout(strv words, time_t *timeout)
{
    size_t i = 1;
    while (i < words.n && *words.v[i] == '-')
        i += 1 + text_among(words.v[i], "-k -s --kill-after --signal");
    const char *unit = i < words.n ? words.v[i] + strspn(words.v[i], TEXT_DIGITS ".") : NULL;
    if (!unit || unit == words.v[i] || unit - words.v[i] > 9 || (*unit && !text_among(unit, "s m h d")))
        return 0;
    double scale = *unit == 'd' ? 86400 : *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    time_t seconds = (time_t)(strtod(words.v[i], NULL) * scale + 0.999);
    if (seconds && (!*timeout || seconds < *timeout))
        *timeout = seconds;
    return i + 1;
}

static size_t
skip_prefix(struct reading *r)
{
    const char *name = text_basename(r->words.v[0]);
    size_t i = 1;
    if (text_eq(name, "env"))
        return skip_env(r->words);
    if (text_eq(name, "timeout"))
        return skip_timeout(r->words, &r->timeout);
    if (!text_among(name, "nice nohup eatmydata stdbuf sudo exec command"))
        return 0;
    for (; i < r->words.n && *r->words.v[i] == '-'; i++) {
        if (text_eq(name, "nice") && text_eq(r->words.v[i], "-n"))
            i++;
        else if (!text_among(name, "nice stdbuf") && !text_among(r->words.v[i], "-- -E -H -n"))
            return 0;
    }
    return i;
}

/* The module of `python -m MODULE`, and how many words lead up to its arguments. */
static const char *
python_module(strv words, size_t *length)
{
    for (size_t i = 1; i < words.n && *words.v[i] == '-'; i++) {
        const char *letter = words.v[i] + 1 + strspn(words.v[i] + 1, "bBdEIOPqsSuv");
        if (*letter == 'm') {
            *length = i + 1 + !letter[1];
            return letter[1] ? letter + 1 : i + 1 < words.n ? words.v[i + 1] : NULL;
        }
        if (*letter && !strchr("WX", *letter))
            break;
        i += *letter && !letter[1];
    }
    return NULL;
}

static bool find(struct arena *a, const struct plan_world *world, struct reading r, struct plan *plan);

/* With -e, ';' goes on only after success too. */
static bool
find_in_script(struct arena *a, const struct plan_world *world, struct reading r, struct plan *plan)
{
    bool command = false, errexit = false;
    size_t i = 1;
    for (; i < r.words.n && *r.words.v[i] == '-'; i++) {
        const char *word = r.words.v[i];
        if (!text_among(word, "-- --login --norc --noprofile") && !text_only(word + 1, "celuxo"))
            return false;
        command |= word[1] != '-' && strchr(word, 'c');
        errexit |= word[1] != '-' && strchr(word, 'e');
        if (word[1] != '-' && strchr(word, 'o') && (++i == r.words.n || !text_eq(r.words.v[i], "pipefail")))
            return false;
    }
    shell_commands commands;
    if (!command || i >= r.words.n || !shell_parse(a, r.words.v[i], &commands) || commands.n > PLAN_MAX_STEPS)
        return false;
    /* A list inside a list would need its own brackets. */
    if (commands.n > 1 && r.depth > 0)
        return false;
    EACH (c, commands) {
        struct reading inner = { c->words, strv_from(a, r.env, 0), r.timeout,
                                 r.after_success || errexit || c->after_success, r.depth + 1 };
        if (inner.depth > MAX_NESTING || !find(a, world, inner, plan))
            return false;
    }
    return true;
}

static bool
find_manager(struct arena *a, struct reading r, const char *name, struct plan *plan)
{
    size_t length = 1;
    if (tool_is_python(name))
        name = python_module(r.words, &length);
    else if (text_among(name, "node nodejs") && r.words.n > 1 && text_ends(r.words.v[1], "-cli.js"))
        name = r.words.v[length++];
    if (!name)
        return false;
    name = text_among(name, "pip.__main__") ? "pip" : text_basename(name);
    struct step step = { .tool = tool_named(name),
                         .program = strv_from(a, (strv){ r.words.v, length, 0 }, 0),
                         .args = strv_from(a, r.words, length),
                         .env = r.env,
                         .timeout = r.timeout };
    if (step.tool == TOOL_NONE) {
        if (!foreign_manager_installs(name, step.args))
            return false;
        plan->foreign_manager = name;
        return true;
    }
    struct step probe = step;
    if (step.tool == TOOL_DPKG && dpkg_parse(a, &probe).reason == VERDICT_PASS)
        return false;
    PUSH(a, plan->steps, (struct plan_step){ step, r.after_success });
    return true;
}

static bool
find(struct arena *a, const struct plan_world *world, struct reading r, struct plan *plan)
{
    for (size_t skip = 1; r.words.n && skip;) {
        skip = is_assignment(r.words.v[0]);
        if (skip)
            PUSH(a, r.env, r.words.v[0]);
        else if ((skip = skip_prefix(&r)) > r.words.n)
            return false;
        r.words = (strv){ r.words.v + skip, r.words.n - skip, 0 };
    }
    if (!r.words.n)
        return false;
    const char *name = text_basename(r.words.v[0]);
    if (text_among(name, "sh bash dash ash zsh"))
        return find_in_script(a, world, r, plan);
    if (find_manager(a, r, name, plan))
        return true;
    const char *target = world->follow ? world->follow(a, world->context, r.words.v[0]) : NULL;
    return target && !text_eq(text_basename(target), name) && find_manager(a, r, text_basename(target), plan);
}

bool
plan_find(struct arena *a, const struct plan_world *world, strv words, struct plan *plan)
{
    *plan = (struct plan){ 0 };
    return find(a, world, (struct reading){ .words = words }, plan) && (world->sudo || !plan->foreign_manager);
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    static struct verdict (*const parsers[])(struct arena *, struct step *) = {
        [TOOL_APT] = apt_parse, [TOOL_DPKG] = dpkg_parse, [TOOL_PIP] = pip_parse, [TOOL_NPM] = npm_parse,
        [TOOL_NPX] = npm_parse, [TOOL_UV] = uv_parse,     [TOOL_UVX] = uv_parse
    };
    step->as_typed = NEW(a, struct step);
    *step->as_typed = *step;
    return parsers[step->tool](a, step);
}

struct verdict
step_reread_unelevated(struct arena *a, struct step *step)
{
    *step = *step->as_typed;
    step->may_elevate = false;
    return parse(a, step);
}

static struct verdict
judge_step(struct arena *a, const struct plan_world *world, const struct policy *policy, struct step *step)
{
    step->may_elevate = world->sudo;
    if (step->args.n > PLAN_MAX_WORDS)
        return verdict_stop(a, REASON_TOO_MANY, "Split the command.", "the command has more than %d words.",
                            PLAN_MAX_WORDS);
    struct verdict v = parse(a, step);
    if (step->elevated && world->is_system && !world->is_system(a, world->context, step))
        v = step_reread_unelevated(a, step);
    strv kept = { 0 };
    if (step->elevated && !verdict_stops(v))
        v = step_env_screen(a, step, &kept);
    strv argv;
    if (step->elevated && !verdict_stops(v))
        v = order_preview(a, step, &argv);
    return verdict_stops(v) || step->action == ACTION_OTHER ? v : step_refusal(a, step, policy);
}

struct verdict
plan_judge(struct arena *a, const struct plan_world *world, const struct policy *policy, struct plan *plan)
{
    if (plan->foreign_manager && policy->pass_unknown)
        return PASS;
    if (plan->foreign_manager)
        return verdict_stop(a, REASON_UNKNOWN_ECOSYSTEM,
                            "Look for the package in apt, pip or npm, or install it without sudo.",
                            "%s installs packages that the gate cannot judge.", plan->foreign_manager);
    EACH (each, plan->steps) {
        struct verdict v = judge_step(a, world, policy, &each->step);
        if (verdict_stops(v))
            return v;
    }
    return ALLOW;
}

bool
plan_changes(const struct plan *plan)
{
    EACH (each, plan->steps)
        if (each->step.action != ACTION_OTHER)
            return true;
    return plan->foreign_manager != NULL;
}
