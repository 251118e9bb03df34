/*
 * pkgwicket-apt VERB [KEY=VALUE...] -- [NAME...]
 *
 * Prints as JSON what apt would do, or with the verb "describe" what it knows of each NAME. It is a process of its own
 * because libapt-pkg is slow to load, and keeps global state.
 */
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/policy/verdict.h"
#include "shim/apt.h"

#include <unistd.h>

struct answer {
    struct arena arena;
    struct json *all, *unknown, *changes;
};

static void
on_unknown(void *context, const char *typed, const char *problem, const char *detail)
{
    struct answer *answer = context;
    struct arena *a = &answer->arena;
    struct json *item = json_object(a);
    json_put_text(a, item, "typed", text_copy(a, typed));
    json_put_text(a, item, "problem", problem);
    json_put_text(a, item, "detail", text_copy(a, detail));
    json_put(a, answer->unknown, NULL, item);
}

static void
on_change(void *context, const struct apt_change *change)
{
    struct answer *answer = context;
    struct arena *a = &answer->arena;
    struct json *item = json_object(a);
    json_put_text(a, item, "name", text_copy(a, change->name));
    json_put_text(a, item, "arch", text_copy(a, change->arch));
    json_put_text(a, item, "version", text_copy(a, change->version));
    json_put_bool(a, item, "remove", change->remove);
    json_put_bool(a, item, "essential", change->essential);
    json_put_bool(a, item, "known", change->known);
    json_put_bool(a, item, "distribution", change->distribution);
    json_put_text(a, item, "uri", text_copy(a, change->uri));
    json_put_text(a, item, "sha256", text_copy(a, change->sha256));
    json_put(a, answer->changes, NULL, item);
}

static void
on_failure(void *context, const char *message)
{
    struct answer *answer = context;
    json_put_text(&answer->arena, answer->all, "failure", text_copy(&answer->arena, message));
}

/* dpkg records the distribution and those that it derives from, by the names that their Release files have. */
static strv
distribution_origins(struct arena *a)
{
    strv files = file_glob(a, "/etc/dpkg/origins/*"), origins = strv_of(a, NULL);
    EACH (file, files) {
        strv lines = text_lines(a, file_text(a, *file));
        EACH (line, lines)
            if (text_starts(*line, "Vendor:"))
                strv_add_once(a, &origins, text_trim(a, *line + strlen("Vendor:")));
    }
    return origins;
}

int
main(int argc, char **argv)
{
    static struct answer answer;
    struct arena *a = &answer.arena;
    program_start();
    strv settings = strv_of(a, NULL);
    int at = 2;
    while (at < argc && !text_eq(argv[at], "--"))
        PUSH(a, settings, argv[at++]);
    if (at >= argc)
        return EXIT_USAGE;

    const char *const *names = (const char *const *)argv + at + 1;
    const struct apt_listener listener = { on_unknown, on_change, on_failure, &answer };
    answer.all = json_object(a);
    answer.unknown = json_array(a);
    answer.changes = json_array(a);
    if (apt_start(settings.v, distribution_origins(a).v, &listener))
        (void)(text_eq(argv[1], "describe") ? apt_describe(names, &listener) : apt_plan(argv[1], names, &listener));
    json_put(a, answer.all, "unknown", answer.unknown);
    json_put(a, answer.all, "changes", answer.changes);
    return !fd_puts(STDOUT_FILENO, json_render(a, answer.all));
}
