/*
 * Confines this process, and all that it starts, with Landlock, seccomp and no_new_privs. It needs no privilege and no
 * namespace. Where the kernel lacks one of them, the others are still applied.
 */
#ifndef PKGWICKET_LIB_OS_SANDBOX_H
#define PKGWICKET_LIB_OS_SANDBOX_H

#include "lib/base/text.h"

enum {
    SANDBOX_OLDEST_ABI = 2, /* the first in which a file can be moved to another directory, as every manager does */
    SANDBOX_ABI_TRUNCATE = 3,
    SANDBOX_ABI_PORTS = 4,
    SANDBOX_ABI_SCOPES = 6,
};

#define SANDBOX_SHARED_MEMORY "/dev/shm"

enum sandbox_network {
    SANDBOX_NO_NETWORK,
    SANDBOX_GATE_ONLY, /* TCP to one port on loopback. lib/os/warden.h makes the sockets */
    SANDBOX_INTERNET,  /* any host, but no Unix socket */
    SANDBOX_ALL_SOCKETS,
};

/* The zero value reaches nothing but the system's directories, which it can read. */
struct sandbox {
    strv readable, writable; /* files or directories; one that does not exist is passed over */
    enum sandbox_network network;
    int gate_port;
    bool shared_memory; /* it can make files in /dev/shm, where a process pool keeps its semaphores */
    bool no_children;   /* it can start threads, but no process */
    bool no_exec;

    /*
     * The program has the user id of whoever starts it, so ownership protects nothing from it. It then reads little of
     * /etc, keeps one capability at most, and stays in one process group. lib/os/warden.h decides on its changes to
     * modes and times, which Landlock does not cover.
     */
    bool shares_user;
    strv hidden;       /* directories, without links, that it cannot read even if they lie in the system's */
    bool tells_writes; /* the warden hears of each call that would change a file, before it does */
};

/* Landlock's version, or 0 without it. */
int sandbox_abi(void);
bool sandbox_has_seccomp(void);
/* Does the kernel have everything that the sandbox needs? */
bool sandbox_available(void);
/*
 * To be called while the process has one thread. *LISTENER is then seccomp's descriptor, on which some calls wait for
 * the warden's answer; or -1 if none does.
 */
MUST_USE bool sandbox_enter(const struct sandbox *sandbox, int *listener, struct error *error);

/* Can every sandboxed program read DIRECTORY, unless it is hidden? */
bool sandbox_is_system_directory(const char *directory);

/* The two halves of sandbox_enter(). */
MUST_USE bool sandbox_restrict_files(const struct sandbox *sandbox, int abi, struct error *error);
MUST_USE bool sandbox_restrict_calls(const struct sandbox *sandbox, int abi, int *listener, struct error *error);

#endif
