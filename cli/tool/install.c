/* The install tool: turns an ecosystem and names into a command for the runner, and its record into a result. */
#include "cli/api.h"
#include "lib/base/json_read.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "runner/flow.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_CHARACTERS = 3000, KEPT_BYTES = 65536, TICK_MS = 1000 };

/* npm is not given --ignore-scripts: the runner stops every script but the listed ones, which that would stop too. */
static const struct {
    const char *machine, *project;
} managers[] = {
    { "apt-get install -y -q --no-install-recommends", NULL },
    { "pip install --quiet --no-input", "uv add --no-progress" },
    { "npm install --no-fund --no-audit --global", "npm install --no-fund --no-audit --save" },
};

static const char *
verb_of(const struct api_install *install)
{
    const struct ecosystem *e = ecosystem_named(install->ecosystem);
    if (!e)
        return NULL;
    return install->project ? managers[ecosystem_index(e)].project : managers[ecosystem_index(e)].machine;
}

static strv
command_of(struct arena *a, const struct api_install *install)
{
    strv words = verb_of(install) ? text_split(a, verb_of(install), " ") : STRV(a, install->ecosystem, "install");
    PUSH(a, words, "--");
    strv_extend(a, &words, install->names);
    return words;
}

/* The tool's own limits. A path is refused because its code would run, for a caller who may have been given no shell.
 */
static struct verdict
screen(struct arena *a, const struct api_install *install)
{
    const struct ecosystem *e = ecosystem_named(install->ecosystem);
    if (e == NULL)
        return verdict_stop(a, REASON_UNKNOWN_ECOSYSTEM, "Look for the package in apt, pip or npm.",
                            "\"%.100s\" is not an ecosystem that the gate can judge.", install->ecosystem);
    if (!verb_of(install))
        return verdict_stop(a, REASON_BAD_OPTION, "Use the scope \"machine\".", "%s has no projects.",
                            ecosystem_name(e));
    if (install->names.n > API_INSTALL_MAX_NAMES)
        return verdict_stop(a, REASON_TOO_MANY, "Split the request in two.",
                            "the request names %zu packages; the tool takes %d at once.", install->names.n,
                            API_INSTALL_MAX_NAMES);
    EACH (name, install->names) {
        struct package package;
        struct verdict v = e->read_spec(a, *name, &package);
        if (verdict_stops(v))
            return v;
        if (package.origin == ORIGIN_FILE || package.origin == ORIGIN_FOLDER)
            return ecosystem_bad_name(a, e, *name, "a name from the registry; the tool installs no file or folder");
    }
    return ALLOW;
}

static struct json *
result_of(struct arena *a, struct verdict v)
{
    struct json *result = json_object(a);
    json_put_text(a, result, "verdict", verdict_word(v));
    json_put_text(a, result, "reason", verdict_reason_word(v));
    json_put_text(a, result, "message", verdict_render(a, v, NULL));
    json_put_text(a, result, "hold", NULL);
    return result;
}

/* In a child, in the runner's place: so the refusal is logged and reported like any other. */
static int
refuse(void *argument)
{
    SCRATCH(scratch);
    const struct api_install *install = argument;
    struct rules rules;
    struct plan plan = { 0 };
    rules_load_policy(&scratch, &rules);
    const struct step step = { .ecosystem = ecosystem_named(install->ecosystem) };
    PUSH(&scratch, plan.steps, &step);
    const struct request request = { .door = "tool",
                                     .typed = command_of(&scratch, install),
                                     .caller = user_by_id(&scratch, geteuid()),
                                     .rules = &rules,
                                     .tool = true,
                                     .record_fd = STDOUT_FILENO };
    return flow_refuse(&scratch, &request, &plan, screen(&scratch, install));
}

static struct spawn
runner_for(struct arena *a, const struct api_install *install)
{
    if (verdict_stops(screen(a, install)))
        return (struct spawn){ .function = refuse, .argument = (void *)install };
    strv args = STRV(a, "--tool", "--"), own = STRV(a, layout()->runner);
    strv_extend(a, &args, command_of(a, install));
    strv_extend(a, &own, args);
    /* Without a terminal, sudo hands the descriptors on as they are. */
    return install->project
               ? (struct spawn){ .argv = own, .env = install->env }
               : (struct spawn){ .argv = daemon_runner_argv(a, args), .env = install->env, .cwd = "/", .clean = true };
}

