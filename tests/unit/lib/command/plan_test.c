#include "lib/base/shell.h"
#include "lib/command/order.h"
#include "lib/command/plan.h"
#include "tests/unit/suite.h"

#define APT_INSTALL "apt-get install -y -q --no-install-recommends "
#define APT_END "--option=APT::Cmd::Pattern-Only=true"

static struct plan plan;

static struct verdict
judge_under(const char *policy, const char *command)
{
    strv words;
    const struct rules rules = { .policy = *policy_of(policy), .fault = ALLOW };
    const struct plan_world world = { .sudo = text_starts(command, "sudo "), .rules = &rules };
    assert_true(shell_split(a, command, &words));
    plan = plan_make(a, &world, strv_from(a, words, world.sudo));
    struct verdict v = plan.verdict;
    for (size_t i = 0; v.reason == VERDICT_ALLOW && i < plan.steps.n; i++)
        v = verdicts_gravest(step_offline_holds(a, plan.steps.v[i], policy_of(policy)));
    return v;
}

static struct verdict
judge(const char *command)
{
    return judge_under("", command);
}

/* What root would run, or "own rights". */
static const char *
runs(const char *command)
{
    assert_verdict(judge(command), "allow");
    return plan.steps.v[0]->elevated ? strv_join(a, step_argv(a, plan.steps.v[0]), " ") : "own rights";
}

static const char *
names(const char *command)
{
    judge(command);
    return packages_of(plan.steps.v[0]);
}

TEST(apt_keeps_the_options_that_change_the_outcome)
{
    assert_text(runs("sudo apt -yqq install jq -t stable"), APT_INSTALL "--target-release=stable " APT_END " -- jq");
    assert_text(runs("sudo apt-get install --install-recommends=true --upgrade false g++:i386=4:12*"),
                APT_INSTALL "--install-recommends --no-upgrade " APT_END " -- g++:i386=4:12*");
    assert_text(runs("sudo apt-get -fy install"), APT_INSTALL "--fix-broken " APT_END);
    assert_text(runs("sudo apt upgrade"), "apt-get upgrade -y -q --with-new-pkgs " APT_END);
    assert_text(runs("sudo apt autopurge"), "apt-get autoremove -y -q --purge " APT_END);
}

TEST(apt_never_gets_leave_to_remove_essential_packages)
{
    assert_text(runs("sudo apt-get install --force-yes --allow-remove-essential jq"), APT_INSTALL APT_END " -- jq");
    assert_verdict(judge("sudo apt-get purge --allow-remove-essential bash"), "bad-option");
}

TEST(pip_and_npm_have_canonical_forms)
{
    assert_text(runs("sudo python3 -Im pip --no-cache install --upg -vr r.txt Rich"),
                "pip install --quiet --no-input --upgrade --verbose --requirement=r.txt --only-binary=:all: -- Rich");
    assert_text(runs("sudo pip3.11 uninstall rich"), "pip uninstall --quiet --no-input --yes -- rich");
    assert_text(runs("sudo uv pip install --system --reinstall -U ruff"),
                "pip install --quiet --no-input --force-reinstall --upgrade --only-binary=:all: -- ruff");
    assert_text(runs("sudo npm isntall -gs --unsafe-perm true --legacy-peer a"),
                "npm install --no-fund --no-audit --ignore-scripts --loglevel=silent --legacy-peer-deps --global -- a");
}

TEST(needless_sudo_runs_with_own_rights)
{
    strv commands =
        STRV(a, "npm install a", "npm i -g --no-global a", "npm ls -g", "pip install -e .", "pip install --user a",
             "pip download a", "pip list", "apt list", "uv sync", "pip -V install a");
    EACH (command, commands)
        assert_text(runs(text_format(a, "sudo %s", *command)), "own rights");
}

TEST(pip_installs_in_spite_of_a_version_option_after_the_verb)
{
    assert_verdict(judge("pip install -V https://example.org/a.zip"), "foreign-source");
}

TEST(specifiers_are_read_as_their_managers_read_them)
{
    assert_text(names("pip install 'A_b.C[x, y] (>=1,<2) ; os_name == \"posix\"' b==1.* ./c[d] e.tar.gz "
                      "'f @ git+https://example.org/f'"),
                "a-b-c >=1,<2, b ==1.*, folder ./c, file e.tar.gz, git git+https://example.org/f");
    assert_text(names("npm i @a/b@next JSONStream c@npm:@d/e@^1 f/g h@file:../h https://example.org/i"),
                "@a/b next, JSONStream, @d/e ^1, git f/g, folder ../h, url https://example.org/i");
    assert_text(names("npx -y -p a@1 b --package c"), "a 1");
    assert_text(names("npm create @a/b@2"), "@a/create-b 2");
    assert_text(names("uvx --with b,c a@1.0 --from d"), "b, c, a ==1.0");
}

TEST(a_script_of_gated_commands_is_a_plan)
{
    assert_verdict(judge("sudo timeout 2m sh -c 'apt-get update; TZ=UTC apt-get install a && pip install b'"), "allow");
    assert_int_equal(plan.steps.n, 3);
    assert_false(plan.steps.v[1]->typed->after_success);
    assert_true(plan.steps.v[2]->typed->after_success);
    assert_text(env_get(plan.steps.v[1]->env, "TZ"), "UTC");
    assert_null(env_get(plan.steps.v[2]->env, "TZ"));
    assert_int_equal(plan.steps.v[2]->timeout, 120);
    assert_verdict(judge("sudo sh -c 'apt-get update && id'"), "pass");
    assert_verdict(judge("sudo sh -c 'apt-get update && apt-get remove sudo'"), "protected");
}

TEST(variables_reach_root_only_with_plain_values)
{
    assert_verdict(judge("sudo env -i TZ=Europe/Paris LC_ALL=C.UTF-8 apt-get update"), "allow");
    assert_verdict(judge("sudo TZ=/etc/shadow apt-get update"), "bad-env");
    assert_verdict(judge("sudo LANG=../x apt-get update"), "bad-env");
    assert_verdict(judge("sudo http_proxy=http://example.org apt-get update"), "bad-env");
}

TEST(the_policys_lists_apply_to_typed_names)
{
    assert_verdict(judge_under("npm = { deny = [ \"a\" ]; };", "npm i b@npm:a"), "denied");
    assert_verdict(judge_under("pip = { deny = [ \"a@1.0\" ]; };", "pip install A==1"), "denied");
    assert_verdict(judge_under("pip = { deny = [ \"a@1.0\" ]; };", "pip install a"), "allow");
    assert_verdict(judge_under("max_names = 2;", "pip install a b c"), "too-many");
    assert_verdict(judge_under("apt = { enabled = false; };", "sudo apt-get upgrade"), "denied");
    assert_verdict(judge_under("unknown_ecosystems = \"pass\";", "sudo gem install a"), "pass");
    assert_verdict(judge_under("pip = { sources = ( { url = \"https://example.org/a\"; } ); };",
                               "pip install -i https://EXAMPLE.org:443/a/ b"),
                   "allow");
}
