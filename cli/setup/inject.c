/* `pkgwicket inject`. It enters the target twice: to ask what it is, and to stream the bundle in. */
#include "cli/command.h"
#include "cli/setup/inject_place.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/policy/verdict.h"
#include "lib/state/layout.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED_BUNDLES "/usr/share/pkgwicket"

/* packaging/bundle refuses to pack anything that needs a later one. */
enum { OLDEST_GLIBC_MINOR = 34 };

/*
 * An image's PATH often starts with a folder of the agent's, so neither script looks there for its tools. The loaders
 * are those that the glibc bundles name; before 2.33 they do not know --version.
 */
static const char probe_script[] = "PATH=" SYSTEM_PATH "\n"
                                   "echo \"machine=$(uname -m)\"\n"
                                   "echo \"amd64=$(/lib64/ld-linux-x86-64.so.2 --version 2>/dev/null)\"\n"
                                   "echo \"arm64=$(/lib/ld-linux-aarch64.so.1 --version 2>/dev/null)\"\n"
                                   "[ -e /proc/self/exe ] && echo /proc=mounted\n"
                                   "for tool in gzip tar mktemp id ls; do echo \"$tool=$(command -v $tool)\"; done\n";

/*
 * $1 is tar's option, and the rest are setup's. The bundle is unpacked beside its place, in a folder that is new. A
 * program cannot vouch for the path that it was run by, so the script applies lib/os/trusted.c's rule to that path
 * first.
 */
static const char unpack_script[] =
    "set -ef; umask 022; path=$PATH; PATH=" SYSTEM_PATH "; uid=$(id -u)\n"
    "closed() {\n"
    "  case $1:$4 in d????????[tT]*) ;; ????????w*|?????w????+*|?????w*:[!0]*) return 1; esac\n"
    "  [ \"$3\" = 0 ] || [ \"$3\" = \"$uid\" ]\n"
    "}\n"
    "if [ \"$uid\" = 0 ]; then folder=" BUNDLE_FOLDER "\n"
    "elif [ -O \"$HOME\" ] && [ -w \"$HOME\" ]; then folder=$HOME/.pkgwicket\n"
    "else folder=/tmp/pkgwicket-$uid; fi\n"
    "mkdir -p \"${folder%/*}/\"; parent=$(cd \"${folder%/*}/\" && pwd -P); at=$parent/.\n"
    "while [ \"$at\" ]; do\n"
    "  at=${at%/*}\n"
    "  closed $(ls -ldn \"${at:-/}\") && continue\n"
    "  echo \"pkgwicket: ${at:-/} can be written by others, so no bundle is put under it.\" >&2; exit 78\n"
    "done\n"
    "stage=$(mktemp -d \"$parent/.pkgwicket.XXXXXX\")\n"
    "trap 'rm -rf \"$stage\"' EXIT; trap 'exit 1' HUP INT PIPE TERM\n"
    "tar \"$1\" - -C \"$stage\"; shift\n"
    "\"$stage/pkgwicket/bin/pkgwicket\" inject --move-to \"$folder\"\n"
    "PATH=$path \"$folder/bin/pkgwicket\" setup \"$@\" </dev/null\n";

static const struct {
    const char *machines, *name;
} architectures[] = { { "x86_64 amd64", "amd64" }, { "aarch64 arm64", "arm64" } };

static struct spawn
in_target(struct invocation *call, const char *script)
{
    struct arena *a = call->arena;
    strv argv = strv_from(a, call->words.operands, 0);
    argv.v[0] = text_or(program_find(a, argv.v[0], text_or(env_get(call->env, "PATH"), SYSTEM_PATH)), argv.v[0]);
    strv_extend(a, &argv, STRV(a, "/bin/sh", "-c", script, "sh"));
    return (struct spawn){ .argv = argv, .env = call->env, .in = SPAWN_NULL };
}

static bool
probe(struct invocation *call, strv *facts, struct error *error)
{
    struct arena *a = call->arena;
    struct buf output = { .arena = a };
    int status = spawn_capture(in_target(call, probe_script), 60, &output, error);
    *facts = text_split(a, buf_text(&output), "\r\n");
    if (status < 0)
        return false;
    if (status > 0 || !env_get(*facts, "machine"))
        return FAIL(error, "%s did not run /bin/sh in the target (exit status %d)", call->words.operands.v[0], status);
    strv needed = STRV(a, "tar", "mktemp", "id", "ls", "/proc");
    EACH (tool, needed)
        if (!*text_or(env_get(*facts, *tool), ""))
            return FAIL(error, "the target has no %s", *tool);
    return true;
}

/* Such as "amd64-glibc". The bundle for musl needs no C library, so it also serves an old glibc. */
static const char *
target_name(struct arena *a, strv facts, struct error *error)
{
    const char *machine = env_get(facts, "machine"), *mark = " release version 2.";
    for (size_t i = 0; i < COUNT(architectures); i++) {
        if (!text_among(machine, architectures[i].machines))
            continue;
        const char *loader = text_or(env_get(facts, architectures[i].name), ""),
                   *version = text_or(text_after(strstr(loader, mark), mark), "");
        long long minor;
        bool glibc =
            text_number(text_slice(a, version, strspn(version, TEXT_DIGITS)), &minor) && minor >= OLDEST_GLIBC_MINOR;
        return text_format(a, "%s-%s", architectures[i].name, glibc ? "glibc" : "musl");
    }
    error_set(error, "the target is %s, and there are bundles for amd64 and arm64", text_printable(a, machine));
    return NULL;
}

