#include "lib/policy/git.h"

#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

static const struct {
    const char *prefix, *url;
} shorthands[] = { { "github:", "https://github.com/" },
                   { "gitlab:", "https://gitlab.com/" },
                   { "bitbucket:", "https://bitbucket.org/" },
                   { "gist:", "https://gist.github.com/" },
                   { "sourcehut:", "https://git.sr.ht/" } };

/* Where pip's "@ref" starts: an '@' in the path, not the one after a user's name. */
static size_t
address_length(const struct ecosystem *ecosystem, const char *source)
{
    size_t end = strcspn(source, "#");
    const char *host = strstr(source, "://"), *path = host ? strchr(host + 3, '/') : NULL;
    const char *at = ecosystem == &pypi_ecosystem && path && path < source + end
                         ? memrchr(path, '@', (size_t)(source + end - path))
                         : NULL;
    return at ? (size_t)(at - source) : end;
}

bool
git_parse(struct arena *a, const struct ecosystem *ecosystem, const char *source, struct git_source *git)
{
    size_t len = address_length(ecosystem, source);
    const char *url = text_slice(a, source, len), *rest = source + len;
    bool has_ref = *rest == (ecosystem == &pypi_ecosystem ? '@' : '#') && rest[1];
    url = text_or(text_after(url, "git+"), url);
    /* npm takes "ssh://user@host:path", which git does not, for "user@host:path". */
    const char *host = text_after(url, "ssh://"), *colon = host ? memchr(host, ':', strcspn(host, "/")) : NULL;
    if (ecosystem == &npm_ecosystem && colon && !strpbrk(text_slice(a, colon + 1, strcspn(colon + 1, "/")), "@]") &&
        strspn(colon + 1, TEXT_DIGITS) != strcspn(colon + 1, "/"))
        url = host;
    if (!strchr(url, ':'))
        url = text_format(a, "github:%s", url);
    for (size_t i = 0; i < COUNT(shorthands); i++)
        if (text_starts(url, shorthands[i].prefix))
            url = text_format(a, "%s%s", shorthands[i].url, url + strlen(shorthands[i].prefix));

    const char *place = url_like(url) ? strstr(url, "://") + 3 : url, *at = memrchr(place, '@', strcspn(place, "/"));
    char *repository =
        text_lower(a, url_like(url) ? (at ? at + 1 : place) : text_replace(a, at ? at + 1 : place, ":", "/"));
    repository[strlen(repository) - (text_ends(repository, ".git") ? 4 : text_ends(repository, "/"))] = '\0';
    *git = (struct git_source){ url, repository, has_ref ? text_slice(a, rest + 1, strcspn(rest + 1, "#")) : NULL };
    bool transport = url_like(url) ? text_among(url, "https:* http:* ssh:* git:* file:*") : at && !strstr(url, "::");
    return transport && *url != '-' && !text_starts(git->ref, "-");
}

bool
git_is_commit(const char *ref)
{
    return text_only(ref, TEXT_HEX) && (strlen(ref) == 40 || strlen(ref) == 64);
}

const char *
git_pinned(struct arena *a, const struct ecosystem *ecosystem, const char *source, const char *commit)
{
    int len = (int)address_length(ecosystem, source);
    return ecosystem == &pypi_ecosystem
               ? text_format(a, "%.*s@%s%s", len, source, commit, source + strcspn(source, "#"))
               : text_format(a, "%.*s#%s", len, source, commit);
}
