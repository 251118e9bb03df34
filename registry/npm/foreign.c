#include "registry/npm/foreign.h"

#include "lib/base/url.h"
#include "registry/npm/names.h"

const char *
npm_copy_name(struct arena *a, const char *name)
{
    return ecosystem_copy_name(a, name, ".tgz");
}

/* Does a colon start the path, as in "user@host:path"? It may also start a password or a port, or be IPv6's. */
static bool
colon_starts_path(struct arena *a, const char *location)
{
    const char *colon = strchr(text_slice(a, location, strcspn(location, "/")), ':');
    if (!colon)
        return false;
    const char *rest = colon + 1;
    if (strpbrk(rest, "@]"))
        return false;
    return strspn(rest, TEXT_DIGITS) != strlen(rest);
}

void
npm_split_git(struct arena *a, const char *source, struct git_source *git)
{
    git_split_at(a, source, strcspn(source, "#"), '#', git);

    /* npm takes "ssh://user@host:path", which git does not, for "user@host:path". */
    const char *location = text_after(git->url, "ssh://");
    if (location && colon_starts_path(a, location))
        git->url = location;
}

const char *
npm_replace_git_ref(struct arena *a, const char *source, const char *commit)
{
    return text_format(a, "%.*s#%s", (int)strcspn(source, "#"), source, commit);
}

const char *
npm_repository_at(struct arena *a, const char *source, const char *commit)
{
    struct git_source git;
    if (!git_parse(a, &npm_ecosystem, source, &git))
        return NULL;
    if (url_like(git.url))
        return text_format(a, "git+%s#%s", git.url, commit);
    return text_format(a, "git+ssh://%s#%s", git.url, commit);
}
