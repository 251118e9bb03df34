#include "lib/state/layout.h"

#include "lib/os/file.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct arena lasting;
static struct layout found;

/*
 * The file that this code was loaded from: the program, or inside sudo the plugin. An injection may just have replaced
 * it; the kernel then adds " (deleted)" to the name, which still says in which folder it was.
 */
static const char *
own_file(struct arena *a)
{
    Dl_info own, program;
    const void *headers = (const void *)getauxval(AT_PHDR); /* NOLINT(performance-no-int-to-ptr) */
    bool plugin = dladdr(&found, &own) && dladdr(headers, &program) && own.dli_fbase != program.dli_fbase;
    if (plugin)
        return own.dli_fname;
    char path[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", path, sizeof(path));
    return len > 0 ? text_slice(a, path, (size_t)len) : NULL;
}

static void
place_programs(struct arena *a, struct layout *l, const char *bin, const char *libexec)
{
    l->cli = text_path(a, bin, "pkgwicket");
    l->libexec = libexec;
    l->plugin = text_path(a, libexec, "pkgwicket.so");
    l->judge = text_path(a, libexec, "pkgwicket-judge.so");
    l->runner = text_path(a, libexec, "pkgwicket-run");
    l->service = text_path(a, libexec, "pkgwicketd");
    l->toml_helper = text_path(a, libexec, "pkgwicket-toml");
    l->script_shell = text_path(a, libexec, "script-shell");
    l->wrappers = text_path(a, libexec, "wrappers");
}

static const char *
data_folder(struct arena *a, const struct layout *l, const char *private_name, const char *parent)
{
    return l->private_state ? text_path(a, l->private_state, private_name) : text_path(a, parent, "pkgwicket");
}

static void
place_data(struct arena *a, struct layout *l)
{
    const char *etc = data_folder(a, l, "etc", SYSCONFDIR);
    l->policy = text_path(a, etc, "policy.d");
    l->network = text_path(a, etc, "network.conf");
    l->state = data_folder(a, l, "lib", LOCALSTATEDIR "/lib");
    l->setup = text_path(a, l->state, "setup.json");
    l->decisions = text_path(a, l->state, "decisions.json");
    l->feed = text_path(a, l->state, "malware.index");
    l->pending = text_path(a, l->state, "pending");
    l->log = data_folder(a, l, "log", LOCALSTATEDIR "/log");
    l->cache = data_folder(a, l, "cache", LOCALSTATEDIR "/cache");
    l->run = data_folder(a, l, "run", RUNSTATEDIR);
    l->socket = text_path(a, l->run, "socket");
    l->launch_policy = text_path(a, l->run, "launch.conf");
    l->launch_network = text_path(a, l->run, "network.conf");
}

static void
find(void)
{
    struct arena *a = &lasting;
    const char *file = own_file(a), *folder = file ? text_dirname(a, text_dirname(a, file)) : NULL;
    bool machine = text_eq(folder, BUNDLE_FOLDER) || text_eq(folder, file_real(a, BUNDLE_FOLDER));
    if (folder && (machine || file_exists(text_path(a, folder, BUNDLE_MARK))))
        found.bundle = machine ? BUNDLE_FOLDER : folder;
    if (found.bundle && !machine && geteuid() != 0) {
        found.owner = geteuid();
        found.private_state = text_path(a, folder, "state");
    }
    place_programs(a, &found, found.bundle ? text_path(a, found.bundle, "bin") : BINDIR,
                   found.bundle ? text_path(a, found.bundle, "libexec") : PKGLIBEXECDIR);
    place_data(a, &found);
}

const struct layout *
layout(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find);
    return &found;
}

const char *
layout_program(struct arena *a, const char *name)
{
    return text_path(a, layout()->libexec, name);
}

const char *
layout_popular(struct arena *a, const char *ecosystem)
{
    return text_format(a, "%s/popular-%s.txt", layout()->state, ecosystem);
}
