#include "lib/base/ini.h"
#include "tests/unit/suite.h"

TEST(pips_and_npms_configuration_is_read)
{
    ini_entries pip =
        ini_parse(a, "# k = 0\r\n[Global]\r\nIndex_URL: a\r\nlinks =\r\n  b\r\n\r\n  c\r\n[list]\r\nindex-url = d");
    assert_text(ini_get(pip, "global install", "index-url"), "a");
    assert_text(ini_get(pip, "global", "links"), "b\nc");
    ini_entries npm = ini_parse(a, "; note\n@A:registry = \"e\"\n  //example.org/:_authToken=f=\n");
    assert_text(ini_get(npm, "", "@A:registry"), "e");
    assert_text(ini_get(npm, "", "//example.org/:_authToken"), "f=");
}

TEST(an_edit_and_its_undoing_leave_the_rest_as_it_was)
{
    const char *text = "# note\n[global]\nkey =\n  a\nother = b\n[install]\nkey = c\n";
    const char *edited = ini_replace(a, text, "global", "key", "key = new");
    assert_text(edited, "# note\n[global]\nkey = new\nother = b\n[install]\nkey = c\n");
    assert_text(ini_replace(a, edited, "global", "key", ini_lines(a, text, "global", "key")), text);
}

TEST(a_section_comes_with_its_first_key_and_goes_with_its_last)
{
    assert_text(ini_replace(a, "a=1", "pip", "key", "key = 2"), "a=1\n[pip]\nkey = 2\n");
    assert_text(ini_replace(a, "a=1\n[pip]\nkey = 2\n", "pip", "key", NULL), "a=1\n");
    assert_text(ini_replace(a, "[pip]\n", "", "key", "key=3"), "key=3\n[pip]\n");
}
