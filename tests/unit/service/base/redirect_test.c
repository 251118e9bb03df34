#include "service/base/redirect.h"
#include "tests/unit/suite.h"

static unsigned
reach(const char *from, unsigned kind, const char *to)
{
    return redirect_reach(&(struct redirect){ .from = from, .from_kind = kind, .to = to });
}

TEST(addresses_have_their_kinds_in_every_spelling)
{
    assert_int_equal(address_kind("172.31.255.1"), ADDRESS_PRIVATE);
    assert_int_equal(address_kind("172.32.0.1"), ADDRESS_PUBLIC);
    assert_int_equal(address_kind("[fd12::1]"), ADDRESS_PRIVATE);
    assert_int_equal(address_kind("[::ffff:7f00:1]"), ADDRESS_LOOPBACK);
    assert_int_equal(address_kind("::1"), ADDRESS_LOOPBACK);
    assert_int_equal(address_kind("0.0.0.0"), ADDRESS_LOOPBACK);
    assert_int_equal(address_kind("fe80::1%eth0"), ADDRESS_LINK_LOCAL);
    assert_int_equal(address_kind("127.0.0.1.example.org"), ADDRESS_PUBLIC);
}

TEST(a_redirect_leads_no_closer_to_the_machine_and_not_into_the_clear)
{
    const char *from = "https://example.org/a";
    assert_int_equal(reach(from, ADDRESS_PUBLIC, "https://blobs.example.org/"), ADDRESS_PUBLIC);
    assert_int_equal(reach(from, ADDRESS_PUBLIC, "http://blobs.example.org/"), 0);
    assert_int_equal(reach(from, ADDRESS_PUBLIC, "https://10.0.0.1/"), 0);
    assert_int_equal(reach(from, ADDRESS_PRIVATE, "https://10.0.0.1/"), ADDRESS_PUBLIC | ADDRESS_PRIVATE);
    assert_int_equal(reach(from, ADDRESS_PRIVATE, "https://localhost/"), 0);
    assert_int_equal(reach("http://localhost/", ADDRESS_LOOPBACK, "http://example.org/"), 0);
    assert_int_equal(reach("http://example.org/", ADDRESS_PUBLIC, "http://blobs.example.org/"), ADDRESS_PUBLIC);
}
