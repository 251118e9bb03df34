/* The package managers that the gate cannot judge, and the commands with which each installs. */
#include "lib/command/unjudged.h"
#include "lib/command/verb.h"

#define EVERY_WORD "*"
#define HELP "-h --help"

#define SUSPECT_FOR_NODE "add install i ci upgrade update up dlx x create prepare"
#define SUSPECT_FOR_PYTHON "install add sync update upgrade inject run reinstall install-all upgrade-all"
#define SUSPECT_FOR_CONDA "install create update upgrade add"
#define SUSPECT_FOR_OTHERS "install reinstall upgrade -i -iA --install"
#define SYSTEM_VERBS "install in reinstall groupinstall localinstall upgrade full-upgrade safe-upgrade dist-upgrade"
#define PACMAN_OPTIONS "-S -Sy -Syu -Syyu -Su -U --sync --upgrade"
#define RPM_OPTIONS "-i* -U* --install --upgrade"

struct manager {
    const char *family; /* NULL where each program is one of its own */
    const char *programs;
    const char *valued; /* what takes the next word as its value, among the words before the first two operands */

    /* The ways in which it is told to install. */
    const char *verbs;
    const char *groups, *subverbs; /* as in `conda env create` */
    const char *options;
    bool without_verb;
    bool (*also)(struct command_start start, strv args);

    const char *inert;   /* options with which it fetches nothing */
    const char *suspect; /* words that make sudo refuse it, wherever they stand */
    bool always_suspect;
    const char *builds, *offline; /* verbs that fetch on the way, and the variable that stops that */
};

/* `go run example.org/tool@v1` fetches that module, and -mod=mod lets a build add modules. */
static bool
go_adds_modules(struct command_start start, strv args)
{
    if (text_among(start.verb, "run") && start.object && strchr(start.object, '@'))
        return true;
    return command_has(args, "-mod=mod --mod=mod");
}

static const struct manager managers[] = {
    { "conda", "conda mamba micromamba", .valued = "-r --root-prefix -n --name -p --prefix --rc-file --log-level",
      .verbs = "install create update upgrade self-update", .groups = "env", .subverbs = "create update",
      .inert = HELP " -d --dry-run", .suspect = SUSPECT_FOR_CONDA },
    { "pixi", "pixi", .valued = "--color", .verbs = "install i add a update upgrade reinstall exec x",
      .groups = "global g", .subverbs = "install i add a update upgrade sync", .suspect = SUSPECT_FOR_CONDA },
    { "go", "go", .valued = "-C -tags -ldflags -gcflags -asmflags -exec -mod -modfile -overlay -p",
      .verbs = "install get", .groups = "mod work", .subverbs = "download tidy vendor sync", .also = go_adds_modules,
      .suspect = "install get", .builds = "build test run vet generate list tool", .offline = "GOPROXY=off" },
    { "gem", "gem gem2* gem3*", .valued = "-C --config-file", .verbs = "i ins* up* exec fetch pristine",
      .inert = "--explain", .suspect = "install i ins inst update" },
    { "gem", "bundle bundler bundle2* bundle3* bundler2* bundler3*",
      .valued = "-r --retry -j --jobs --gemfile --path --with --without --trust-policy",
      .verbs = "i ins* add up* cache pack package pristine", .groups = "plugin", .subverbs = "install",
      .without_verb = true, .inert = HELP, .suspect = "install add update" },
    /* These two have no verb for fetching: any goal or task fetches the plugins and libraries that it lacks. */
    { "maven", "mvn mvnw mvnd", .valued = "-f --file -s --settings -D --define -P -pl -T -l", .verbs = EVERY_WORD,
      .inert = HELP " -o --offline -v -version --version --stop --status" },
    { "gradle", "gradle gradlew", .valued = "-p --project-dir -g --gradle-user-home --console", .verbs = EVERY_WORD,
      .inert = HELP " --offline -v -version --version --stop --status" },
    { "rustup", "rustup", .verbs = "install update", .groups = "toolchain component target", .subverbs = "install add",
      .inert = HELP, .suspect = "install add update" },
    { "deno", "deno", .valued = "-L --log-level", .verbs = "install i add update upgrade cache x",
      .suspect = SUSPECT_FOR_NODE },
    { NULL, "rye hatch", .valued = "-C --directory -P --project --python -c --config",
      .verbs = "install add sync update upgrade", .groups = "self tools", .subverbs = "install add update",
      .inert = "--dry-run", .suspect = SUSPECT_FOR_PYTHON },
    { "composer", "composer", .valued = "-d --working-dir",
      .verbs = "install i require r update u upgrade reinstall create-project", .groups = "global",
      .subverbs = "install require update", .inert = HELP " --dry-run",
      .suspect = "install require update create-project" },
    { "dotnet", "dotnet", .verbs = "restore", .groups = "add tool workload",
      .subverbs = "package install update restore", .inert = HELP, .suspect = SUSPECT_FOR_OTHERS },
    { "nix", "nix nix-env", .groups = "profile", .subverbs = "install add upgrade", .options = "-iA --install",
      .inert = HELP, .suspect = SUSPECT_FOR_OTHERS },
    { NULL, "brew port guix opam cabal stack luarocks tlmgr pecl pear vcpkg conan",
      .verbs = "install reinstall upgrade", .inert = HELP, .suspect = SUSPECT_FOR_OTHERS },
    { NULL, "snap flatpak", .verbs = "install refresh update try", .suspect = "install refresh update try" },
    { "apk", "apk", .valued = "-p --root -X --repository", .verbs = "add upgrade", .suspect = "add upgrade" },
    { NULL, "dnf dnf5 microdnf yum tdnf zypper aptitude nala apt-fast pkcon opkg pkg", .valued = "-c -o -t",
      .verbs = SYSTEM_VERBS, .suspect = SYSTEM_VERBS },
    { "pacman", "pacman yay paru", .options = PACMAN_OPTIONS, .suspect = PACMAN_OPTIONS },
    { "rpm", "rpm", .options = RPM_OPTIONS, .inert = "-q* --query", .suspect = RPM_OPTIONS },
    { "cpan", "cpan cpanm", .verbs = EVERY_WORD, .inert = HELP, .always_suspect = true },
    { "easy_install", "easy_install easy_install3 easy_install-*", .verbs = EVERY_WORD, .always_suspect = true },
    { NULL, "gdebi emerge xbps-install", .verbs = EVERY_WORD, .inert = HELP, .always_suspect = true },
    { "tasksel", "tasksel", .verbs = "install", .always_suspect = true },
};

