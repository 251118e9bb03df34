#include "lib/base/env.h"
#include "lib/base/strv.h"
#include "tests/unit/suite.h"

TEST(a_vector_is_an_argv_at_every_length)
{
    strv items = strv_of(a, NULL);
    for (size_t i = 0; i < 300; i++) {
        assert_null(items.v[i]);
        PUSH(a, items, "x");
    }
    assert_null(strv_from(a, items, 400).v[0]);
}

TEST(strings_are_added_once_and_sorted_by_bytes)
{
    strv items = STRV(a, "b", "a");
    strv_add_once(a, &items, "a");
    strv_add_once(a, &items, "C");
    strv_sort(items);
    assert_text(strv_join(a, items, ", "), "C, a, b");
}

TEST(the_last_value_of_exactly_that_variable_counts)
{
    strv env = STRV(a, "A=1", "A=2=3", "AB=4", "A", "E=");
    assert_text(env_get(env, "A"), "2=3");
    assert_text(env_get(env, "E"), "");
    assert_null(env_get(env, "B"));
}

TEST(setting_a_variable_replaces_each_duplicate_and_spares_copies)
{
    const strv before = STRV(a, "A=1", "AB=2", "A=3");
    strv env = before;
    env_set(a, &env, "A", "4");
    assert_text(strv_join(a, env, " "), "AB=2 A=4");
    env_set(a, &env, "A", NULL);
    assert_text(strv_join(a, env, " "), "AB=2");
    assert_text(strv_join(a, before, " "), "A=1 AB=2 A=3");
}
