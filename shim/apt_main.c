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

#include <stdlib.h>
#include <unistd.h>

struct answer {
    struct arena arena;
    struct json *all;
    struct json *unknown;
    struct json *changes;
    strv left_out;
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
on_left_out(void *context, const char *name)
{
    struct answer *answer = context;
    strv_add_once(&answer->arena, &answer->left_out, text_copy(&answer->arena, name));
}

static void
on_failure(void *context, const char *message)
{
    struct answer *answer = context;
    json_put_text(&answer->arena, answer->all, "failure", text_copy(&answer->arena, message));
}

/* Ubuntu Pro's archives have the vendor's name with one of these after it, as in "UbuntuESM". */
#define OWN_ARCHIVE_SUFFIXES "ESM ESMApps FIPS FIPSUpdates FIPSPreview RealtimeKernel CIS CC ROS ROSUpdates"

static void
add_vendor(struct arena *a, const char *vendor, strv *origins)
{
    strv_add_once(a, origins, vendor);
    strv suffixes = text_split(a, OWN_ARCHIVE_SUFFIXES, " ");
    EACH (suffix, suffixes)
        strv_add_once(a, origins, text_format(a, "%s%s", vendor, *suffix));
}

/* dpkg records the distribution and those that it derives from, by the names that their Release files have. */
static strv
distribution_origins(struct arena *a)
{
    strv origins = strv_of(a, NULL);
    strv files = file_glob(a, "/etc/dpkg/origins/*");
    EACH (file, files) {
        strv lines = text_lines(a, file_text(a, *file));
        EACH (line, lines) {
            const char *vendor = text_after(*line, "Vendor:");
            if (vendor)
                add_vendor(a, text_trim(a, vendor), &origins);
        }
    }
    return origins;
}

/* A failure is part of the answer, so nothing is returned. */
static void
ask(struct answer *answer, const char *verb, strv settings, const char *const *names)
{
    const struct apt_listener listener = { on_unknown, on_change, on_left_out, on_failure, answer };
    if (!apt_start(settings.v, distribution_origins(&answer->arena).v, &listener))
        return;
    if (text_eq(verb, "describe"))
        apt_describe(names, &listener);
    else
        apt_plan(verb, names, &listener);
}

int
main(int argc, char **argv)
{
    static struct answer answer;
    struct arena *a = &answer.arena;
    program_start();

    strv settings = strv_of(a, NULL);
    int at = 2;
    for (; at < argc && !text_eq(argv[at], "--"); at++)
        PUSH(a, settings, argv[at]);
    if (at >= argc)
        return EXIT_USAGE;
    const char *const *names = (const char *const *)argv + at + 1;

    answer.all = json_object(a);
    answer.unknown = json_array(a);
    answer.changes = json_array(a);
    ask(&answer, argv[1], settings, names);
    json_put(a, answer.all, "unknown", answer.unknown);
    json_put(a, answer.all, "changes", answer.changes);
    json_put(a, answer.all, "left_out", json_strings(a, answer.left_out));

    if (!fd_puts(STDOUT_FILENO, json_render(a, answer.all)))
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
