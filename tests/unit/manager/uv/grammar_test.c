#include "tests/unit/commands.h"

TEST(uvs_install_for_root_becomes_pips)
{
    assert_text(command_runs("sudo uv pip install --system --reinstall -U ruff"),
                "pip install --quiet --no-input --force-reinstall --upgrade --only-binary=:all: -- ruff");
}

TEST(uv_needs_no_root_for_these)
{
    assert_text(command_runs("sudo uv sync"), "own rights");
    assert_text(command_runs("sudo uv pip install a"), "own rights");
}

TEST(what_uvs_operands_are_depends_on_the_verb)
{
    assert_text(command_packages("uv add a b"), "a, b");
    assert_text(command_packages("uv remove a"), "");
    assert_text(command_packages("uvx --with b,c a@1.0 --from d"), "b, c, a ==1.0");
    assert_text(command_packages("uv tool run --from d@latest a"), "d");
    assert_text(command_packages("uvx python3.12"), "");
    assert_text(strv_join(a, command_step("uv pip sync a b")->files, " "), "a b");
}

TEST(only_the_verbs_that_are_known_to_fetch_nothing_are_left_alone)
{
    assert_int_equal(command_step("uv pip ls")->action, ACTION_OTHER);
    assert_int_equal(command_step("uv version --short")->action, ACTION_OTHER);
    assert_int_equal(command_step("uv version --bump patch")->action, ACTION_INSTALL);
    assert_int_equal(command_step("uv v --seed")->action, ACTION_INSTALL);
    assert_int_equal(command_step("uv pip newverb")->action, ACTION_INSTALL);
    assert_int_equal(command_step("uv newverb")->action, ACTION_INSTALL);
}

TEST(what_uvs_options_are_depends_on_the_verb)
{
    assert_text(command_packages("uv add -m x a"), "a");
    assert_text(command_packages("uv run -m --with a b"), "a");
}

TEST(an_index_of_uvs_may_have_a_name)
{
    assert_text(command_step("uv sync --index a=https://example.org")->indexes.v[0].url, "https://example.org");
    assert_text(command_step("uv sync --index https://example.org?a=b")->indexes.v[0].url, "https://example.org?a=b");
}
