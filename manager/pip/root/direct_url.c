#include "manager/pip/root/direct_url.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/policy/git.h"
#include "registry/pypi/names.h"
#include "runner/root/places.h"

static struct json *
describe_archive(struct arena *a, const char *digest)
{
    struct json *hashes = json_object(a);
    json_put_text(a, hashes, "sha256", digest);

    struct json *info = json_object(a);
    json_put_text(a, info, "hash", text_format(a, "sha256=%s", digest));
    json_put(a, info, "hashes", hashes);
    return info;
}

static struct json *
describe_commit(struct arena *a, const char *commit, const char *ref)
{
    struct json *info = json_object(a);
    json_put_text(a, info, "commit_id", commit);
    if (ref)
        json_put_text(a, info, "requested_revision", ref);
    json_put_text(a, info, "vcs", "git");
    return info;
}

static const char *
file_url(struct arena *a, const char *typed)
{
    const char *path = place_normal(a, text_or(file_real(a, "."), "/"), typed);
    return text_format(a, "file://%s", text_replace(a, url_encode(a, path), "%2f", "/"));
}

const char *
pip_direct_url(struct arena *a, const struct package *package, const struct order_item *item)
{
    const char *url = text_slice(a, package->source, strcspn(package->source, "#"));
    const char *key = "archive_info";
    struct json *info = describe_archive(a, package->pin);

    if (package->origin == ORIGIN_FILE) {
        url = file_url(a, package->source);
    } else if (package->origin == ORIGIN_GIT) {
        key = "vcs_info";
        struct git_source git;
        if (git_parse(a, &pypi_ecosystem, package->source, &git)) {
            url = git.url;
            info = describe_commit(a, package->pin, git.ref);
        }
    }

    struct json *all = json_object(a);
    json_put(a, all, key, info);
    if (item->subdirectory)
        json_put_text(a, all, "subdirectory", item->subdirectory);
    json_put_text(a, all, "url", url_redact(a, url));
    return json_render(a, all);
}
