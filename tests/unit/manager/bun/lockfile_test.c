#include "manager/bun/grammar/lockfile.h"
#include "tests/unit/suite.h"

static const char *
bun_lock(const char *entries)
{
    const char *text = text_replace(a, text_format(a, "{'packages':{%s},\r\n}", entries), "'", "\"");
    struct step step = { 0 };
    struct verdict v = lockfile_bun(a, bun_lock_parse(a, text), "x64", &step);
    if (verdict_stops(v))
        return reason_of(v);
    return packages_of(&step);
}

TEST(trailing_commas_and_comments_are_read_but_not_inside_a_string)
{
    assert_text(bun_lock("'a':['a@1.0.0','',{},'x',], // one\n /* two */"), "a 1.0.0");
    assert_text(json_get_text(bun_lock_parse(a, "{\"k\":\"// ,}\",}"), "k"), "// ,}");
    assert_null(bun_lock_parse(a, "<<<<<<< HEAD"));
}

TEST(members_bundles_and_other_systems_packages_are_not_fetched_by_bun)
{
    assert_text(bun_lock("'m':['m@workspace:m'],'b':['b@1.0.0','',{'bundled':true},''],"
                         "'c':['c@1.0.0','',{'os':'darwin'},''],'d':['d@1.0.0','',{'cpu':'!arm'},''],"),
                "d 1.0.0");
}

TEST(a_pin_that_is_no_exact_release_is_refused)
{
    assert_text(bun_lock("'a':['a@latest','',{},'']"), "bad-name");
}
