/* pkgwicket-judge.so: refuses a command by its grammar and the policy's lists, inside sudo and without the network. */
#include "plugin/judge.h"

#include "lib/command/machine.h"
#include "lib/policy/record.h"
#include "lib/state/bundle.h"
#include "lib/state/log_file.h"
#include "plugin/judge/rights.h"

extern const struct judge pkgwicket_judge;

/* Both last until sudo ends. */
static struct arena arena;
static struct rules rules;

static void
open_judge(void (*out_of_memory)(void))
{
    arena_on_exhaustion(out_of_memory);
    rules_load_policy(&arena, &rules);
}

static bool
applies(const struct judge_caller *caller, bool unjudged_manager)
{
    if (policy_names(rules.policy.exempt, caller->name, caller->groups))
        return false;
    return !(unjudged_manager && rules.policy.pass_unknown);
}

static struct verdict
verdict_on(const struct plan *plan)
{
    /* The command alone was a manager's, or the judge would not have been asked. */
    if (plan->verdict.reason == VERDICT_PASS)
        return verdict_stop(&arena, REASON_BAD_ENV, "Run the command again without variables.",
                            "the command cannot be read together with its variables.");

    /* The runner is in the bundle. */
    struct verdict bundle = bundle_judge(&arena);
    if (verdict_stops(bundle))
        return bundle;

    /* A hold needs the service, which the runner talks to. */
    if (verdict_holds(plan->verdict))
        return ALLOW;
    return plan->verdict;
}

static void
log_refusal(const struct judge_caller *caller, strv words, const struct plan *plan, struct verdict verdict)
{
    struct record record = { .entry_point = "sudo", .typed = words, .verdict = verdict, .status = 1 };
    EACH (step, plan->steps)
        record_step(&arena, &record, *step);

    struct error ignored; /* the command is refused either way */
    (void)!log_append(&rules.policy, caller->name, record_to_json(&arena, &record), &ignored);
}

static struct judgement
judge(const struct judge_caller *caller, strv words)
{
    const struct plan_world world = machine_world(true, &rules, caller->ids);
    const struct plan plan = plan_make(&arena, &world, words);
    struct verdict verdict = verdict_on(&plan);
    if (verdict.reason == VERDICT_ALLOW)
        return (struct judgement){ .allowed = true };

    log_refusal(caller, words, &plan, verdict);
    return (struct judgement){ .reason = verdict_reason_word(verdict),
                               .message = verdict_render(&arena, verdict, NULL) };
}

/* A command's arguments may hold anything, so the program's name is all that is kept. */
static const char *
note_denial(const struct judge_caller *caller, const char *program)
{
    const char *name = text_printable(&arena, text_format(&arena, "%.64s", text_basename(program)));
    const struct record record = {
        .entry_point = "sudo",
        .typed = STRV(&arena, name),
        .names = STRV(&arena, name),
        .verdict = verdict_stop(&arena, REASON_DENIED, "", "sudoers allows this user nothing but installs."),
        .status = 1,
    };
    struct error ignored; /* the command is denied either way */
    (void)!log_append(&rules.policy, caller->name, record_to_json(&arena, &record), &ignored);

    return text_format(&arena,
                       "pkgwicket: your sudo covers installs only (%s), and no password changes that. For this \"%s\" "
                       "command, ask the operator to run it or to add a rule for it in /etc/sudoers.d.",
                       ecosystem_choice(&arena), name);
}

__attribute__((visibility("default"))) const struct judge pkgwicket_judge = {
    .version = JUDGE_VERSION,
    .open = open_judge,
    .applies = applies,
    .judge = judge,
    .is_gate_only = rights_are_gate_only,
    .is_denied = rights_deny,
    .note_denial = note_denial,
};
