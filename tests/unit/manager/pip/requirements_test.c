#include "lib/command/order.h"
#include "manager/pip/grammar/grammar.h"
#include "manager/pip/grammar/requirements.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

static struct requirements all;
static struct step step;

static bool
read_file(void *top, const char *path, struct buf *bytes, struct error *error)
{
    strv others = STRV(a, "dir/sub/more.txt=b\n-c ../limits.txt", "dir/sub/../limits.txt=c<2");
    if (text_eq(path, "dir/top.txt"))
        *bytes = *(struct buf *)top;
    else if (env_get(others, path))
        buf_puts(bytes, env_get(others, path));
    return bytes->data || FAIL(error, "%s is missing", path);
}

static struct verdict
read_bytes(const char *bytes, size_t len)
{
    struct buf top = { .arena = a };
    buf_add(&top, bytes, len);
    step = (struct step){ .grammar = &pip_grammar,
                          .frontend = &pip_frontend,
                          .ecosystem = &pypi_ecosystem,
                          .verb = "install",
                          .may_elevate = true,
                          .elevated = true };
    all = (struct requirements){ read_file, &top, STRV(a, "V=2.0", "MORE=--target /etc") };
    return requirements_read(a, &all, &step, "dir/top.txt", false);
}

static const char *
rendered(enum item_role role)
{
    const struct order *order;
    assert_verdict(order_make(a, &step, &order), "allow");
    return order_file(a, order, role);
}

#define READ(literal) read_bytes((literal), sizeof(literal) - 1)

TEST(comments_continuations_hashes_and_variables_are_read)
{
    assert_verdict(READ("# a \\\nb==1 \\\n  --hash=sha256:00 \\\n\t--hash sha256:11 # c\n\nd==${V}\\"), "allow");
    assert_text(packages_of(&step), "b ==1, d ==2.0");
    assert_text(rendered(ITEM_LISTED), "b==1 --hash=sha256:00 --hash=sha256:11\nd==2.0\n");
}

TEST(includes_are_found_beside_the_file_that_names_them)
{
    assert_verdict(READ("a\n-r sub/more.txt\n"), "allow");
    assert_text(packages_of(&step), "a, b");
    assert_text(rendered(ITEM_LISTED), "a\nb\n");
    assert_text(rendered(ITEM_CONSTRAINT), "c<2\n");
    assert_holds(READ("\n-r none.txt").cause, "dir/top.txt:2: dir/none.txt is missing");
    assert_verdict(READ("-r top.txt"), "too-many");
    assert_holds(READ("a \\\n -r sub/more.txt").cause, "on a line of its own");
    assert_holds(READ("a -e b").cause, "on a line of its own");
}

TEST(every_encoding_reads_like_a_clean_file)
{
    assert_verdict(READ("\xef\xbb\xbfx\r\n\r\ny\r\n"), "allow");
    assert_text(packages_of(&step), "x, y");
    assert_verdict(READ("\xff\xfex\0\r\0\n\0y\0"), "allow");
    assert_text(packages_of(&step), "x, y");
    assert_verdict(READ("# -*- coding: latin-1 -*-\nx # \xe9\x85y"), "allow");
    assert_text(packages_of(&step), "x, y");
}

TEST(an_encoding_that_could_hide_a_line_is_refused)
{
    assert_verdict(READ("# coding: utf-7\n# +AAo-x"), "bad-name");
    assert_verdict(READ("\n#coding=unicode_escape\n# \\nx"), "bad-name");
    assert_verdict(READ("x\0y"), "bad-name");
}

TEST(an_option_in_a_file_is_judged_like_a_typed_one)
{
    assert_verdict(READ("--extra-index https://example.org/simple\n--no-binary x\n--pre\nx"), "allow");
    assert_text(rendered(ITEM_LISTED), "x\n");
    assert_text(step.kept.v[0].option.name, "pre");
    verdictv holds = step_offline_holds(a, &step, policy_of(""));
    assert_int_equal(holds.n, 2);
    assert_verdict(holds.v[0], "foreign-source");
    assert_verdict(holds.v[1], "needs-build");
    assert_verdict(READ("x --config-settings a=b"), "bad-option");
    assert_verdict(READ("${MORE}"), "bad-option");
    assert_verdict(READ("-r https://example.org/more.txt"), "foreign-source");
}
