#include "cli/setup/kit/syntax.h"
#include "cli/setup/kit/toml_scan.h"
#include "tests/unit/suite.h"

#define OURS "index-url = \"G\""
#define BOM "\xef\xbb\xbf"
#define LATER "\n[later]\nkey = 1\n"

static const struct edit_setting setting = { .section = "pip", .key = "index-url", .line = OURS };

/* The edit gives WANTED, and undoing it gives TEXT, also once more has been written. */
static void
assert_edit(const char *text, const char *wanted)
{
    const char *old;
    struct error error;
    const char *edited = toml_syntax.set(a, text, setting, &old, &error);
    assert_text(text_or(edited, error.text), wanted);
    assert_text(toml_get_string(a, edited, "pip", "index-url"), "G");
    assert_text(toml_syntax.restore(a, edited, setting, old), text);
    assert_text(toml_syntax.restore(a, text_format(a, "%s" LATER, edited), setting, old),
                text_format(a, "%s" LATER, text));
}

static const char *
refusal_of(const char *text)
{
    const char *old;
    struct error error;
    assert_null(toml_syntax.set(a, text, setting, &old, &error));
    return text_copy(a, error.text);
}

TEST(a_toml_key_is_added_in_the_way_that_its_table_is_written)
{
    assert_edit("", "[pip]\n" OURS "\n");
    assert_edit("[ 'pip' ] # note\nx = 1\n", "[ 'pip' ] # note\n" OURS "\nx = 1\n");
    assert_edit("a = 1\npip.x = 1\n[b]\n", "a = 1\npip." OURS "\npip.x = 1\n[b]\n");
    assert_edit("pip = { x = 1 }\n", "pip = { " OURS ", x = 1 }\n");
    assert_edit("pip = {}\n", "pip = {" OURS "}\n");
    assert_edit("[pip.sub]\nx = 1\n", "[pip.sub]\nx = 1\n[pip]\n" OURS "\n");
}

TEST(only_the_value_of_a_toml_key_is_replaced)
{
    assert_edit("[pip]\n  \"index\\u002durl\"='x' # note\n", "[pip]\n  \"index\\u002durl\"=\"G\" # note\n");
    assert_edit("pip . index-url = \"\"\"\nx\\\n \"\"\"\"\n", "pip . index-url = \"G\"\n");
    assert_edit("pip = { a = [1], index-url = 'x' }", "pip = { a = [1], index-url = \"G\" }");
    assert_edit("[pip]\nindex-url = 'x'\n", "[pip]\n" OURS "\n");
}

TEST(what_only_looks_like_the_toml_key_is_left_alone)
{
    static const char *const texts[] = {
        "a = '''\n[pip]\nindex-url = 'x'\n'''\n",
        "a = \"\"\"\\\"\"\"\n[pip]\n\"\"\"\n",
        "a = [\n  [\"pip\"], # ]\n  { pip.index-url = 'x' },\n]\n",
        "[[index]]\npip.index-url = 'x'\nat = 1979-05-27 07:32:00Z\n",
        "\"pip.index-url\" = 'x'\nindex-url = 'y'\n[PIP]\n",
        "\"pip\\u0000\".index-url = 'x'\n",
    };
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_edit(texts[i], text_format(a, "%s[pip]\n" OURS "\n", texts[i]));
}

TEST(a_toml_file_keeps_its_line_ends_and_byte_order_mark)
{
    assert_edit(BOM "[pip]\r\nx = 1\r\n", BOM "[pip]\r\n" OURS "\r\nx = 1\r\n");
    assert_edit(BOM "pip.x = 1\r\n", BOM "pip." OURS "\r\npip.x = 1\r\n");
    assert_edit("# note\r\n", "# note\r\n[pip]\r\n" OURS "\r\n");
    assert_text(toml_syntax.decode(a, BOM "\r\n", 5), BOM "\r\n");
    assert_null(toml_syntax.decode(a, "a\0b", 3));
}

TEST(toml_that_cannot_be_edited_safely_is_refused)
{
    assert_text(refusal_of("a = 1\nb = \"open\n"), "line 2 is not valid TOML");
    assert_text(refusal_of("a = [1,"), "line 1 is not valid TOML");
    assert_text(refusal_of("[[pip]]\n"), "pip is not a table");
    assert_text(refusal_of("pip = 1\n"), "pip is not a table");
    assert_text(refusal_of("[pip]\n[pip]\n"), "pip is defined twice");
    assert_text(refusal_of("[pip.index-url]\n"), "pip.index-url is not a string");
    assert_text(refusal_of("pip.index-url.x = 'y'\n"), "pip.index-url is not a string");

    struct buf deep = { .arena = a };
    buf_puts(&deep, "a = ");
    for (int i = 0; i < 100000; i++)
        buf_putc(&deep, '[');
    assert_text(refusal_of(buf_text(&deep)), "line 1 is not valid TOML");
}

TEST(undoing_a_toml_edit_keeps_what_was_changed_since)
{
    assert_text(toml_syntax.restore(a, "[pip]\nindex-url = 'own'\n", setting, NULL), "[pip]\nindex-url = 'own'\n");
    assert_text(toml_syntax.restore(a, "[pip]\n" OURS "\nx = 1\n", setting, NULL), "[pip]\nx = 1\n");
    assert_text(toml_syntax.restore(a, "[pip]\n" OURS " # why\n", setting, NULL), "[pip]\n# why\n");
    assert_text(toml_syntax.restore(a, "pip = { x = 1, " OURS " }", setting, NULL), "pip = { x = 1 }");
    assert_text(toml_syntax.restore(a, "[pip]\n" OURS "\nbroken\n", setting, NULL), "[pip]\nbroken\n");
}

TEST(a_toml_edit_that_was_made_line_by_line_is_undone)
{
    assert_text(toml_syntax.restore(a, "[pip]\n" OURS "\n", setting, "index-url='x' # note"),
                "[pip]\nindex-url='x' # note\n");
    assert_text(toml_syntax.restore(a, "pip.x = 1\n[pip]\n" OURS "\n", setting, NULL), "pip.x = 1\n");
    assert_text(toml_syntax.restore(a, "a = '''\n[pip]\n" OURS "\n'''\n", setting, NULL), "a = '''\n[pip]\n'''\n");
}

TEST(an_ini_key_is_restored_unless_it_has_been_changed_since)
{
    assert_text(ini_syntax.restore(a, "[pip]\n" OURS "\n", setting, "index-url: x"), "[pip]\nindex-url: x\n");
    assert_text(ini_syntax.restore(a, "[pip]\nindex-url = y\n", setting, "index-url: x"), "[pip]\nindex-url = y\n");
}
