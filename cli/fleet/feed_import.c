#include "cli/fleet/feed_import.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 32, NOBODY = 65534 };

struct sender {
    int fd; /* the reader's standard input */
    struct buf waiting;
    struct error *error;
    bool reader_gone;
};

static bool
send_frame(struct sender *s, enum feed_frame_kind kind, const char *payload, size_t len)
{
    struct feed_frame frame = { kind, len < FEED_MAX_FRAME ? (uint32_t)len : FEED_MAX_FRAME };
    buf_add(&s->waiting, &frame, sizeof(frame));
    buf_add(&s->waiting, payload, frame.len);
    if (s->waiting.len >= FEED_MAX_FRAME || kind == FEED_END) {
        s->reader_gone = !fd_write(s->fd, s->waiting.data, s->waiting.len);
        buf_clear(&s->waiting);
    }
    return !s->reader_gone;
}

static bool
send_text(struct sender *s, enum feed_frame_kind kind, const char *text)
{
    return send_frame(s, kind, text, strlen(text));
}

static bool
send_file(struct sender *s, const char *path, int flags)
{
    char chunk[FEED_MAX_FRAME];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC | flags);
    for (ssize_t n; (n = fd < 0 ? -1 : read(fd, chunk, sizeof(chunk)));) {
        if (n < 0 && errno != EINTR)
            return FAIL_ERRNO(s->error, "read %s", path);
        if (n > 0 && !send_frame(s, FEED_BYTES, chunk, (size_t)n))
            return false;
    }
    return send_text(s, FEED_FILE, path);
}

/* Links are not followed: someone else may have written the folder. */
static bool
send_folder(struct sender *s, const char *folder, int depth)
{
    SCRATCH(scratch);
    strv names;
    if (depth > MAX_DEPTH)
        return FAIL(s->error, "%s lies more than %d folders deep", folder, MAX_DEPTH);
    if (!file_list(&scratch, folder, &names, s->error))
        return false;
    EACH (name, names) {
        const char *path = text_path(&scratch, folder, *name);
        struct stat st;
        if (**name == '.')
            continue;
        if (lstat(path, &st) < 0)
            return FAIL_ERRNO(s->error, "read %s", path);
        if (S_ISDIR(st.st_mode) && !send_folder(s, path, depth + 1))
            return false;
        if (S_ISREG(st.st_mode) && (text_ends(path, ".json") || text_ends(path, ".zip")) &&
            !send_file(s, path, O_NOFOLLOW | O_NONBLOCK))
            return false;
    }
    return true;
}

static bool
send_sources(struct sender *s, strv sources)
{
    EACH (source, sources) {
        bool sent = url_like(*source)         ? send_text(s, FEED_URL, *source)
                    : file_is_folder(*source) ? send_folder(s, *source, 0)
                                              : send_file(s, *source, 0);
        if (!sent || !send_text(s, FEED_SOURCE, *source))
            return false;
    }
    return (sources.n || send_text(s, FEED_DEFAULT, "")) && send_text(s, FEED_END, "");
}

/* An image may take its feed before it is set up, when the service has no user yet. */
static bool
reader_user(struct arena *a, struct user *user, struct error *error)
{
    if (daemon_user(a, user, error))
        return daemon_make_folders(error);
    *user = user_by_id(a, NOBODY);
    return true;
}

static pid_t
start_reader(struct arena *a, const char *kind, strv env, int in, int out, struct error *error)
{
    struct user user;
    struct spawn reader = { .argv = STRV(a, layout()->service, FEED_OPTION, kind),
                            .cwd = "/",
                            .user = &user,
                            .in = in,
                            .out = out,
                            .err = SPAWN_NULL,
                            .clean = true };
    EACH (entry, env)
        if (text_among(env_name(a, *entry), "https_proxy HTTPS_PROXY no_proxy NO_PROXY"))
            PUSH(a, reader.env, *entry);
    return reader_user(a, &user, error) ? spawn_start(&reader, error) : -1;
}

/* The reader writes nothing until it has stopped reading, so neither side can wait for the other. */
static bool
converse(pid_t pid, struct sender *sender, strv sources, int from, struct buf *answer)
{
    struct error *error = sender->error;
    void (*previous)(int) = signal(SIGPIPE, SIG_IGN);
    bool ok = send_sources(sender, sources) || sender->reader_gone;
    (void)signal(SIGPIPE, previous);
    fd_close(&sender->fd);
    ok = ok && (fd_read_all(from, FILE_MAX, answer) || FAIL_ERRNO(error, "take what was read"));
    if (!ok)
        kill(pid, SIGKILL);
    int status = spawn_wait(pid);
    if (ok && status == 1 && answer->len)
        return FAIL(error, "%s", buf_text(answer));
    return ok && ((status == 0 && !sender->reader_gone) || FAIL(error, "its reader ended with status %d", status));
}

bool
feed_import(struct arena *a, const char *kind, strv sources, strv env, struct imported *result, struct error *error)
{
    int in[2] = { -1, -1 }, out[2] = { -1, -1 };
    struct buf answer = { .arena = a };
    bool piped = (pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0) || FAIL_ERRNO(error, "make a pipe");
    pid_t pid = piped ? start_reader(a, kind, env, in[0], out[1], error) : -1;
    struct sender sender = { .fd = in[1], .waiting.arena = a, .error = error };
    AUTO_CLOSE int from = out[0];
    fd_close(&in[0]);
    fd_close(&out[1]);
    bool ok = pid > 0 && converse(pid, &sender, sources, from, &answer);
    fd_close(&sender.fd);
    const char *text = buf_text(&answer), *end = strchr(text, '\n');
    if (!ok || !end)
        return ok && FAIL(error, "its reader gave no answer");
    size_t line = (size_t)(end - text);
    *result = (struct imported){ text_slice(a, text, line), end + 1, answer.len - line - 1 };
    return true;
}

bool
feed_store(const char *path, const struct imported *imported, struct error *error)
{
    SCRATCH(scratch);
    return (file_is_folder(layout()->state) || file_make_folder(layout()->state, 0755, NULL, error)) &&
           trusted_path(&scratch, layout()->state, error) &&
           file_replace(path, imported->bytes, imported->len, 0644, NULL, error);
}