const char unjudged_manager_places[] = "/usr/local/go/bin";

static const struct manager *
manager_named(const char *program)
{
    for (size_t i = 0; i < COUNT(managers); i++)
        if (text_among(program, managers[i].programs))
            return &managers[i];
    return NULL;
}

static bool
only_asks(strv args)
{
    return command_has(args, HELP " -v -V --version");
}

/* After a package, the option may be meant for that package's program. */
static bool
asks_for_help(struct command_start start, strv args)
{
    return !start.object && args.n > 0 && text_among(args.v[args.n - 1], HELP);
}

static bool
is_install(const struct manager *manager, strv args)
{
    const struct command_start start = command_start_of(args, manager->valued);
    if (command_has(args, manager->inert))
        return false;
    if (command_has(args, manager->options))
        return true;
    if (!start.verb)
        return manager->without_verb && !only_asks(args);

    if (text_among(start.verb, manager->groups) && text_among(start.object, manager->subverbs))
        return true;
    if (manager->also && manager->also(start, args))
        return true;
    if (text_among(EVERY_WORD, manager->verbs))
        return true;
    return text_among(start.verb, manager->verbs) && !asks_for_help(start, args);
}

const char *
unjudged_manager_named(const char *program)
{
    const struct manager *manager = manager_named(program);
    if (!manager)
        return NULL;
    if (!manager->family)
        return program;
    return manager->family;
}

bool
unjudged_manager_installs(const char *program, strv args)
{
    const struct manager *manager = manager_named(program);
    return manager && is_install(manager, args);
}

bool
unjudged_manager_may_install(const char *program, strv args)
{
    const struct manager *manager = manager_named(program);
    if (!manager)
        return false;
    if (manager->always_suspect || command_has(args, manager->suspect))
        return true;
    return is_install(manager, args);
}

const char *
unjudged_manager_offline(const char *program, strv args)
{
    const struct manager *manager = manager_named(program);
    if (!manager || !text_among(command_start_of(args, manager->valued).verb, manager->builds))
        return NULL;
    return manager->offline;
}

const char *
unjudged_manager_programs(size_t row)
{
    if (row >= COUNT(managers))
        return NULL;
    return managers[row].programs;
}
