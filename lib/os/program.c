#include "lib/os/program.h"

#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

bool
program_is_wrapper(const char *path)
{
    SCRATCH(scratch);
    const char *real = file_real(&scratch, path);
    return real && text_eq(text_basename(real), "pkgwicket");
}

const char *
program_find(struct arena *a, const char *name, const char *path)
{
    strv folders = strchr(name, '/') ? STRV(a, ".") : text_split(a, path, ":");
    EACH (folder, folders) {
        const char *file = strchr(name, '/') ? name : text_format(a, "%s/%s", *folder, name);
        struct stat st;
        if (stat(file, &st) == 0 && S_ISREG(st.st_mode) && (st.st_mode & 0111) &&
            (text_eq(text_basename(name), "pkgwicket") || !program_is_wrapper(file)))
            return file;
    }
    return NULL;
}

const char *
program_system_path(struct arena *a, const struct policy *policy)
{
    return policy && policy->path.n ? text_format(a, "%s:%s", strv_join(a, policy->path, ":"), SYSTEM_PATH)
                                    : SYSTEM_PATH;
}

const char *
program_find_system(struct arena *a, const char *name, const struct policy *policy)
{
    return program_find(a, name, program_system_path(a, policy));
}

/* Root never looks into the caller's folders: while it follows their links, it has their rights to files. */
static const char *
real_for(struct arena *a, const struct program_world *world, const char *path)
{
    bool root = geteuid() == 0;
    gid_t gid = getegid();
    if (root) {
        setfsgid(world->gid);
        setfsuid(world->uid);
    }
    const char *real = root && (uid_t)setfsuid((uid_t)-1) != world->uid ? NULL : file_real(a, path);
    if (root) {
        setfsuid(0);
        setfsgid(gid);
    }
    return real;
}

/* FILE under its system folder's own name, or NULL. The caller's spelling may lead elsewhere in another process, as
 * /proc/self/cwd does. */
static const char *
in_system_folder(struct arena *a, const char *file, const struct policy *policy)
{
    struct error ignored;
    strv folders = text_split(a, program_system_path(a, policy), ":");
    const char *folder = trusted_path(a, text_dirname(a, file), &ignored);
    EACH (each, folders)
        if (text_eq(folder, trusted_path(a, *each, &ignored)))
            return text_path(a, *each, text_basename(file));
    return NULL;
}

/* The interpreter that a trusted script's first line names, or NULL. */
static const char *
interpreter(struct arena *a, const char *script)
{
    char line[256] = "";
    struct error ignored;
    AUTO_CLOSE int fd = trusted_open(script, &ignored);
    if (fd < 0 || read(fd, line, sizeof(line) - 1) < 0 || !text_starts(line, "#!"))
        return NULL;
    strv words = text_split(a, text_slice(a, line + 2, strcspn(line + 2, "\n")), " \t");
    return words.n ? words.v[0] : NULL;
}

/* Python runs code from every site folder, so root's Python is only as safe as those are. */
static strv
python_for_root(struct arena *a, const char *python)
{
    struct error ignored;
    const char *real = trusted_path(a, python, &ignored);
    if (!real)
        return (strv){ 0 };
    strv prefixes = STRV(a, text_dirname(a, text_dirname(a, python)), text_dirname(a, text_dirname(a, real)));
    if (text_starts(real, "/usr/bin/"))
        PUSH(a, prefixes, "/usr/local");
    EACH (prefix, prefixes) {
        strv sites = file_glob(a, text_format(a, "%s/lib/python3*/*-packages", *prefix));
        EACH (site, sites)
            if (!trusted_path(a, *site, &ignored))
                return (strv){ 0 };
    }
    return STRV(a, python, "-I", "-m", "pip");
}

static strv
pip_for_root(struct arena *a, const char *file, const struct policy *policy)
{
    if (tool_named(file) != TOOL_PIP)
        return python_for_root(a, file);
    const char *python = interpreter(a, file);
    if (!python || !text_among(text_basename(python), "python* pypy*"))
        python = text_or(program_find(a, "python3", text_dirname(a, file)), program_find_system(a, "python3", policy));
    return python ? python_for_root(a, python) : (strv){ 0 };
}

