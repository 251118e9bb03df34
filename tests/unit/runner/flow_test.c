#include "runner/flow.h"
#include "tests/unit/suite.h"

TEST(every_grammar_has_a_whole_driver)
{
    for (const struct grammar *const *grammar = grammar_table; *grammar; grammar++) {
        const struct driver *driver = flow_driver(&(struct step){ .grammar = *grammar });
        assert_non_null(driver);
        assert_ptr_equal(driver->grammar, *grammar);
        assert_true(!driver->runs_as_root || driver->aftermath);
    }
}

TEST(a_grammar_without_a_row_gets_no_other_managers_driver)
{
    struct grammar stranger = *grammar_table[0];
    assert_null(flow_driver(&(struct step){ .grammar = &stranger }));
}

TEST(every_grammar_has_a_frontend_that_recognises_its_manager)
{
    for (const struct grammar *const *grammar = grammar_table; *grammar; grammar++) {
        const struct frontend *const *frontend = frontend_table;
        while (*frontend && !text_eq((*frontend)->manager, (*grammar)->manager))
            frontend++;
        assert_non_null(*frontend);
    }
}
