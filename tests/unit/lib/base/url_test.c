#include "lib/base/url.h"
#include "tests/unit/suite.h"

static bool
secure(const char *text)
{
    struct url url;
    return url_parse(a, text, &url) && url_is_secure(&url);
}

TEST(spellings_of_one_registry_have_one_base)
{
    assert_text(url_base(a, "HTTPS://u:p@Example.ORG:443/Simple//#x"), "https://example.org/Simple/");
    assert_text(url_base(a, "http://[::1]:81"), "http://[::1]:81/");
    assert_text(url_authority(a, "https://a.example.org#@b.example.org"), "a.example.org:443");
}

TEST(a_url_that_parsers_could_disagree_on_is_none)
{
    strv texts = STRV(a, "https://a\\@example.org", "https://example.org/a b", "https://%65xample.org",
                      "https://example.org:99999", "https://", "ftp://example.org", "example.org");
    EACH (text, texts)
        assert_null(url_normal(a, *text));
}

TEST(plain_http_is_secure_on_loopback_alone)
{
    assert_true(secure("http://localhost/") && secure("http://127.0.0.2:1") && secure("https://example.org"));
    assert_false(secure("http://127.0.0.1.example.org") || secure("http://localhost@example.org"));
}

TEST(references_resolve_as_in_a_browser)
{
    const char *page = "https://example.org/a/b/?q=/x/";
    assert_text(url_resolve(a, page, "c#d"), "https://example.org/a/b/c#d");
    assert_text(url_resolve(a, page, "../../../c/?e=../f"), "https://example.org/c/?e=../f");
    assert_text(url_resolve(a, page, "/c"), "https://example.org/c");
    assert_text(url_resolve(a, page, "//b.example.org/c"), "https://b.example.org/c");
}

TEST(redaction_hides_credentials_and_query_values)
{
    assert_text(url_redact(a, "see https://u:p@ss@example.org/a@1?k=v&l=w#f and ssh://git@example.org/b"),
                "see https://***@example.org/a@1?k=***&l=***#f and ssh://git@example.org/b");
}

TEST(decoding_never_makes_a_nul)
{
    assert_text(url_decode(a, "%40a%2Fb%00%zz%"), "@a/b%00%zz%");
    assert_text(url_encode(a, "@a/b"), "@a%2fb");
}
