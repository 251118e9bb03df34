/* The Landlock half of lib/os/sandbox.h. */
#include "lib/os/sandbox.h"
#include "lib/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What came after ABI 2 is missing from Debian 12's headers. */
enum { ABI_TRUNCATE = 3, ABI_PORTS = 4, ABI_SCOPES = 6, RULE_PORT = 2 };
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_BIND_TCP (1ULL << 0)
#define ACCESS_CONNECT_TCP (1ULL << 1)
#define SCOPE_ABSTRACT_SOCKETS (1ULL << 0)
#define SCOPE_SIGNALS (1ULL << 1)

struct ruleset {
    uint64_t files, network, scopes;
};

struct port_rule {
    uint64_t access, port;
};

#define ACCESS_OF_ABI_2 ((LANDLOCK_ACCESS_FS_REFER << 1) - 1)
#define ACCESS_READ (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_TO_A_FILE                                                                                               \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)
#define ACCESS_TO_SHARED_MEMORY                                                                                        \
    (LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_READ_FILE |                     \
     LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)

/* The last is often a link into /run. Landlock itself keeps what /proc has on other processes from being read. */
static const char *const system_paths[] = { "/usr",       "/lib", "/lib32", "/lib64", "/bin", "/sbin",
                                            "/nix/store", "/opt", "/etc",   "/proc",  "/sys", "/etc/resolv.conf" };
static const char *const devices[] = { "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom" };

static bool
allow_path(int ruleset, const char *path, uint64_t access, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
        return true;
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0)
        return FAIL_ERRNO(error, "open %s for the sandbox", path);

    struct landlock_path_beneath_attr rule = { .allowed_access = access, .parent_fd = fd };
    if (!S_ISDIR(st.st_mode))
        rule.allowed_access &= ACCESS_TO_A_FILE;
    if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0)
        return FAIL_ERRNO(error, "add %s to the sandbox", path);
    return true;
}

static bool
allow_paths(int ruleset, const char *const *paths, size_t count, uint64_t access, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!allow_path(ruleset, paths[i], access, error))
            return false;
    return true;
}

static struct ruleset
what_is_handled(const struct sandbox *sandbox, int abi)
{
    struct ruleset handled = { .files = ACCESS_OF_ABI_2 };
    if (abi >= ABI_TRUNCATE)
        handled.files |= ACCESS_TRUNCATE;
    if (abi >= ABI_PORTS && sandbox->network == SANDBOX_GATE_ONLY)
        handled.network = ACCESS_BIND_TCP | ACCESS_CONNECT_TCP;
    if (abi >= ABI_SCOPES)
        handled.scopes = SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS;
    return handled;
}

bool
sandbox_restrict_files(const struct sandbox *sandbox, int abi, struct error *error)
{
    struct ruleset handled = what_is_handled(sandbox, abi);
    AUTO_CLOSE int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
    if (ruleset < 0)
        return FAIL_ERRNO(error, "make the sandbox");

    if (!allow_paths(ruleset, system_paths, COUNT(system_paths), ACCESS_READ, error) ||
        !allow_paths(ruleset, sandbox->readable.v, sandbox->readable.n, ACCESS_READ, error) ||
        !allow_paths(ruleset, devices, COUNT(devices), handled.files, error) ||
        !allow_paths(ruleset, sandbox->writable.v, sandbox->writable.n, handled.files, error))
        return false;

    uint64_t shared = ACCESS_TO_SHARED_MEMORY & handled.files;
    if (sandbox->shared_memory && !allow_path(ruleset, SANDBOX_SHARED_MEMORY, shared, error))
        return false;

    struct port_rule gate = { ACCESS_CONNECT_TCP, (uint64_t)sandbox->gate_port };
    if (handled.network && syscall(SYS_landlock_add_rule, ruleset, RULE_PORT, &gate, 0) < 0)
        return FAIL_ERRNO(error, "add the gate's port to the sandbox");
    if (syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
        return FAIL_ERRNO(error, "enter the sandbox");
    return true;
}