/* The end of what the managers have written, as plain text. What lies before it is given back to the system. */
static const char *
output_so_far(struct arena *a, int output)
{
    struct stat st;
    char *text = arena_alloc(a, KEPT_BYTES + 1, 1);
    off_t start = fstat(output, &st) == 0 && st.st_size > KEPT_BYTES ? st.st_size - KEPT_BYTES : 0;
    ssize_t n = pread(output, text, KEPT_BYTES, start);
    if (start)
        (void)!fallocate(output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    while (n-- > 0)
        if (!text[n])
            text[n] = ' ';
    return text_trim(a, text_without_colours(a, text));
}

static const char *
last_line(struct arena *a, const char *text)
{
    strv lines = text_split(a, text, "\r\n");
    return lines.n ? text_format(a, "%.300s", lines.v[lines.n - 1]) : "";
}

static const char *
last_characters(const char *text, size_t wanted)
{
    size_t count = 0;
    for (const char *s = text; *s; count++)
        s += text_utf8_length(s) ? text_utf8_length(s) : 1;
    for (; count > wanted; count--)
        text += text_utf8_length(text) ? text_utf8_length(text) : 1;
    return text;
}

static void
read_record(const struct api_install *install, int from, int output, struct buf *record)
{
    while (!fd_wait(from, POLLIN, clock_ms() + TICK_MS) && errno == ETIMEDOUT) {
        SCRATCH(scratch);
        const char *line = last_line(&scratch, output_so_far(&scratch, output));
        if (install->progress)
            install->progress(install->context, line);
    }
    if (!fd_read_all(from, 16UL * RECORD_MAX, record))
        buf_clear(record);
}

struct outcome {
    int status;
    const struct json *record;
    const char *output;
};

/*
 * The runner stops when nobody is left to read its record, so this process's end cancels the install. The output goes
 * to a file, as a pipe would then break under dpkg, which must finish.
 */
static struct outcome
carry_out(struct arena *a, const struct api_install *install)
{
    struct error error;
    struct buf record = { .arena = a };
    struct spawn runner = runner_for(a, install);
    int ends[2];
    AUTO_CLOSE int output = memfd_create("pkgwicket-output", MFD_CLOEXEC);
    if (output < 0 || fcntl(output, F_SETFL, O_APPEND) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return (struct outcome){ EXIT_UNAVAILABLE, NULL, strerror(errno) };
    AUTO_CLOSE int from = ends[0];
    runner.in = SPAWN_NULL;
    runner.out = ends[1];
    runner.err = output;
    pid_t pid = spawn_start(&runner, &error);
    close(ends[1]);
    if (pid < 0)
        return (struct outcome){ EXIT_UNAVAILABLE, NULL, text_copy(a, error.text) };
    read_record(install, from, output, &record);
    fd_close(&from);
    int status = spawn_wait(pid);
    return (struct outcome){ status, json_parse(a, buf_text(&record)), output_so_far(a, output) };
}

/* Without a record the runner was never reached, or found no manager. */
static const struct json *
missing_record(struct arena *a, const struct outcome *o)
{
    const char *words = last_line(a, o->output);
    const char *next = text_starts(words, "sudo:")
                           ? "The scope \"machine\" is for members of the group " GATE_GROUP
                             ". Use the scope \"project\", or ask the operator to run `pkgwicket setup --user`."
                           : "Install the manager if it is missing; `pkgwicket doctor` checks the rest.";
    return result_of(a, verdict_stop(a, REASON_UNAVAILABLE, next, "the install could not be run (%s).",
                                     text_or(text_after(words, "pkgwicket: "), words)));
}

const struct json *
api_install(struct arena *a, const struct api_install *install)
{
    long long started = clock_ms();
    struct outcome o = carry_out(a, install);
    const struct json *record = json_get_text(o.record, "verdict") ? o.record : missing_record(a, &o);
    const char *message = text_or(json_get_text(record, "message"), "");
    bool ok = o.status == 0 && json_get_bool(record, "ok");
    if (text_ends(o.output, message))
        o.output = text_trim(a, text_slice(a, o.output, strlen(o.output) - strlen(message)));
    if (!ok && !json_get_text(record, "reason"))
        message = text_trim(a, text_format(a, "%s\npkgwicket: the install was allowed, and failed with exit status %d.",
                                           message, o.status));

    struct json *result = json_object(a);
    json_put_bool(a, result, "ok", ok);
    json_put(a, result, "verdict", json_get(record, "verdict"));
    json_put(a, result, "reason", json_get(record, "reason"));
    json_put_text(a, result, "message", message);
    json_put(a, result, "hold", json_get(record, "hold"));
    json_put(a, result, "installed", installed_to_json(a, installed_from_json(a, json_get(record, "installed"))));
    json_put_number(a, result, "status", ok || o.status ? o.status : EXIT_UNAVAILABLE);
    json_put_text(a, result, "output", ok ? NULL : last_characters(o.output, SHOWN_CHARACTERS));
    json_put_number(a, result, "ms", clock_ms() - started);
    return result;
}

const struct json *
api_install_check(struct arena *a, const struct api_install *install, bool offline)
{
    int status;
    struct verdict v = screen(a, install);
    if (verdict_stops(v)) {
        struct json *result = result_of(a, v);
        json_put_text(a, result, "ecosystem", ecosystem_name(ecosystem_named(install->ecosystem)));
        json_put(a, result, "packages", json_array(a));
        json_put_bool(a, result, "elevated", false);
        json_put(a, result, "run", json_array(a));
        return result;
    }
    strv words = install->project ? (strv){ 0 } : STRV(a, "sudo");
    strv_extend(a, &words, command_of(a, install));
    return api_check(a, &(struct api_check){ .words = words, .env = install->env, .offline = offline }, &status);
}
