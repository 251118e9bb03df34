#include "cli/setup/kit/inquiry.h"

#include "cli/setup/kit/reach.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "lib/state/preload_protocol.h"

enum { ASK_SECONDS = 60, MAX_SOURCE_BYTES = 1 << 20 };

void
inquiry_offer_upstream(struct inquiry *inquiry, const char *url)
{
    const char *base = reach_take_url(inquiry->arena, inquiry->network, url);
    if (!inquiry->found.upstream)
        inquiry->found.upstream = base;
}

void
inquiry_add_source(struct inquiry *inquiry, const char *url, const char *scope)
{
    const char *base = reach_take_url(inquiry->arena, inquiry->network, url);
    if (!base)
        return;
    if (!scope && text_eq(base, inquiry->found.upstream))
        return;
    PUSH(inquiry->arena, inquiry->found.sources, (struct registry){ .url = base, .scope = scope });
}

void
inquiry_add_sources(struct inquiry *inquiry, const char *urls)
{
    strv all = text_split(inquiry->arena, urls, TEXT_SPACE);
    EACH (url, all)
        inquiry_add_source(inquiry, *url, NULL);
}

static const char *
find_in_home(struct arena *a, const char *home, const char *name)
{
    for (const char *const *directory = home_program_table; *directory; directory++) {
        strv found = file_glob(a, text_format(a, "%s/%s/%s", home, *directory, name));
        if (found.n > 0)
            return found.v[found.n - 1];
    }
    return NULL;
}

struct informant
inquiry_find(struct inquiry *inquiry, const char *name)
{
    struct arena *a = inquiry->arena;
    const char *path = text_format(a, "%s:%s", text_or(env_get(inquiry->env, "PATH"), ""), SYSTEM_PATH);
    const char *program = program_find(a, name, path);
    strv env = strv_from(a, inquiry->env, 0);

    struct error ignored;
    if (program && trusted_path(a, program, &ignored)) {
        const char *directory = text_dirname(a, program);
        if (!strv_has(text_split(a, SYSTEM_PATH, ":"), directory))
            inquiry->found.directory = directory;
        return (struct informant){ .program = program, .user = inquiry->stand_in, .env = env };
    }

    /* Anything else is the user's to run, and never root's. */
    const struct user *user = inquiry->user;
    if (!user)
        return (struct informant){ 0 };
    if (!program)
        program = find_in_home(a, user->home, name);
    if (!program)
        return (struct informant){ 0 };

    env_set(a, &env, "HOME", user->home);
    env_set(a, &env, "PATH", text_format(a, "%s:%s", text_dirname(a, program), path));
    return (struct informant){ .program = program, .user = user, .personal = true, .env = env };
}

const char *
inquiry_ask(struct arena *a, struct informant informant, strv args)
{
    if (!informant.program)
        return "";

    struct spawn spawn = {
        .argv = STRV(a, informant.program),
        .env = informant.env,
        .cwd = "/",
        .user = informant.user,
        .in = SPAWN_NULL,
        .err = SPAWN_NULL,
    };
    strv_extend(a, &spawn.argv, args);
    /* So that no URL is broken across lines. */
    env_set(a, &spawn.env, "COLUMNS", "2000");
    preload_pass_give(a, &spawn.env, PRELOAD_TREE, NULL);

    struct buf output = { .arena = a };
    struct error ignored;
    if (spawn_capture(spawn, ASK_SECONDS, &output, &ignored) != 0)
        return "";
    return buf_text(&output);
}

const char *
inquiry_url_in_help(struct arena *a, struct informant informant, strv args, const char *option)
{
    const char *description = strstr(inquiry_ask(a, informant, args), option);
    if (!description)
        return NULL;
    const char *url = strstr(description, "https://");
    if (!url)
        return NULL;
    return url_base(a, text_slice(a, url, strcspn(url, ")>," TEXT_SPACE)));
}

const char *
inquiry_url_in_source(struct arena *a, const char *path, const char *marker, const char *between)
{
    struct error ignored;
    const char *source;
    if (!trusted_read(a, path, MAX_SOURCE_BYTES, &source, &ignored))
        return NULL;
    if (!source)
        return NULL;

    const char *rest = text_after(strstr(source, marker), marker);
    if (!rest)
        return NULL;
    const char *literal = text_after(rest + strspn(rest, TEXT_SPACE), between);
    if (!text_starts(literal, "'https://") && !text_starts(literal, "\"https://"))
        return NULL;

    const char *url = literal + 1;
    return url_base(a, text_slice(a, url, strcspn(url, "'\"")));
}
