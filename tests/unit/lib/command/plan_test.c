#include "tests/unit/commands.h"

TEST(a_script_of_gated_commands_is_a_plan)
{
    const struct plan plan =
        command_plan("", "sudo timeout 2m sh -c 'apt-get update; TZ=UTC apt-get install a && pip install b'");
    assert_verdict(plan.verdict, "allow");
    assert_int_equal(plan.steps.n, 3);
    assert_int_equal(plan.steps.v[1]->typed->control.condition, SHELL_ALWAYS);
    assert_int_equal(plan.steps.v[2]->typed->control.condition, SHELL_IF_SUCCESS);
    assert_text(env_get(plan.steps.v[1]->env, "TZ"), "UTC");
    assert_null(env_get(plan.steps.v[2]->env, "TZ"));
    assert_int_equal(plan.steps.v[2]->timeout, 120);
    assert_verdict(command_verdict("sudo sh -c 'apt-get update && id'"), "pass");
    assert_verdict(command_verdict("sudo sh -c 'apt-get update && apt-get remove sudo'"), "protected");
}

TEST(variables_reach_root_only_with_plain_values)
{
    assert_verdict(command_verdict("sudo env -i TZ=Europe/Paris LC_ALL=C.UTF-8 apt-get update"), "allow");
    assert_verdict(command_verdict("sudo TZ=/etc/shadow apt-get update"), "bad-env");
    assert_verdict(command_verdict("sudo LANG=../x apt-get update"), "bad-env");
    assert_verdict(command_verdict("sudo http_proxy=http://example.org apt-get update"), "bad-env");
}

TEST(the_policys_lists_apply_to_typed_names)
{
    assert_verdict(command_verdict_under("npm = { deny = [ \"a\" ]; };", "npm i b@npm:a"), "denied");
    assert_verdict(command_verdict_under("pip = { deny = [ \"a@1.0\" ]; };", "pip install A==1"), "denied");
    assert_verdict(command_verdict_under("pip = { deny = [ \"a@1.0\" ]; };", "pip install a"), "allow");
    assert_verdict(command_verdict_under("max_names = 2;", "pip install a b c"), "too-many");
    assert_verdict(command_verdict_under("apt = { enabled = false; };", "sudo apt-get upgrade"), "denied");
    assert_verdict(command_verdict_under("unknown_ecosystems = \"pass\";", "sudo gem install a"), "pass");
    assert_verdict(command_verdict_under("pip = { sources = ( { url = \"https://example.org/a\"; } ); };",
                                         "pip install -i https://EXAMPLE.org:443/a/ b"),
                   "allow");
}
