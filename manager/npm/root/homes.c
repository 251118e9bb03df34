/*
 * Some install scripts download a browser or a binary into ~/.cache, where their program later looks for it. A script's
 * HOME ends with the stage, so what is in its .cache goes to the caller's, and is written with the caller's rights.
 */
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "manager/npm/root/staged.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { LARGEST_RELOCATED = 256 << 10, HOME_FD = 3, DELIVERY_SECONDS = 600 };

static const char *
relocated(struct npm_staged *s, const char *text, homev homes)
{
    struct arena *a = s->job->arena;
    text = text_replace(a, text, s->tree.root, s->prefix);
    for (size_t i = homes.n; i-- > 0;) /* home-10 before home-1 */
        text = text_replace(a, text, homes.v[i].root, s->job->request->caller.home);
    return text;
}

bool
npm_relocate(struct npm_staged *s, const struct staged_tree *tree, struct staged *entry, homev homes)
{
    struct error error;
    if (entry->target)
        entry->target = relocated(s, entry->target, homes);
    if (!S_ISREG(entry->st.st_mode) || entry->st.st_size > LARGEST_RELOCATED)
        return true;
    if (!staged_read(tree, entry, &error))
        return job_fault(s->job, &error);
    const char *text = entry->content.data;
    if (strlen(text) == entry->content.len && strstr(text, s->job->directory))
        staged_set_content(s->job->arena, entry, relocated(s, text, homes));
    return true;
}

/* npm and node-gyp keep caches of their own, which no program needs later. */
static bool
is_delivered(const struct staged_tree *home, const struct staged *entry)
{
    if (staged_fault(home, entry) || text_among(entry->path, ".cache/node-gyp .cache/node-gyp/*"))
        return false;
    return text_among(entry->path, ".cache .cache/*");
}

static bool
deliver_file(const struct staged *entry, const char *path)
{
    AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644 | (entry->st.st_mode & 0111));
    if (to < 0)
        return errno == EEXIST;
    bool ok;
    if (entry->content.data) {
        ok = fd_write(to, entry->content.data, entry->content.len);
    } else {
        AUTO_CLOSE int from = openat(HOME_FD, entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        ssize_t n = from < 0 ? -1 : 1;
        while (n > 0)
            n = sendfile(to, from, NULL, 1 << 30);
        ok = n == 0;
    }
    int reason = errno;
    if (!ok)
        unlink(path);
    errno = reason;
    return ok;
}

struct delivery {
    const struct staged_tree *home;
    const char *to;
    VEC(struct staged *) entries;
};

/* In a child, as the caller. Nothing that is there already is replaced. */
static int
deliver(void *argument)
{
    const struct delivery *d = argument;
    EACH (each, d->entries) {
        SCRATCH(scratch);
        const struct staged *entry = *each;
        const char *path = text_path(&scratch, d->to, entry->path);
        bool ok;
        if (S_ISDIR(entry->st.st_mode))
            ok = mkdir(path, 0755) == 0 || errno == EEXIST;
        else if (entry->target)
            ok = symlink(entry->target, path) == 0 || errno == EEXIST;
        else
            ok = deliver_file(entry, path);
        if (!ok) {
            (void)!fd_puts(STDERR_FILENO, text_format(&scratch, "cannot write %s: %s", path, strerror(errno)));
            return 1;
        }
    }
    return 0;
}

static bool
hand_over(struct job *job, struct delivery *d, struct error *error)
{
    const struct user *caller = &job->request->caller;
    EACH (entry, d->entries)
        if (!staged_chown(d->home, *entry, caller->uid, caller->gid, error))
            return false;
    AUTO_CLOSE int directory = open(d->home->root, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0 || fchmod(directory, 0755) < 0)
        return FAIL_ERRNO(error, "open %s", d->home->root);

    struct buf complaint = { .arena = job->arena };
    const struct spawn child = { .function = deliver,
                                 .argument = d,
                                 .user = caller,
                                 .clean = true,
                                 .in = SPAWN_NULL,
                                 .err = SPAWN_CAPTURED,
                                 .passed = { directory } };
    int status = spawn_capture(child, DELIVERY_SECONDS, &complaint, error);
    if (status > 0)
        error_set(error, "%s", buf_text(&complaint));
    return status == 0;
}

void
npm_homes_deliver(struct job *job, homev homes)
{
    struct arena *a = job->arena;
    strv given = { 0 }, lost = { 0 };
    EACH (home, homes) {
        struct delivery d = { .home = home, .to = job->request->caller.home };
        strv names = { 0 };
        EACH (entry, home->entries) {
            const char *path = (*entry)->path;
            if (is_delivered(home, *entry))
                PUSH(a, d.entries, *entry);
            if (is_delivered(home, *entry) && text_eq(text_dirname(a, path), ".cache"))
                PUSH(a, names, text_path(a, d.to, path));
            if (!strchr(path, '/') && !text_among(path, ".cache .npm .node-gyp"))
                strv_add_once(a, &lost, text_path(a, "~", path));
        }
        struct error error;
        if (names.n && hand_over(job, &d, &error))
            strv_extend(a, &given, names);
        else if (names.n)
            PUSH(a, job->notes, text_format(a, "NOTE: an install script's download is missing: %s.", error.text));
    }
    if (given.n)
        PUSH(a, job->notes,
             text_format(a, "note: install scripts downloaded %.500s, for you alone.", strv_join(a, given, ", ")));
    if (lost.n)
        PUSH(a, job->notes,
             text_format(a,
                         "NOTE: install scripts wrote %.500s in a HOME of their own, of which only .cache is kept. If "
                         "the program needs that, install it without sudo.",
                         strv_join(a, lost, ", ")));
}
