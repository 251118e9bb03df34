#include "manager/npm/root/loan.h"

#include "lib/os/fd.h"

#include <fcntl.h>

/* The package's node_modules, and the directories of scopes in it. */
static bool
holds_packages(struct arena *a, const struct npm_package *package, const struct staged *entry)
{
    const char *modules = text_path(a, package->path, "node_modules");
    if (!S_ISDIR(entry->st.st_mode))
        return false;
    if (text_eq(entry->path, modules))
        return true;
    return text_eq(text_dirname(a, entry->path), modules) && text_starts(text_basename(entry->path), "@");
}

/* In a sticky directory the script can add names, but cannot move or remove the packages that are there. */
static bool
make_sticky(const struct staged_tree *tree, const struct staged *entry, struct error *error)
{
    AUTO_CLOSE int fd = staged_open(tree, entry, O_RDONLY | O_DIRECTORY, error);
    if (fd < 0)
        return false;
    if (fchmod(fd, S_ISVTX | 0777) < 0)
        return FAIL_ERRNO(error, "open %.300s to a script", entry->path);
    return true;
}

/* What a package bundles counts as its own. */
static bool
belongs_to(const struct npm_staged *s, const struct staged *entry, const struct npm_package *package)
{
    if (!text_starts(entry->path, package->path))
        return false;
    const struct npm_package *owner = npm_staged_owner(s, entry->path);
    while (owner && owner->bundled)
        owner = owner->parent;
    return owner == package;
}

static bool
lend_entry(struct npm_staged *s, const struct npm_package *package, struct staged *entry, const struct user *user,
           struct error *error)
{
    if (holds_packages(s->job->arena, package, entry))
        return make_sticky(&s->tree, entry, error);
    return staged_chown(&s->tree, entry, user->uid, user->gid, error);
}

static bool
lend(struct npm_staged *s, const struct npm_package *package, const struct user *user, struct error *error)
{
    EACH (entry, s->tree.entries) {
        if (!belongs_to(s, *entry, package))
            continue;
        if (!lend_entry(s, package, *entry, user, error))
            return false;
    }
    return true;
}

static bool
depends_on(const struct npm_package *package, const char *required_as)
{
    JSON_EACH (field, package->manifest)
        if (text_among(field->key, "dependencies optionalDependencies peerDependencies") &&
            json_get(field, required_as))
            return true;
    return false;
}

/* An optional dependency that holds PACKAGE's binary for this platform, and that nothing else uses. */
static bool
is_platform_package(const struct npm_staged *s, const struct npm_package *package, const struct npm_package *other)
{
    if (!other->genuine || !other->parent || other->top != package->top)
        return false;

    const char *pinned = json_get_text(json_get(package->manifest, "optionalDependencies"), other->required_as);
    if (!text_eq(pinned, package->facts.version) || !json_get(other->manifest, "os"))
        return false;

    EACH (each, s->packages)
        if (*each != package && depends_on(*each, other->required_as))
            return false;
    return true;
}

/* NULL for a file that cannot be read. */
static const char *
content_of(const struct staged_tree *tree, const struct staged *entry)
{
    if (S_ISDIR(entry->st.st_mode))
        return "a directory";
    if (entry->target)
        return text_format(tree->arena, "a link to %s", entry->target);
    return staged_digest(tree, entry);
}

/*
 * bun's script moves its binary out of such a package, and esbuild's makes a hard link to it. Only an owner can do
 * either. So they are lent too, and npm_loan_check() then refuses every change but a removal.
 */
static bool
lend_platform_packages(struct npm_staged *s, const struct npm_package *package, const struct user *user,
                       struct npm_loan *loan, struct error *error)
{
    struct arena *a = s->job->arena;
    EACH (other, s->packages) {
        if (!is_platform_package(s, package, *other))
            continue;

        PUSH(a, loan->paths, (*other)->path);
        EACH (entry, s->tree.entries)
            if (place_within((*entry)->path, (*other)->path))
                table_put(a, &loan->contents, (*entry)->path, (void *)content_of(&s->tree, *entry));
        if (!lend(s, *other, user, error))
            return false;
    }
    return true;
}

bool
npm_loan_make(struct npm_staged *s, const struct npm_package *package, const struct user *user, struct npm_loan *loan,
              struct error *error)
{
    if (!lend(s, package, user, error))
        return false;
    return lend_platform_packages(s, package, user, loan, error);
}

bool
npm_loan_check(struct npm_staged *s, const struct npm_package *package, const struct npm_loan *loan)
{
    EACH (lent, loan->paths) {
        EACH (each, s->tree.entries) {
            const struct staged *entry = *each;
            if (!place_within(entry->path, *lent))
                continue;
            const char *before = table_get(&loan->contents, entry->path);
            if (before && text_eq(before, content_of(&s->tree, entry)))
                continue;

            const char *place = text_path(s->job->arena, s->prefix, entry->path);
            return job_add(s->job, place_never(s->job, &package->facts, place,
                                               "its install script has written into another package"));
        }
    }
    return true;
}

bool
npm_loan_end(struct npm_staged *s, const struct user *user, struct error *error)
{
    EACH (entry, s->tree.entries) {
        if ((*entry)->st.st_uid == user->uid)
            continue;
        if (!staged_chown(&s->tree, *entry, user->uid, user->gid, error))
            return false;
    }
    return true;
}
