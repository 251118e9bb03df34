#include "lib/os/user.h"

#include "lib/os/file.h"
#include "lib/policy/policy.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

enum { ENTRY_SIZE = 16384, GROUP_SIZE = 1 << 18, MAX_GROUPS = 1024 };

static struct user
from_entry(struct arena *a, const struct passwd *entry)
{
    return (struct user){ entry->pw_uid, entry->pw_gid, text_copy(a, entry->pw_name), text_copy(a, entry->pw_dir),
                          text_copy(a, entry->pw_shell) };
}

struct user
user_by_id(struct arena *a, uid_t uid)
{
    char space[ENTRY_SIZE];
    struct passwd entry, *found = NULL;
    if (getpwuid_r(uid, &entry, space, sizeof(space), &found) == 0 && found)
        return from_entry(a, found);
    return (struct user){ uid, uid, text_format(a, "#%u", uid), "/", "/bin/sh" };
}

bool
user_by_name(struct arena *a, const char *name, struct user *user)
{
    char space[ENTRY_SIZE];
    struct passwd entry, *found = NULL;
    if (getpwnam_r(name, &entry, space, sizeof(space), &found) != 0 || !found)
        return false;
    *user = from_entry(a, found);
    return true;
}

strv
user_groups(struct arena *a, const struct user *user)
{
    SCRATCH(scratch);
    strv names = { 0 };
    gid_t ids[MAX_GROUPS];
    int count = MAX_GROUPS;
    char *space = arena_alloc(&scratch, GROUP_SIZE, 1);
    if (getgrouplist(user->name, user->gid, ids, &count) < 0)
        count = count > MAX_GROUPS ? MAX_GROUPS : 0;
    for (int i = 0; i < count; i++) {
        struct group entry, *found = NULL;
        if (getgrgid_r(ids[i], &entry, space, GROUP_SIZE, &found) == 0 && found)
            PUSH(a, names, text_copy(a, found->gr_name));
    }
    return names;
}

bool
user_is_listed(const struct user *user, strv list)
{
    SCRATCH(scratch);
    return list.n && policy_names(list, user->name, user_groups(&scratch, user));
}

bool
user_become(const struct user *user)
{
    if (getuid() == user->uid && geteuid() == user->uid)
        return true;
    return initgroups(user->name, user->gid) == 0 && setresgid(user->gid, user->gid, user->gid) == 0 &&
           setresuid(user->uid, user->uid, user->uid) == 0 && (user->uid == 0 || setuid(0) < 0);
}

static long long
status_field(const char *status, const char *name)
{
    const char *field = status ? strstr(status, name) : NULL;
    return field ? strtoll(field + strlen(name), NULL, 10) : 0;
}

/* SUDO_UID is only a variable, so it counts only if a process of that user really is an ancestor. */
struct user
user_behind_sudo(struct arena *a)
{
    long long claimed, uid = geteuid(), pid = getppid();
    if (uid != 0 || !text_number(getenv("SUDO_UID"), &claimed))
        return user_by_id(a, (uid_t)uid);
    for (int depth = 0; depth < 64 && pid > 0 && uid == 0; depth++) {
        const char *status = file_text(a, text_format(a, "/proc/%lld/status", pid));
        uid = status_field(status, "\nUid:");
        pid = status_field(status, "\nPPid:");
    }
    return user_by_id(a, uid == claimed ? (uid_t)uid : 0);
}
