/* pkgwicket-judge.so: refuses a command by its grammar and the policy's lists, inside sudo and without the network. */
#include "plugin/judge.h"

#include "lib/command/admission.h"
#include "lib/state/run_id.h"
#include "plugin/judge/rights.h"

#include <stdlib.h>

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
    return admission_applies(&rules.policy, caller->name, caller->groups, unjudged_manager);
}

static struct applicant
applicant_of(const struct judge_caller *caller)
{
    return (struct applicant){ caller->name, caller->ids, getenv(RUN_ID_VARIABLE) };
}

static struct judgement
judge(const struct judge_caller *caller, strv words)
{
    struct verdict verdict = admission_judge(&arena, &rules, applicant_of(caller), words);
    if (verdict.reason == VERDICT_ALLOW)
        return (struct judgement){ .allowed = true };
    return (struct judgement){ .reason = verdict_reason_word(verdict),
                               .message = verdict_render(&arena, verdict, NULL) };
}

static const char *
allowed_path(const struct judge_caller *caller, strv runas, strv words)
{
    return rights_allowed_path(&arena, caller, runas, words);
}

static const char *
note_denial(const struct judge_caller *caller, const char *program)
{
    return admission_note_denial(&arena, &rules.policy, applicant_of(caller), program);
}

__attribute__((visibility("default"))) const struct judge pkgwicket_judge = {
    .version = JUDGE_VERSION,
    .open = open_judge,
    .applies = applies,
    .judge = judge,
    .is_gate_only = rights_are_gate_only,
    .is_denied = rights_deny,
    .allowed_path = allowed_path,
    .note_denial = note_denial,
};
