#include "registry/npm/service/protocol.h"
#include "service/control/package.h"
#include "tests/unit/service/sample.h"

#define DIST(version) "'dist':{'tarball':'https://example.org/a/-/a-" version ".tgz','integrity':'sha512-" version "'}"

static struct view
view_of_document(void)
{
    struct project *p = sample_project(&npm_protocol);
    npm_packument_read(
        p,
        sample_blob(
            "{'dist-tags':{'latest':'2.0.0','next':'3.0.0'},'versions':{"
            "'0.0.1-security':{" DIST(
                "0") "},"
                     "'0.9.0':{'dependencies':{'b':'github:c/d'}," DIST(
                         "0.9.0") "},"
                                  "'1.0.0':{" DIST(
                                      "1.0.0") "},"
                                               "'1.1.0':{'deprecated':'no'," DIST(
                                                   "1.1.0") "},"
                                                            "'1.2.0':{'dist':{'tarball':'http://example.org/a.tgz'}},"
                                                            "'2.0.0':{" DIST(
                                                                "2.0.0") "},"
                                                                         "'3.0.0':{" DIST(
                                                                             "3.0.0") "}},"
                                                                                      "'time':{'0.9.0':'" OLD
                                                                                      "','1.0.0':'" OLD
                                                                                      "','1.1.0':'" OLD "',"
                                                                                      "'2.0.0':'" NEW_DATE
                                                                                      "','3.0.0':'" OLD "'}}"));
    return sample_view(p);
}

TEST(npm_falls_back_below_latest_and_not_from_another_tag)
{
    struct view view = view_of_document();
    assert_int_equal(view.project->releases.n, 6);
    assert_text(sample_best(&view, "", VIEW_ANY), "2.0.0");
    assert_text(sample_best(&view, "", VIEW_PASSING), "1.0.0");
    assert_text(sample_best(&view, ">=1", VIEW_ANY), "2.0.0");
    assert_text(sample_best(&view, ">=1", VIEW_PASSING), "3.0.0");
    assert_text(sample_best(&view, "~1.1", VIEW_PASSING), "1.1.0");
    assert_text(sample_best(&view, "next", VIEW_PASSING), "3.0.0");
    assert_text(sample_best(&view, "next", VIEW_HIDDEN), "none");
}

TEST(an_npm_release_that_depends_on_a_repository_is_held)
{
    struct view view = view_of_document();
    assert_verdict(view_verdict(&view, view_find(&view, "0.9.0")), "foreign-source");
}

static struct verdict
judge_locked(const char *source, strv hashes)
{
    struct view view = view_of_document();
    const struct asked asked = { .name = "a", .range = "1.0.0", .locked = true, .source = source, .hashes = hashes };
    return package_judge(&view, &asked, (struct run_options){ 0 }, &(struct finding){ 0 });
}

TEST(a_locked_tarball_is_known_by_its_hash_or_else_its_url)
{
    const char *own = "https://example.org/a/-/a-1.0.0.tgz";
    const char *mirror = "https://mirror.example/a/-/a-1.0.0.tgz";
    assert_verdict(judge_locked(mirror, STRV(a, "sha512-1.0.0", "md5-x")), "allow");
    assert_verdict(judge_locked(own, STRV(a, "sha512-1.0.0", "sha512-other")), "foreign-source");
    assert_verdict(judge_locked(own, STRV(a, "md5-x")), "allow");
    assert_verdict(judge_locked(mirror, STRV(a, "md5-x")), "foreign-source");
}

TEST(an_old_releases_shasum_is_compared_with_a_sha1)
{
    const struct json *entry = json_of("{'dist':{'shasum':'616263'}}");
    assert_int_equal(npm_protocol.compare_hash(a, entry, "sha1-YWJj"), HASH_MATCHES);
    assert_int_equal(npm_protocol.compare_hash(a, entry, "sha1-YWJk"), HASH_DIFFERS);
    assert_int_equal(npm_protocol.compare_hash(a, entry, "sha512-YWJj"), HASH_INCOMPARABLE);
}
