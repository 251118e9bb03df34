#include "manager/pnpm/driver/stale.h"

#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/inventory.h"
#include "lib/state/layout.h"
#include "manager/pnpm/driver/version.h"
#include "manager/pnpm/grammar/grammar.h"
#include "runner/job/manager.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_FILE "node_modules/.pnpm-workspace-state-v1.json"
#define SETTING "verify-deps-before-run"
/* pnpm sets this for its scripts too. */
#define VARIABLE "pnpm_config_verify_deps_before_run"

enum { FIRST_MAJOR_THAT_INSTALLS = 11 };

/* Any other word is a script's or a program's name. */
static const char verbs_that_run_nothing[] =
    "access init outdated audit change version lane bugs issues list ls ll la licenses licences fund why view info "
    "show v "
    "sbom whoami deprecate undeprecate unpublish star unstar stars dist-tag dist-tags ping doctor search s se find "
    "pack "
    "publish stage patch peers set-script ss completion find-hash runtime rt env shim bin root prefix config c get set "
    "pkg store cache catalog cat-file cat-index ignored-builds docs home repo setup login adduser team owner owners "
    "logout profile token help";

static bool
is_fresh(struct arena *a, const struct pnpm_place *place)
{
    const char *state = text_path(a, place->root, STATE_FILE);
    long long installed = inventory_stamp(state);
    if (!installed)
        return false;

    strv files = STRV(a, text_path(a, place->root, "pnpm-lock.yaml"), text_path(a, place->root, "package.json"),
                      text_path(a, place->directory, "package.json"), place->workspace_file);
    if (place->workspace_file)
        JSON_EACH (project, json_get(file_json(a, state), "projects"))
            PUSH(a, files, text_path(a, text_or(project->key, "/"), "package.json"));
    EACH (file, files)
        if (inventory_stamp(*file) > installed)
            return false;
    return true;
}

void
pnpm_stale_mark_fresh(struct arena *a, const char *root)
{
    utimensat(AT_FDCWD, text_path(a, root, STATE_FILE), NULL, AT_SYMLINK_NOFOLLOW);
}

static bool
needs_nothing(struct arena *a, const struct pnpm_place *place, const struct pnpm_config *config)
{
    if (json_get(config->workspace, "packages"))
        return false;
    JSON_EACH (list, file_json(a, text_path(a, place->root, "package.json")))
        if (text_among(list->key, "dependencies devDependencies optionalDependencies peerDependencies") &&
            json_first(list))
            return false;
    return true;
}

static bool
would_install(struct job *job, const struct words *words, const struct pnpm_place *place,
              const struct pnpm_config *config)
{
    const char *setting = text_or(words_value(words, SETTING), npm_config_get(config->settings, SETTING));
    if (setting)
        return text_among(setting, "install prompt");
    return pnpm_major(job->arena, pnpm_versions_of(job, words, place)) >= FIRST_MAJOR_THAT_INSTALLS;
}

/* As pnpm does, it installs the same groups as the last time, and keeps standard output for the script. */
static int
install(struct job *job, const struct pnpm_place *place)
{
    struct arena *a = job->arena;
    const strv program = manager_argv(job);
    strv argv = STRV(a, layout_program(a, "preloaded"));
    strv_extend(a, &argv, program);
    strv_extend(a, &argv, STRV(a, "install", "--dir", place->root));
    if (!place->workspace_file)
        PUSH(a, argv, "--ignore-workspace");

    const struct json *settings = json_get(file_json(a, text_path(a, place->root, STATE_FILE)), "settings");
    if (json_is(json_get(settings, "dev"), JSON_FALSE))
        PUSH(a, argv, "--prod");
    if (json_is(json_get(settings, "optional"), JSON_FALSE))
        PUSH(a, argv, "--no-optional");

    struct error error;
    pid_t pid = spawn_start(&(struct spawn){ .argv = argv, .env = job->request->env, .out = STDERR_FILENO }, &error);
    if (pid > 0)
        return spawn_wait(pid);
    say("%s.", error.text);
    return EXIT_UNAVAILABLE;
}

int
pnpm_stale_install(struct job *job)
{
    struct arena *a = job->arena;
    struct words words;
    if (job->step->frontend != &pnpm_frontend || text_eq(env_get(job->env, VARIABLE), "false"))
        return 0;
    if (verdict_stops(pnpm_words(a, job->step->args, &words)) || words.operands.n == 0)
        return 0;
    if (words_last(&words, "help") || text_among(words.operands.v[0], verbs_that_run_nothing))
        return 0;

    const struct pnpm_place place = pnpm_place_of(a, &words);
    int status = 0;
    if (!is_fresh(a, &place)) {
        const struct pnpm_config config = pnpm_config_read(job, &place);
        if (!needs_nothing(a, &place, &config)) {
            if (!would_install(job, &words, &place, &config))
                return 0;
            status = install(job, &place);
        }
    }
    env_set(a, &job->env, VARIABLE, "false");
    return status;
}
