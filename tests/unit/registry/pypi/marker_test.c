#include "registry/pypi/marker.h"
#include "tests/unit/suite.h"

TEST(a_marker_is_written_anew_from_its_parts)
{
    assert_text(marker_normal(a, "python_version<'3.11'and(os_name!='nt'\tor extra=='a')"),
                "python_version < \"3.11\" and (os_name != \"nt\" or extra == \"a\")");
    assert_text(marker_normal(a, " 'arm' not  in platform_machine "), "\"arm\" not in platform_machine");
}

TEST(a_marker_holds_nothing_that_pip_reads_as_more)
{
    strv wrong = STRV(a, "", "\"a\"", "os_name", "os_name = 'a'", "name == 'a'", "os_name == 'a' and",
                      "(os_name == 'a'", "os_name == 'a' --pre", "os_name == 'a --pre'", "os_name == 'a #'",
                      "os_name == '${HOME}'", "os_name == 'a\\'", "os_name == 'a\n'", "os_name == 'a\"'");
    EACH (text, wrong)
        assert_text(marker_normal(a, *text), "(null)");
}

TEST(a_marker_that_is_nested_without_end_is_refused)
{
    struct buf deep = { .arena = a };
    for (int i = 0; i < 100000; i++)
        buf_putc(&deep, '(');
    assert_null(marker_normal(a, buf_text(&deep)));
}
