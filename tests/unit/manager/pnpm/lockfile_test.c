#include "manager/pnpm/grammar/lockfile.h"
#include "tests/unit/suite.h"

static struct step step;

static const char *
pnpm_lock(const char *members)
{
    step = (struct step){ 0 };
    struct verdict v = lockfile_pnpm(a, json_of(text_format(a, "{'lockfileVersion':'9.0',%s}", members)), "x64", &step);
    if (verdict_stops(v))
        return reason_of(v);
    return packages_of(&step);
}

TEST(a_snapshot_without_a_package_is_a_pin_too)
{
    assert_text(pnpm_lock("'snapshots':{'@s/a@1.0.0(b@2.0.0)':{}}"), "@s/a 1.0.0");
}

TEST(only_an_optional_package_for_another_system_is_left_out)
{
    assert_text(pnpm_lock("'packages':{'a@1.0.0':{'os':['darwin']},'b@1.0.0':{'os':['darwin']}},"
                          "'snapshots':{'a@1.0.0':{'optional':'true'},'b@1.0.0':{}}"),
                "b 1.0.0");
}

TEST(the_archive_of_a_commit_stands_for_its_repository)
{
    pnpm_lock("'packages':{'a@x':{'resolution':{'tarball':'https://codeload.github.com/u/r/tar.gz/abc'}}}");
    assert_text(step.packages.v[0].source, "github:u/r#abc");
}

TEST(an_entry_of_unknown_origin_and_an_unknown_format_are_refused)
{
    assert_text(pnpm_lock("'packages':{'a@work:1.0.0':{'resolution':{'integrity':'sha512-x'}}}"), "bad-name");
    assert_text(pnpm_lock("'lockfileVersion':'13.0'"), "bad-name");
}
