/* Runs apt's and dpkg's programs. */
#include "shim/apt_tools.h"

#include "lib/os/spawn.h"

enum { TIMEOUT_SECONDS = 280 };

/* What apt_start() has been given or has found. */
static struct {
    struct arena arena;
    strv options;
    strv origins;
    const char *native_arch;
} started;

int
tools_run(struct arena *a, strv argv, const char **output)
{
    const struct spawn spawn = { .argv = argv,
                                 .env = STRV(a, "LC_ALL=C", "PATH=/usr/bin:/bin"),
                                 .err = SPAWN_CAPTURED };
    struct buf captured = { .arena = a };
    struct error error;
    int status = spawn_capture(spawn, TIMEOUT_SECONDS, &captured, &error);
    if (status < 0)
        *output = text_format(a, "E: %s", error.text);
    else
        *output = buf_text(&captured);
    return status;
}

int
tools_ask(struct arena *a, strv command, strv names, const char **output)
{
    strv argv = strv_from(a, command, 0);
    strv_extend(a, &argv, started.options);
    PUSH(a, argv, "--");
    strv_extend(a, &argv, names);
    return tools_run(a, argv, output);
}

bool
tools_fail(struct arena *a, const struct apt_listener *listener, const char *output)
{
    const char *message = text_or(tools_past(output, "E: "), output);
    listener->failure(listener->context, tools_up_to(a, message, "\n"));
    return false;
}

strv
tools_distribution_origins(void)
{
    return started.origins;
}

const char *
tools_native_arch(void)
{
    return started.native_arch;
}

const char *
tools_up_to(struct arena *a, const char *s, const char *stops)
{
    return text_slice(a, s, strcspn(s, stops));
}

const char *
tools_past(const char *s, const char *mark)
{
    return text_after(strstr(s, mark), mark);
}

bool
apt_start(const char *const *settings, const char *const *origins, const struct apt_listener *listener)
{
    struct arena *a = &started.arena;
    const char *output;
    if (tools_run(a, STRV(a, "/usr/bin/dpkg", "--print-architecture"), &output) != 0)
        return tools_fail(a, listener, output);
    started.native_arch = text_trim(a, output);

    started.origins = strv_of(a, origins);
    started.options = STRV(a, "-oAPT::Cmd::Pattern-Only=true");
    for (; *settings; settings++)
        PUSH(a, started.options, text_format(a, "-o%s", *settings));
    return true;
}