static strv
npm_for_root(struct arena *a, const char *file, const struct policy *policy)
{
    struct error ignored;
    const char *script = trusted_path(a, file, &ignored);
    const char *node = text_or(program_find(a, "node", text_dirname(a, file)), program_find_system(a, "node", policy));
    if (!script || !node || !trusted_path(a, node, &ignored))
        return (strv){ 0 };
    return text_ends(script, ".js") ? STRV(a, node, script) : STRV(a, file);
}

/* The machine's own manager that TYPED leads to, or NULL. */
static const char *
system_file(struct arena *a, const struct step *step, const char *typed, const struct policy *policy)
{
    struct error ignored;
    const char *name = text_basename(typed), *path = env_get(step->env, "PATH");
    if (!strchr(typed, '/') && path) {
        /* A folder of the caller's that has no such program is passed over; one that has it wins. */
        strv folders = text_split(a, path, ":");
        EACH (folder, folders) {
            const char *found = program_find(a, name, *folder);
            if (found)
                return system_file(a, step, found, policy);
        }
    }
    bool wrapper = strchr(typed, '/') && trusted_path(a, typed, &ignored) && program_is_wrapper(typed);
    const char *file = strchr(typed, '/') && !wrapper ? typed : program_find_system(a, name, policy);
    file = file ? in_system_folder(a, file, policy) : NULL;
    return file && trusted_path(a, file, &ignored) ? file : NULL;
}

/* A link of the caller's that is called pip can lead to any program of root's. */
static bool
names_manager(const struct step *step, const char *file)
{
    return tool_named(file) == step->tool || (step->tool == TOOL_PIP && tool_is_python(text_basename(file)));
}

strv
program_for_root(struct arena *a, const struct step *step, const struct policy *policy)
{
    struct error ignored;
    const char *typed = step->program.v[step->ecosystem == ECO_NPM ? step->program.n - 1 : 0];
    const char *file = system_file(a, step, typed, policy);
    if (!file && step->ecosystem == ECO_NPM) {
        const char *npm = program_find_system(a, "npm", policy);
        file = npm && text_eq(trusted_path(a, npm, &ignored), trusted_path(a, typed, &ignored)) ? npm : NULL;
    }
    if (!file)
        return (strv){ 0 };
    if (step->ecosystem == ECO_APT)
        return trusted_path(a, "/usr/bin/apt-get", &ignored) ? STRV(a, "/usr/bin/apt-get") : (strv){ 0 };
    if (!names_manager(step, file) && !names_manager(step, text_or(trusted_path(a, file, &ignored), "")))
        return (strv){ 0 };
    return (step->ecosystem == ECO_PIP ? pip_for_root : npm_for_root)(a, file, policy);
}

static const char *
follow(struct arena *a, void *context, const char *program)
{
    if (strchr(program, '/'))
        return real_for(a, context, program);
    strv folders = text_split(a, SYSTEM_PATH, ":");
    EACH (folder, folders) {
        const char *file = text_path(a, *folder, program);
        struct stat st;
        if (lstat(file, &st) == 0)
            return S_ISLNK(st.st_mode) ? real_for(a, context, file) : NULL;
    }
    return NULL;
}

/* A link of the caller's stands for its target, unless that is a Python: the link then makes a virtual environment. */
static bool
is_system(struct arena *a, void *context, struct step *step)
{
    const struct program_world *world = context;
    const char *typed = step->program.v[0];
    /* A manager that is nowhere to be found is judged as the machine's, and then reported missing. */
    if (program_for_root(a, step, world->policy).n ||
        (!strchr(typed, '/') && !env_get(step->env, "PATH") && !program_find_system(a, typed, world->policy)))
        return true;
    const char *target =
        step->program.n == 1 && strchr(step->program.v[0], '/') ? real_for(a, world, step->program.v[0]) : NULL;
    struct step linked = *step;
    linked.program = STRV(a, text_or(target, "/"));
    if (!target || !program_for_root(a, &linked, world->policy).n)
        return false;
    step->program = linked.program;
    return true;
}

bool
program_looks_like_system(struct arena *a, void *context, struct step *step)
{
    const struct program_world *world = context;
    const char *typed = step->program.v[0];
    return !strchr(typed, '/') ||
           strv_has(text_split(a, program_system_path(a, world->policy), ":"), text_dirname(a, typed)) ||
           is_system(a, context, step);
}

void
program_world_init(struct program_world *world, bool sudo, uid_t uid, gid_t gid)
{
    *world = (struct program_world){ .plan = { sudo, follow, is_system, world }, .uid = uid, .gid = gid };
}
