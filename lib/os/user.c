#include "lib/os/user.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

/* A group's entry lists all of its members. */
enum { PASSWD_ENTRY_SIZE = 16384, GROUP_ENTRY_SIZE = 1 << 18, MAX_GROUPS = 1024 };

static struct user
from_entry(struct arena *a, const struct passwd *entry)
{
    return (struct user){ .uid = entry->pw_uid,
                          .gid = entry->pw_gid,
                          .name = text_copy(a, entry->pw_name),
                          .home = text_copy(a, entry->pw_dir),
                          .shell = text_copy(a, entry->pw_shell) };
}

struct user
user_by_id(struct arena *a, uid_t uid)
{
    char space[PASSWD_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;
    if (getpwuid_r(uid, &entry, space, sizeof(space), &found) == 0 && found)
        return from_entry(a, found);

    return (struct user){ .uid = uid, .gid = uid, .name = text_format(a, "#%u", uid), .home = "/", .shell = "/bin/sh" };
}

bool
user_by_name(struct arena *a, const char *name, struct user *user)
{
    char space[PASSWD_ENTRY_SIZE];
    struct passwd entry;
    struct passwd *found = NULL;
    if (getpwnam_r(name, &entry, space, sizeof(space), &found) != 0 || !found)
        return false;

    *user = from_entry(a, found);
    return true;
}

/* Returns how many it has stored. */
static int
group_ids(const struct user *user, gid_t ids[static MAX_GROUPS])
{
    int count = MAX_GROUPS;
    if (getgrouplist(user->name, user->gid, ids, &count) >= 0)
        return count;

    /* If there are too many, the first ones have been stored. After another failure, none can be relied on. */
    if (count > MAX_GROUPS)
        return MAX_GROUPS;
    return 0;
}

strv
user_groups(struct arena *a, const struct user *user)
{
    SCRATCH(scratch);
    char *space = arena_alloc(&scratch, GROUP_ENTRY_SIZE, 1);
    gid_t ids[MAX_GROUPS];
    int count = group_ids(user, ids);

    strv names = { 0 };
    for (int i = 0; i < count; i++) {
        struct group entry;
        struct group *found = NULL;
        if (getgrgid_r(ids[i], &entry, space, GROUP_ENTRY_SIZE, &found) == 0 && found)
            PUSH(a, names, text_copy(a, found->gr_name));
    }
    return names;
}

bool
user_become(const struct user *user)
{
    if (getuid() == user->uid && geteuid() == user->uid)
        return true;

    if (initgroups(user->name, user->gid) != 0)
        return false;
    if (setresgid(user->gid, user->gid, user->gid) != 0)
        return false;
    if (setresuid(user->uid, user->uid, user->uid) != 0)
        return false;
    if (user->uid == 0)
        return true;

    /* There must be no way back. */
    return setuid(0) < 0;
}
