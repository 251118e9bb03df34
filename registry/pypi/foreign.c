#include "registry/pypi/foreign.h"

#include "registry/pypi/names.h"

/* It keeps the name where it can, as pip reads a wheel's tags from that. */
const char *
pypi_copy_name(struct arena *a, const char *name)
{
    if (!ecosystem_file_name_plain(name))
        return text_ends(name, ".zip") ? "file.zip" : "file.tar.gz";
    if (pip_is_archive(a, name))
        return name;
    return text_format(a, "%s.tar.gz", name);
}

const char *
pypi_url_at_digest(struct arena *a, const char *url, const char *sha256)
{
    if (strstr(url, "sha256="))
        return url;
    if (strchr(url, '#'))
        return text_format(a, "%s&sha256=%s", url, sha256);
    return text_format(a, "%s#sha256=%s", url, sha256);
}

/* The URL ends where "@ref" starts: at an '@' in the path, not the one after a user's name. */
static size_t
git_url_length(const char *source)
{
    size_t fragment = strcspn(source, "#");
    const char *scheme_end = strstr(source, "://");
    if (!scheme_end)
        return fragment;

    const char *path = strchr(scheme_end + strlen("://"), '/');
    if (!path || path >= source + fragment)
        return fragment;

    const char *at = memrchr(path, '@', (size_t)(source + fragment - path));
    if (!at)
        return fragment;
    return (size_t)(at - source);
}

void
pypi_split_git(struct arena *a, const char *source, struct git_source *git)
{
    git_split_at(a, source, git_url_length(source), '@', git);
}

const char *
pypi_replace_git_ref(struct arena *a, const char *source, const char *commit)
{
    const char *fragment = source + strcspn(source, "#");
    return text_format(a, "%.*s@%s%s", (int)git_url_length(source), source, commit, fragment);
}

const char *
pypi_repository_at(struct arena *a, const char *source, const char *commit)
{
    struct git_source git;
    if (!git_parse(a, &pypi_ecosystem, source, &git))
        return NULL;
    return text_format(a, "git+%s@%s", git.url, commit);
}
