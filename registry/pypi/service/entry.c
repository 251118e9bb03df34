#include "registry/pypi/service/entry.h"

#include "lib/base/url.h"

const char *
pypi_entry_url(const struct json *entry)
{
    return json_get_text(entry, "url");
}

const char *
pypi_entry_sha256(const struct json *entry)
{
    return json_get_text(json_get(entry, "hashes"), "sha256");
}

enum hash_match
pypi_entry_compare_hash(struct arena *a, const struct json *entry, const char *hash)
{
    const char *own;
    if (url_like(hash))
        own = pypi_entry_url(entry);
    else if (pypi_entry_sha256(entry))
        own = text_lower(a, pypi_entry_sha256(entry));
    else
        return HASH_INCOMPARABLE;
    return text_eq(own, hash) ? HASH_MATCHES : HASH_DIFFERS;
}
