#include "lib/base/table.h"
#include "tests/unit/suite.h"

TEST(a_table_keeps_every_key_as_it_grows)
{
    static int values[1000];
    struct table table = { 0 };
    assert_null(table_get(&table, "0"));

    for (size_t i = 0; i < COUNT(values); i++)
        table_put(a, &table, text_format(a, "%zu", i), &values[i]);
    for (size_t i = 0; i < COUNT(values); i++)
        assert_ptr_equal(table_get(&table, text_format(a, "%zu", i)), &values[i]);
    assert_null(table_get(&table, "1000"));
    assert_null(table_get(&table, NULL));
}

TEST(a_key_that_is_put_again_takes_no_second_slot)
{
    int values[2];
    struct table table = { 0 };
    table_put(a, &table, "key", &values[0]);
    table_put(a, &table, "key", &values[1]);
    assert_ptr_equal(table_get(&table, "key"), &values[1]);
    assert_int_equal(table.n, 1);
}

TEST(the_hash_of_stored_indexes_stays_the_same)
{
    const uint64_t fnv1a_of_a = 0xaf63dc4c8601ec8cU;
    assert_int_equal(table_hash("a"), fnv1a_of_a ^ fnv1a_of_a >> 32);
}
