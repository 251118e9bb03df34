#include "runner/job/caller.h"

#include "lib/base/json_read.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SECONDS = 120 };

static const struct user *
acting_for(const struct job *job)
{
    return geteuid() == job->request->caller.uid ? NULL : &job->request->caller;
}

/* In the child. Its exit status is errno. Standard input is used as it is: a pipe of root's making cannot be reopened.
 */
static int
send_file(void *path)
{
    SCRATCH(scratch);
    alarm(READ_SECONDS);
    int fd = text_among(path, "/dev/stdin /dev/fd/0 -") ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    return fd >= 0 && file_digest(&scratch, fd, STDOUT_FILENO) ? 0 : errno;
}

struct stream {
    int fd;
    pid_t pid;
};

static bool
stream_open(struct job *job, const char *path, struct stream *stream, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return FAIL_ERRNO(error, "read %s", path);
    stream->fd = ends[0];
    stream->pid = spawn_start(
        &(struct spawn){
            .function = send_file, .argument = (void *)path, .user = &job->request->caller, .out = ends[1] },
        error);
    close(ends[1]);
    if (stream->pid < 0)
        close(ends[0]);
    return stream->pid > 0;
}

static bool
stream_close(struct stream *stream, const char *path, bool ok, struct error *error)
{
    int own = errno;
    close(stream->fd);
    if (!ok)
        kill(stream->pid, SIGKILL);
    int status = spawn_wait(stream->pid);
    errno = !ok ? own : status > 128 ? ETIMEDOUT : status;
    return (ok && status == 0) || FAIL_ERRNO(error, "read %s", path);
}

static int
memory_file(const struct buf *bytes)
{
    int fd = memfd_create("pkgwicket", MFD_CLOEXEC);
    if (fd >= 0 && (!fd_write(fd, bytes->data, bytes->len) || lseek(fd, 0, SEEK_SET) < 0))
        fd_close(&fd);
    return fd;
}

/* A pipe can be read only once, so the manager is given what it held, under the same name. */
static bool
read_own(const char *path, size_t limit, struct buf *bytes, struct error *error)
{
    long long number = text_among(path, "/dev/stdin -") ? 0 : -1;
    struct stat st;
    if (number < 0 && !text_number(text_or(text_after(path, "/dev/fd/"), text_after(path, "/proc/self/fd/")), &number))
        return stat(path, &st) < 0 || !S_ISFIFO(st.st_mode)
                   ? file_read(path, limit, bytes, error)
                   : FAIL(error, "%s is a named pipe, which cannot be read twice", path);
    AUTO_CLOSE int copy = number < 1024 && fd_read_all((int)number, limit, bytes) ? memory_file(bytes) : -1;
    return (copy >= 0 && dup2(copy, (int)number) >= 0) || FAIL_ERRNO(error, "read %s", path);
}

bool
caller_read(struct job *job, const char *path, size_t limit, struct buf *bytes, struct error *error)
{
    struct stream stream;
    if (!acting_for(job))
        return read_own(path, limit, bytes, error);
    return stream_open(job, path, &stream, error) &&
           stream_close(&stream, path, fd_read_all(stream.fd, limit, bytes), error);
}

const char *
caller_digest(struct job *job, const char *path, const char *copy, struct error *error)
{
    struct stream stream;
    AUTO_CLOSE int to = copy ? open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644) : -1;
    if (copy && to < 0)
        error_from_errno(error, "copy %s", path);
    else if (stream_open(job, path, &stream, error)) {
        const char *digest = file_digest(job->arena, stream.fd, to);
        return stream_close(&stream, path, digest != NULL, error) ? digest : NULL;
    }
    return NULL;
}

int
caller_capture(struct job *job, strv argv, int input, struct buf *output, struct error *error)
{
    return spawn_capture((struct spawn){ .argv = argv, .env = job->request->env, .user = acting_for(job), .in = input },
                         60, output, error);
}

const struct json *
caller_toml(struct job *job, const char *path, struct error *error)
{
    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch }, clean = { .arena = &scratch }, output = { .arena = &scratch };
    if (!caller_read(job, path, FILE_MAX, &bytes, error)) {
        if (errno == ENOENT || errno == ENOTDIR)
            *error->text = '\0';
        return NULL;
    }
    buf_puts(&clean, text_or(text_decode(&scratch, buf_text(&bytes), bytes.len), "not text"));
    AUTO_CLOSE int input = memory_file(&clean);
    int status = input < 0 ? FAIL_ERRNO(error, "read %s", path) - 1
                           : caller_capture(job, STRV(&scratch, layout()->toml_helper), input, &output, error);
    const struct json *document = status == 0 ? json_parse(job->arena, buf_text(&output)) : NULL;
    if (!document && status >= 0)
        error_set(error, "%s is not TOML: %.200s", path, buf_text(&output));
    return document;
}
