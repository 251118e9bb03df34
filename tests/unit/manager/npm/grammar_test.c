#include "tests/unit/commands.h"

static const char *
read_as(const char *command)
{
    return words_shown(&command_step(command)->words);
}

TEST(npm_has_a_canonical_form)
{
    assert_text(command_runs("sudo npm isntall -gs --unsafe-perm true --legacy-peer a"),
                "npm install --no-fund --no-audit --ignore-scripts --loglevel=silent --legacy-peer-deps --global -- a");
}

TEST(npm_needs_no_root_for_these)
{
    assert_text(command_runs("sudo npm install a"), "own rights");
    assert_text(command_runs("sudo npm i -g --no-global a"), "own rights");
    assert_text(command_runs("sudo npm ls -g"), "own rights");
}

TEST(npms_specifiers_are_read_as_npm_reads_them)
{
    assert_text(command_packages("npm i @a/b@next JSONStream c@npm:@d/e@^1 f/g h@file:../h https://example.org/i"),
                "@a/b next, JSONStream, @d/e ^1, git f/g, folder ../h, url https://example.org/i");
    assert_text(command_packages("npx -y -p a@1 b --package c"), "a 1");
    assert_text(command_packages("npm create @a/b@2"), "@a/create-b 2");
    assert_text(command_packages("npm create @a@2"), "@a/create 2");
    assert_text(command_packages("npm init a"), "create-a");
}

TEST(npms_words_are_divided_as_its_parser_divides_them)
{
    assert_text(read_as("npm -gd i"), "--global --loglevel=info | i");
    assert_text(read_as("npm --no-no-force --no-fund false --force=a"), "--force --fund --force | a");
    assert_text(read_as("npm --tag --force --omit --force"), "--tag= --force --omit=--force |");
    assert_text(read_as("npm --color always --no-os linux --- -g"), "--color --no-os | -g");
}

TEST(an_abbreviated_npm_verb_must_fit_one_spelling)
{
    assert_text(command_step("npm unin")->verb, "uninstall");
    assert_text(command_step("npm installTest")->verb, "install-test");
    assert_text(command_step("npm i")->verb, "install");
    assert_text(command_step("npm install-")->verb, "other");
}

TEST(npm_runs_no_scripts_for_root)
{
    assert_verdict(command_verdict("sudo npm i -g --no-ignore-scripts a"), "bad-option");
    assert_verdict(command_verdict("npm i --no-ignore-scripts a"), "allow");
}

TEST(a_scopes_registry_is_an_index)
{
    const struct step *step = command_step("npm i --@a:registry=https://example.org @a/b");
    assert_int_equal(step->indexes.n, 1);
    assert_text(step->indexes.v[0].scope, "@a");
    assert_text(step->indexes.v[0].url, "https://example.org");
}
