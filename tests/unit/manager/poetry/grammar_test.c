#include "lib/base/json_read.h"
#include "manager/poetry/grammar/lockfile.h"
#include "tests/unit/commands.h"

TEST(poetrys_own_spellings_of_a_package_are_read)
{
    assert_text(command_packages("poetry -C add add -G dev a@1.0 b=2 c@^1.2 d@latest e~1 'f[x]>=1'"),
                "a ==1.0, b ==2, c, d, e, f >=1");
    assert_text(command_packages("python3 -m poetry self add a"), "a");
    assert_text(command_packages("poetry add a --optional"), "a");
    assert_text(command_packages("poetry remove a"), "");
    assert_text(command_step("poetry add 'git+https://example.org/a.git#v1'")->packages.v[0].source,
                "git+https://example.org/a.git@v1");
}

TEST(a_verb_of_a_poetry_plugin_is_gated_and_one_that_fetches_nothing_is_not)
{
    assert_int_equal(command_step("poetry bundle venv x")->action, ACTION_EXECUTE);
    assert_int_equal(command_step("poetry publish --build")->action, ACTION_INSTALL);
    assert_int_equal(command_verdict("sudo poetry -C lock run pytest").reason, VERDICT_PASS);
    assert_int_equal(command_verdict("sudo poetry self show").reason, VERDICT_PASS);
    assert_int_equal(command_verdict("sudo poetry self update").reason, REASON_UNKNOWN_ECOSYSTEM);
    assert_text(command_runs("sudo poetry install"), "own rights");
}

TEST(a_poetry_lock_has_releases_sources_and_repositories)
{
    const struct json *lock =
        json_parse(a, "{\"package\":[{\"name\":\"A_b\",\"version\":\"1\",\"files\":[{\"hash\":\"sha256:AB\"}],"
                      "\"source\":{\"type\":\"legacy\",\"url\":\"https://example.org/simple\"}},"
                      "{\"name\":\"own\",\"source\":{\"type\":\"directory\",\"url\":\"own\"}},"
                      "{\"name\":\"c\",\"source\":{\"type\":\"git\",\"url\":\"https://example.org/"
                      "c\",\"resolved_reference\":\"f\"}}]}");
    struct step step = { 0 };
    assert_false(verdict_stops(poetry_lock_read(a, lock, &step)));
    assert_int_equal(step.packages.n, 2);
    assert_text(step.packages.v[0].typed, "a-b==1");
    assert_text(step.packages.v[0].hashes.v[0], "ab");
    assert_text(step.packages.v[1].source, "git+https://example.org/c@f");
    assert_text(step.indexes.v[0].url, "https://example.org/simple");
}
