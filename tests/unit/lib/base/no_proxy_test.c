#include "lib/base/no_proxy.h"
#include "tests/unit/suite.h"

TEST(loopback_joins_a_list_once_and_leaves_a_lone_star)
{
    assert_text(no_proxy_with_loopback(a, NULL), "127.0.0.1");
    assert_text(no_proxy_with_loopback(a, "a,,b"), "a,b,127.0.0.1");
    assert_text(no_proxy_with_loopback(a, "127.0.0.1,a"), "127.0.0.1,a");
    assert_text(no_proxy_with_loopback(a, "*"), "*");
}

TEST(no_proxy_is_set_only_where_a_proxy_is)
{
    strv env = { 0 };
    no_proxy_add_loopback(a, STRV(a, "http_proxy=", "no_proxy=a"), &env);
    assert_int_equal(env.n, 0);

    no_proxy_add_loopback(a, STRV(a, "HTTPS_PROXY=p", "no_proxy=a", "NO_PROXY=b"), &env);
    assert_text(strv_join(a, env, " "), "no_proxy=a,127.0.0.1 NO_PROXY=a,127.0.0.1");
}
