#include "lib/base/netrc.h"
#include "tests/unit/suite.h"

TEST(netrc_default_ends_the_entry_before_it_and_serves_other_hosts)
{
    netrc_entries entries = netrc_parse(a, "machine a.example.org login me password one\n"
                                           "default login guest password two\n"
                                           "machine b.example.org login you password three");
    assert_text(netrc_find(entries, "a.example.org")->password, "one");
    assert_text(netrc_find(entries, "B.example.org")->password, "three");
    assert_text(netrc_find(entries, "c.example.org")->login, "guest");
}

TEST(netrc_has_comments_quotes_and_macros)
{
    netrc_entries entries =
        netrc_parse(a, "# machine no\r\nmacdef x\r\nmachine neither\r\n\r\n"
                       "machine a account login login \"m \\\"e\" # it's me\r\npassword #1 machine");
    assert_text(netrc_find(entries, "a")->login, "m \"e");
    assert_text(netrc_find(entries, "a")->password, "#1");
    assert_null(netrc_find(entries, "no"));
    assert_null(netrc_find(entries, "neither"));
}
