#include "registry/npm/modules.h"
#include "tests/unit/lib/os/temp_dir.h"

static void
put_package(const char *project, const char *directory, const char *manifest)
{
    temp_dir_put(project, text_path(a, directory, "package.json"), text_replace(a, manifest, "'", "\""), 0644);
}

static const char *
releases_in(const char *project)
{
    struct inventory inventory = { .arena = a };
    npm_modules_reader.list(&inventory, text_path(a, project, "node_modules"));
    strv keys = { 0 };
    EACH (package, inventory.packages)
        PUSH(a, keys, installed_key(a, package->release.name, package->release.version));
    strv_sort(keys);
    return strv_join(a, keys, " ");
}

TEST(pnpms_packages_are_listed_once_and_its_links_not_at_all)
{
    const char *project = temp_dir_new();
    put_package(project, "node_modules/.pnpm/@s+app@1.0.0/node_modules/@s/app", "{'name':'@s/app','version':'1.0.0'}");
    put_package(project, "node_modules/.pnpm/ms@2.0.0/node_modules/ms", "{'name':'ms','version':'2.0.0'}");
    temp_dir_link(project, "node_modules/.pnpm/@s+app@1.0.0/node_modules/ms", "../../ms@2.0.0/node_modules/ms");
    temp_dir_link(project, "node_modules/ms", ".pnpm/ms@2.0.0/node_modules/ms");
    assert_text(releases_in(project), "@s/app@1.0.0 ms@2.0.0");
}

TEST(links_that_lead_in_a_circle_and_broken_manifests_lose_no_package)
{
    const char *project = temp_dir_new();
    put_package(project, "node_modules/torn", "{'name':");
    put_package(project, "member/node_modules/inner", "\xef\xbb\xbf{'name':'inner',\r\n'version':'1.0.0'}");
    temp_dir_link(project, "node_modules/torn/node_modules", "..");
    temp_dir_link(project, "node_modules/member", "../member");
    temp_dir_link(project, "member/node_modules/self", "..");
    assert_text(releases_in(project), "inner@1.0.0 torn@unknown");
}
