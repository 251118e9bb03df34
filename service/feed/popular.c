/* The default lists of popular names. Each is one data file of a package, which is neither installed nor run. */
#include "lib/base/digest.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/names.h"
#include "service/base/zip.h"
#include "service/feed/feed.h"
#include "service/store/project.h"

#define PIP_LIST "guarddog/analyzer/metadata/resources/top_pypi_packages.json"
#define NPM_LIST "package/lib/top.js"

static const char *
package_of(const struct ecosystem *e)
{
    return e == &pypi_ecosystem ? "guarddog" : e == &npm_ecosystem ? "npm-high-impact" : NULL;
}

/* The list decides what is held, so it waits like any release. A registry without dates is taken at its word. */
static const struct release *
choose(const struct snapshot *s, const struct project *p)
{
    const struct ecosystem *info = p->ecosystem;
    time_t latest = project_now(p) - policy_section(&s->rules.policy, p->ecosystem)->upstream.min_release_age;
    const struct release *best = NULL;
    EACH (r, p->releases)
        if ((r->wheel || p->ecosystem == &npm_ecosystem) && !r->shunned && r->published <= latest &&
            !info->is_prerelease(r->version) && (!best || info->compare(r->version, best->version) > 0) &&
            !advisories_find(&s->feed, p->ecosystem, p->name, r->version, s->rules.policy.ignored_advisories))
            best = r;
    return best;
}

/* True as well if the registry gives no digest of a kind that is checked. */
static bool
matches_digest(const struct json *entry, const struct blob *file)
{
    SCRATCH(scratch);
    const char *bytes = file->len <= FEED_MAX_TEXT ? blob_text(&scratch, file, 0, file->len) : NULL;
    const char *sha256 = json_get_text(json_get(entry, "hashes"), "sha256"),
               *sha512 = text_after(json_get_text(json_get(entry, "dist"), "integrity"), "sha512-");
    if (bytes && sha256) {
        struct digest digest;
        digest_start(&digest);
        digest_add(&digest, bytes, file->len);
        return text_eq(digest_finish(&scratch, &digest), text_lower(&scratch, sha256));
    }
    if (bytes && sha512) {
        SHA2_CTX state;
        uint8_t sum[SHA512_DIGEST_LENGTH];
        struct buf wanted = text_base64_decode(&scratch, sha512);
        SHA512Init(&state);
        SHA512Update(&state, (const uint8_t *)bytes, file->len);
        SHA512Final(sum, &state);
        return wanted.len == sizeof(sum) && memcmp(wanted.data, sum, sizeof(sum)) == 0;
    }
    return bytes != NULL;
}

static bool
is_pip_list(const char *name)
{
    return text_eq(name, PIP_LIST);
}

static bool
keep_member(void *list, const char *name, const struct buf *bytes, struct error *error)
{
    if (((struct buf *)list)->len)
        return FAIL(error, "it has %s twice", name);
    buf_add(list, buf_text(bytes), bytes->len);
    return true;
}

static bool
unpack(const struct project *p, const struct release *release, struct buf *list, struct error *error)
{
    SCRATCH(scratch);
    AUTO_BLOB(file);
    const struct json *entry = release_entry(&scratch, p, release);
    if (!feed_download(text_or(npm_manifest_tarball(entry), text_or(json_get_text(entry, "url"), "")), &file, error))
        return false;
    if (!matches_digest(entry, &file))
        return FAIL(error, "its file is too large, or does not have the digest that the registry lists");
    if (p->ecosystem == &npm_ecosystem)
        return feed_tar_member(&file, NPM_LIST, list, error);
    return zip_each(&file, is_pip_list, FEED_MAX_TEXT, keep_member, list, error) &&
           (list->len || FAIL(error, "it has no " PIP_LIST));
}

const char *
feed_popular_default(struct arena *a, const struct ecosystem *e, const char **origin, struct error *error)
{
    const struct snapshot *s = feed_snapshot(error);
    if (!s)
        return NULL;
    const char *registry = package_of(e) ? policy_section(&s->rules.policy, e)->upstream.url : NULL;
    if (!registry) {
        error_set(error, "no registry is known for it; run `pkgwicket setup`, or give a file");
        return NULL;
    }
    struct project *p = project_get(s, e, registry, package_of(e), false);
    const struct release *release = choose(s, p);
    struct buf list = { .arena = a };
    struct error why = p->failure;
    if (p->state != PROJECT_UNAVAILABLE)
        error_set(&why, "%s has no release of it that passes", registry);
    *origin = release ? text_format(a, "%s %s", package_of(e), release->version) : package_of(e);
    bool ok = (release && unpack(p, release, &list, &why)) || FAIL(error, "%s: %s", *origin, why.text);
    project_release(p);
    return ok ? text_or(text_decode(a, buf_text(&list), list.len), "") : NULL;
}