/* Root runs what is in it, so a file that someone else has left in a shared folder, or can change, is passed over. */
static int
open_unasked(const char *path)
{
    struct stat st;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || (st.st_uid != 0 && st.st_uid != geteuid()) ||
                    (st.st_mode & (S_IWGRP | S_IWOTH))))
        fd_close(&fd);
    return fd;
}

/* GIVEN is a bundle, a folder of them, or NULL. */
static int
open_bundle(struct arena *a, const char *given, strv facts, struct error *error)
{
    if (given && !file_is_folder(given)) {
        int fd = open(given, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            error_from_errno(error, "read %s", given);
        return fd;
    }
    const char *target = target_name(a, facts, error);
    if (!target)
        return -1;
    const char *name = text_format(a, "pkgwicket-" PACKAGE_VERSION "-%s.tar.gz", target),
               *own = text_dirname(a, text_or(file_real(a, "/proc/self/exe"), layout()->cli));
    strv folders = given ? STRV(a, given)
                         : STRV(a, own, text_dirname(a, own), text_dirname(a, text_dirname(a, own)), SHARED_BUNDLES);
    EACH (folder, folders) {
        const char *path = text_path(a, *folder, name);
        int fd = given ? open(path, O_RDONLY | O_CLOEXEC) : open_unasked(path);
        if (fd >= 0)
            return fd;
    }
    error_set(error,
              "the target needs %s, which is not in %s%s. `./dev bundle %s` builds it, and --bundle says where it is",
              name, strv_join(a, folders, ", "), given ? "" : " as a file that only root or you can write", target);
    return -1;
}

/* All of FILE uncompressed, or -1: gzip notices damage only at the end, and by then tar would have succeeded. */
static int
uncompressed(struct arena *a, int file, struct error *error)
{
    int plain = memfd_create("bundle", MFD_CLOEXEC);
    if (plain < 0) {
        error_from_errno(error, "make room for the bundle");
        return -1;
    }
    const char *program = text_or(program_find(a, "gzip", SYSTEM_PATH), "/bin/gzip");
    pid_t gzip = spawn_start(&(struct spawn){ .argv = STRV(a, program, "-dc"), .in = file, .out = plain }, error);
    if (gzip > 0 && spawn_wait(gzip) == 0 && lseek(plain, 0, SEEK_SET) == 0)
        return plain;
    if (gzip > 0)
        error_set(error, "the bundle is damaged");
    close(plain);
    return -1;
}

static int
stream(struct invocation *call, int bundle, bool compressed, struct error *error)
{
    struct arena *a = call->arena;
    struct spawn target = in_target(call, unpack_script);
    PUSH(a, target.argv, compressed ? "-xzof" : "-xof");
    EACH (given, call->words.options)
        if (text_eq(given->option.name, "user"))
            PUSH(a, target.argv, text_format(a, "--user=%s", given->value));
    AUTO_CLOSE int plain = compressed ? -1 : uncompressed(a, bundle, error);
    target.in = compressed ? bundle : plain;
    pid_t pid = target.in < 0 ? -1 : spawn_start(&target, error);
    return pid < 0 ? -1 : spawn_wait(pid);
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct error error;
    strv facts;
    const char *place = words_value(&call->words, "move-to");
    if (!place == !call->words.operands.n)
        return command_usage_error(call, "inject takes the words that run a command in the target, after `--`.");
    if (place)
        return inject_place(a, place, &error) ? 0 : command_fail(&error, EXIT_POLICY);
    if (!probe(call, &facts, &error))
        return command_fail(&error, EXIT_UNAVAILABLE);
    AUTO_CLOSE int bundle = open_bundle(a, words_value(&call->words, "bundle"), facts, &error);
    int status = bundle < 0 ? -1 : stream(call, bundle, *text_or(env_get(facts, "gzip"), ""), &error);
    if (status > 0)
        say("the gate was not injected (exit status %d).", status);
    return status < 0 ? command_fail(&error, EXIT_UNAVAILABLE) : status;
}

const struct command inject_command = {
    "inject",
    "-- EXEC-PREFIX...",
    "Put the gate into a running container.",
    "EXEC-PREFIX is the words that run a command in the target and pass standard input on, such as `docker exec -i -u "
    "0 NAME`. It finds the target's architecture and libc, streams the right bundle in, unpacks it with the target's "
    "tar, and runs `pkgwicket setup` there. Doing it twice is harmless.\n\n"
    "As root the bundle goes to " BUNDLE_FOLDER ". As anyone else it goes to ~/.pkgwicket, and is a guardrail for "
    "that user alone.",
    { { "user", "NAME", "Let NAME install through sudo. May be repeated." },
      { "bundle", "PATH",
        "The bundle, or a folder of them. Without this, they are looked for in this program's folder, in the two "
        "above it, and in " SHARED_BUNDLES "." },
      { "move-to", "FOLDER", "What the target runs: move the unpacked bundle that holds this program to FOLDER." } },
    .most = ANY_NUMBER,
    .takes_command = true,
    .run = run
};
