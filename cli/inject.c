/* `pkgwicket inject`. It enters the target twice: to ask what it is, and to stream the bundle in. */
#include "cli/command.h"
#include "cli/inject_place.h"
#include "core/verdict.h"
#include "os/file.h"
#include "os/layout.h"
#include "os/program.h"
#include "os/spawn.h"
#include "os/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED_BUNDLES "/usr/share/pkgwicket"

/* packaging/bundle refuses to pack anything that needs a later one. */
enum { OLDEST_GLIBC_MINOR = 34 };

static const char probe_script[] = "PATH=$PATH:" SYSTEM_PATH "\n"
                                   "echo \"machine=$(uname -m)\"\n"
                                   "echo \"libc=$(getconf GNU_LIBC_VERSION 2>/dev/null)\"\n"
                                   "for file in /lib/ld-musl-*; do [ -e \"$file\" ] && echo \"musl=$file\"; done\n"
                                   "for tool in gzip tar mktemp; do echo \"$tool=$(command -v $tool)\"; done\n";

/* $1 is tar's option, and the rest are setup's. The bundle is unpacked beside its place, in a folder that is new. */
static const char unpack_script[] =
    "set -e; open=; umask 022; PATH=$PATH:" SYSTEM_PATH "\n"
    "if [ \"$(id -u)\" = 0 ]; then folder=" BUNDLE_FOLDER "\n"
    "elif [ -O \"$HOME\" ] && [ -w \"$HOME\" ]; then folder=$HOME/.pkgwicket\n"
    "else folder=/tmp/pkgwicket-$(id -u); fi\n"
    "parent=${folder%/*}/; mkdir -p \"$parent\"\n"
    "set -f; listed=$(ls -ldnL \"$parent\"); set -- $(echo $listed | cut -d' ' -f1,3,4) \"$@\"\n"
    "case $1:$3 in ?????????[tT]*) ;; ????????w*|?????w*:[!0]*) open=1; esac\n"
    "if [ \"$open\" ] || { [ $2 != 0 ] && [ ! -O \"$parent\" ]; }; then\n"
    "  echo \"pkgwicket: $parent can be written by others, so no bundle is put there.\" >&2; exit 78\n"
    "fi\n"
    "stage=$(mktemp -d \"$parent.pkgwicket.XXXXXX\"); trap 'rm -rf \"$stage\"' EXIT\n"
    "tar \"$4\" - -C \"$stage\"; shift 4\n"
    "\"$stage/pkgwicket/bin/pkgwicket\" inject --move-to \"$folder\"\n"
    "\"$folder/bin/pkgwicket\" setup \"$@\" </dev/null\n";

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
    strv needed = STRV(a, "tar", "mktemp");
    EACH (tool, needed)
        if (!*text_or(env_get(*facts, *tool), ""))
            return FAIL(error, "the target has no %s", *tool);
    return true;
}

/* Such as "amd64-glibc". Debian can have musl beside its glibc, so glibc is asked for first. */
static const char *
target_name(struct arena *a, strv facts, struct error *error)
{
    const char *machine = env_get(facts, "machine"), *glibc = text_after(env_get(facts, "libc"), "glibc 2."),
               *arch = NULL;
    long long minor = 0;
    for (size_t i = 0; i < COUNT(architectures); i++)
        arch = text_among(machine, architectures[i].machines) ? architectures[i].name : arch;
    if (!arch)
        error_set(error, "the target is %s, and there are bundles for amd64 and arm64", machine);
    else if (glibc && text_number(text_slice(a, glibc, strspn(glibc, TEXT_DIGITS)), &minor) &&
             minor < OLDEST_GLIBC_MINOR)
        error_set(error,
                  "the target has glibc 2.%lld, and its bundle needs 2.%d. With --bundle, give the one for musl, which "
                  "needs no libc",
                  minor, OLDEST_GLIBC_MINOR);
    else
        return text_format(a, "%s-%s", arch, !glibc && env_get(facts, "musl") ? "musl" : "glibc");
    return NULL;
}

/* Root runs what is in it, so a file that someone else has left in a shared folder is passed over. */
static const char *
find_bundle(struct arena *a, const char *given, const char *target, struct error *error)
{
    const char *name = text_format(a, "pkgwicket-" PACKAGE_VERSION "-%s.tar.gz", target),
               *own = text_dirname(a, text_or(file_real(a, "/proc/self/exe"), layout()->cli));
    strv folders = given ? STRV(a, given)
                         : STRV(a, own, text_dirname(a, own), text_dirname(a, text_dirname(a, own)), SHARED_BUNDLES);
    EACH (folder, folders) {
        struct stat st;
        const char *path = text_path(a, *folder, name);
        if (lstat(path, &st) == 0 && (given || st.st_uid == 0 || st.st_uid == geteuid()))
            return path;
    }
    error_set(error,
              "the target needs %s, which is not in %s. `./dev bundle %s` builds it, and --bundle says where it is",
              name, strv_join(a, folders, ", "), target);
    return NULL;
}

/* A pipe that gives FILE uncompressed, or -1. */
static int
uncompressed(struct arena *a, int file, pid_t *gzip, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        error_from_errno(error, "make a pipe");
        return -1;
    }
    const char *program = text_or(program_find(a, "gzip", SYSTEM_PATH), "/bin/gzip");
    *gzip = spawn_start(&(struct spawn){ .argv = STRV(a, program, "-dc"), .in = file, .out = ends[1] }, error);
    close(ends[1]);
    if (*gzip < 0)
        fd_close(&ends[0]);
    return ends[0];
}

static int
stream(struct invocation *call, const char *bundle, bool compressed, struct error *error)
{
    struct arena *a = call->arena;
    pid_t gzip = 0;
    AUTO_CLOSE int file = open(bundle, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_ERRNO(error, "read %s", bundle) - 1;
    struct spawn target = in_target(call, unpack_script);
    PUSH(a, target.argv, compressed ? "-xzof" : "-xof");
    EACH (given, call->words.options)
        if (text_eq(given->option.name, "user"))
            PUSH(a, target.argv, text_format(a, "--user=%s", given->value));
    int plain = compressed ? -1 : uncompressed(a, file, &gzip, error);
    target.in = compressed ? file : plain;
    pid_t pid = target.in < 0 ? -1 : spawn_start(&target, error);
    fd_close(&plain);
    int status = pid < 0 ? -1 : spawn_wait(pid);
    if (gzip > 0)
        spawn_wait(gzip); /* if it fails, so does tar */
    return status;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    struct error error;
    strv facts;
    const char *place = words_value(&call->words, "move-to"), *bundle = words_value(&call->words, "bundle");
    if (!place == !call->words.operands.n)
        return command_usage_error(call, "inject takes the words that run a command in the target, after `--`.");
    if (place)
        return inject_place(a, place, &error) ? 0 : command_fail(&error, EXIT_POLICY);
    if (!probe(call, &facts, &error))
        return command_fail(&error, EXIT_UNAVAILABLE);
    if (!bundle || file_is_folder(bundle)) {
        const char *target = target_name(a, facts, &error);
        bundle = target ? find_bundle(a, bundle, target, &error) : NULL;
    }
    int status = bundle ? stream(call, bundle, *text_or(env_get(facts, "gzip"), ""), &error) : -1;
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
