#include "manager/uv/driver/pins.h"

#include "lib/base/shell.h"
#include "lib/os/file.h"
#include "manager/pip/grammar/project.h"
#include "manager/uv/driver/state.h"
#include "registry/pypi/names.h"
#include "runner/job/caller.h"

struct reading {
    struct arena *arena;
    const struct json *sources; /* what is named there does not come from the default registry */
    struct project_pins *pins;
};

static bool
has_own_source(const struct reading *r, const char *name)
{
    JSON_EACH (source, r->sources)
        if (source->key && text_eq(pypi_ecosystem.name_normal(r->arena, source->key), name))
            return true;
    return false;
}

static void
read_list(const struct reading *r, const struct json *list, const char *option)
{
    JSON_EACH (item, list) {
        struct wish wish = { .declared = true, .option = option };
        if (!json_text(item) || verdict_stops(pypi_ecosystem.read_spec(r->arena, item->text, &wish.package)))
            continue;
        if (wish.package.origin == ORIGIN_REGISTRY && !has_own_source(r, wish.package.name))
            PUSH(r->arena, r->pins->declared, wish);
    }
}

static void
read_groups(const struct reading *r, const struct json *groups, const char *option)
{
    JSON_EACH (list, groups)
        if (list->key)
            read_list(r, list, text_format(r->arena, "%s=%s", option, list->key));
}

static void
read_manifest(struct arena *a, const struct json *manifest, struct project_pins *pins)
{
    const struct json *settings = json_get(json_get(manifest, "tool"), "uv");
    const struct json *metadata = json_get(manifest, "project");
    const struct reading r = { a, json_get(settings, "sources"), pins };
    read_list(&r, json_get(metadata, "dependencies"), NULL);
    read_groups(&r, json_get(metadata, "optional-dependencies"), "--optional");
    read_groups(&r, json_get(manifest, "dependency-groups"), "--group");
    read_list(&r, json_get(settings, "dev-dependencies"), "--dev");
}

void
uv_pins_read(struct job *job, struct project_pins *pins)
{
    struct arena *a = job->arena;
    struct error ignored; /* there is then less to go by */
    const struct uv_state *state = uv_state(job);
    if (!state || !state->lock)
        return;

    pins->lockfile = state->lock;
    JSON_EACH (entry, json_get(caller_toml(job, pins->lockfile, &ignored), "package")) {
        const char *name = json_get_text(entry, "name");
        const char *version = json_get_text(entry, "version");
        if (name && version && json_get(json_get(entry, "source"), "registry"))
            PUSH(a, pins->locked, (struct installed){ pypi_ecosystem.name_normal(a, name), version });
    }
    if (!state->script)
        read_manifest(a, caller_toml(job, state->project->path, &ignored), pins);
}

static strv
command_for(const struct job *job, const char *verb)
{
    struct arena *a = job->arena;
    strv words = STRV(a, "uv", verb);
    const struct uv_state *state = uv_state(job);
    if (state->script)
        PUSH(a, words, text_format(a, "--script=%s", text_or(file_real(a, state->script->path), state->script->path)));
    else if (words_last(&job->step->words, "project directory"))
        PUSH(a, words, text_format(a, "--project=%s", text_dirname(a, state->project->path)));
    return words;
}

/* With --frozen uv edits the manifest and resolves nothing, so what is still held does not stop it. */
static const char *
redeclaring_command(const struct job *job, const struct repinning *repinning, const char *group_option)
{
    struct arena *a = job->arena;
    strv words = command_for(job, "add");
    PUSH(a, words, "--frozen");
    if (*group_option)
        PUSH(a, words, group_option);
    EACH (change, repinning->redeclared)
        if (text_eq(text_or(change->wish->option, ""), group_option))
            strv_add_once(a, &words, project_requirement(a, &change->wish->package, change->version));
    return shell_join(a, words);
}

/* VERSION may be NULL. */
static const char *
upgrade_option(struct arena *a, const char *name, const char *version)
{
    if (!version)
        return text_format(a, "--upgrade-package=%s", name);
    return text_format(a, "--upgrade-package=%s==%s", name, version);
}

const char *
uv_pins_command(const struct job *job, const struct repinning *repinning)
{
    struct arena *a = job->arena;
    strv commands = { 0 };
    strv locking = command_for(job, "lock");
    EACH (change, repinning->redeclared) {
        strv_add_once(a, &commands, redeclaring_command(job, repinning, text_or(change->wish->option, "")));
        strv_add_once(a, &locking, upgrade_option(a, change->wish->package.name, change->version));
    }
    EACH (move, repinning->moved)
        strv_add_once(a, &locking, upgrade_option(a, move->name, move->version));
    PUSH(a, commands, shell_join(a, locking));
    return strv_join(a, commands, " && ");
}
