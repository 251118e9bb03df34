#include "plugin/gate.h"

#include "lib/os/user.h"
#include "lib/state/bundle.h"
#include "lib/state/layout.h"
#include "lib/state/log_file.h"
#include "runner/protocol.h"

#include <grp.h>

static strv
list(struct gate *g, char *const items[])
{
    return strv_of(&g->arena, (const char *const *)items);
}

/* When in doubt it says no: the command is then put to sudoers as typed, and sudoers says whom it runs as. */
static bool
asks_for_root(struct gate *g, strv settings)
{
    const char *target = env_get(settings, "runas_user");
    struct user user;
    long long id;
    if (!target)
        return !env_get(settings, "runas_group");
    if (text_number(text_after(target, "#"), &id))
        return id == 0;
    return user_by_name(&g->arena, target, &user) && user.uid == 0;
}

/* With -s or -i sudo escapes everything for the shell but '$', so without one the words mean what they say. */
static bool
is_plain_command(struct gate *g, strv settings)
{
    g->shell = env_get(settings, "run_shell") || env_get(settings, "login_shell");
    EACH (word, g->words)
        if (g->shell && strchr(*word, '$'))
            return false;
    return !env_get(settings, "sudoedit") && !env_get(settings, "cmnd_chroot");
}

/* sudoers goes by the groups that the process has, and an agent that was at work before `setup` lacks the gate's. */
static void
tell_of_membership(struct gate *g, strv groups)
{
    const char *held = env_get(g->user_info, "groups");
    const struct group *ours = held && *held && strv_has(groups, GATE_GROUP) ? getgrnam(GATE_GROUP) : NULL;
    if (ours)
        env_set(&g->arena, &g->user_info, "groups", text_format(&g->arena, "%s,%u", held, ours->gr_gid));
}

void
gate_open(struct gate *g, char *const settings[], char *const user_info[], char *const command[], char *const env[])
{
    struct arena *a = &g->arena;
    strv info = g->user_info = list(g, user_info);
    struct plan plan;
    long long uid, gid;
    g->settings = list(g, settings);
    g->words = list(g, command);
    g->user = env_get(info, "user");
    if (!g->user || !text_number(env_get(info, "uid"), &uid) || !text_number(env_get(info, "gid"), &gid))
        arena_exhausted(); /* sudo always gives them */
    program_world_init(&g->world, true, (uid_t)uid, (gid_t)gid);
    const struct user caller = { .name = g->user, .gid = (gid_t)gid };
    if (g->words.n && text_eq(g->words.v[0], layout()->runner))
        tell_of_membership(g, user_groups(a, &caller));
    if (!is_plain_command(g, g->settings) || !plan_find(a, &g->world.plan, g->words, &plan))
        return;

    strv groups = user_groups(a, &caller);
    rules_load_policy(a, &g->rules);
    g->world.policy = &g->rules.policy;
    g->active = !policy_names(g->rules.policy.exempt, g->user, groups) &&
                !(plan.foreign_manager && g->rules.policy.pass_unknown);
    g->member = strv_has(groups, GATE_GROUP) && asks_for_root(g, g->settings);
    g->caller_env = list(g, env);
    g->preserve_env = env_get(g->settings, "preserve_environment") != NULL;
    if (!g->active || !g->member)
        return;
    tell_of_membership(g, groups);
    /* sudoers is asked about the runner alone, which needs none of these. */
    env_set(a, &g->settings, "preserve_environment", NULL);
    env_set(a, &g->settings, "run_shell", NULL);
    env_set(a, &g->settings, "login_shell", NULL);
}

struct verdict
gate_judge(struct gate *g, char *const env_add[], const char *resolved)
{
    struct arena *a = &g->arena;
    strv words = list(g, env_add);
    size_t program = words.n;
    struct plan plan;
    strv_extend(a, &words, g->words);
    /* sudoers has allowed the program that it found, and no other of that name. */
    if (resolved && !g->shell && program < words.n)
        words.v[program] = resolved;
    g->words = words;
    if (!plan_find(a, &g->world.plan, words, &plan))
        return verdict_stop(a, REASON_BAD_ENV, "Run the command again without variables.",
                            "the command cannot be read together with its variables.");
    struct verdict folder = bundle_judge(a); /* the runner is in it */
    if (verdict_stops(folder))
        return folder;
    struct verdict v = plan_judge(a, &g->world.plan, &g->rules.policy, &plan);
    if (verdict_stops(g->rules.fault) && plan_changes(&plan))
        return g->rules.fault;
    return verdict_holds(v) ? ALLOW : v; /* a hold needs the service, which the runner talks to */
}

strv
gate_runner_argv(struct gate *g)
{
    strv argv = STRV(&g->arena, layout()->runner, "--");
    strv_extend(&g->arena, &argv, g->words);
    return argv;
}

strv
gate_runner_env(struct gate *g, char *const env[])
{
    struct arena *a = &g->arena;
    strv from_sudoers = list(g, env), kept = strv_of(a, NULL);
    EACH (entry, from_sudoers)
        if (text_among(env_name(a, *entry), "SUDO_* PATH TERM LANG LC_ALL"))
            PUSH(a, kept, *entry);
    EACH (entry, g->caller_env)
        if (g->preserve_env || text_among(env_name(a, *entry), "PATH TERM COLORTERM LANG LANGUAGE LC_* TZ DISPLAY"))
            PUSH(a, kept, text_format(a, RUNNER_CALLER_PREFIX "%s", *entry));
    return kept;
}

strv
gate_command_info(struct gate *g, char *const info[])
{
    strv changed = list(g, info);
    env_set(&g->arena, &changed, "command", layout()->runner);
    env_set(&g->arena, &changed, "execfd", NULL);
    return changed;
}

const char *
gate_refuse(struct gate *g, struct verdict verdict)
{
    struct arena *a = &g->arena;
    struct record record = { .door = "sudo", .typed = g->words, .verdict = verdict, .status = 1 };
    struct plan plan;
    struct error ignored; /* the command is refused either way */
    if (plan_find(a, &g->world.plan, g->words, &plan)) {
        plan_judge(a, &g->world.plan, &g->rules.policy, &plan);
        EACH (each, plan.steps)
            if (each->step.ecosystem != ECO_NONE)
                record_step(a, &record, &each->step);
    }
    (void)!journal_append(&g->rules.policy, g->user, record_to_json(a, &record), &ignored);
    return verdict_render(a, verdict, NULL);
}
