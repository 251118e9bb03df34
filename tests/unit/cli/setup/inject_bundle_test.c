#include "cli/setup/inject_bundle.h"
#include "tests/unit/suite.h"

TEST(a_target_gets_the_bundle_for_glibc_only_if_its_own_is_recent)
{
    struct error error;
    strv recent = STRV(a, "machine=x86_64", "amd64=ld.so (GNU libc) stable release version 2.34.");
    strv old = STRV(a, "machine=x86_64", "amd64=ld.so (GNU libc) stable release version 2.33.");
    assert_text(inject_bundle_flavour(a, recent, &error), "amd64-glibc");
    assert_text(inject_bundle_flavour(a, old, &error), "amd64-musl");
    assert_text(inject_bundle_flavour(a, STRV(a, "machine=aarch64", "arm64="), &error), "arm64-musl");
    assert_null(inject_bundle_flavour(a, STRV(a, "machine=riscv64"), &error));
}
