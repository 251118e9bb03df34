/* The package managers that the gate cannot judge, and the words with which each installs. */
#include "lib/command/recognise.h"

static const struct {
    const char *programs, *verbs; /* NULL: whatever it is told */
} managers[] = {
    { "gem gem2* gem3*", "install i ins inst update" },
    { "bundle bundler", "install add update" },
    { "cargo", "install add binstall fetch update" },
    { "rustup", "install add update" },
    { "go", "install get" },
    { "snap flatpak", "install refresh update try" },
    { "conda mamba micromamba pixi", "install create update upgrade add" },
    { "yarn yarnpkg pnpm bun deno corepack", "add install i ci upgrade update up dlx x create prepare" },
    { "pipx poetry pdm pipenv rye hatch",
      "install add sync update upgrade inject run reinstall install-all upgrade-all" },
    { "brew port nix nix-env guix opam cabal stack luarocks tlmgr pecl pear vcpkg conan dotnet",
      "install reinstall upgrade -i -iA --install" },
    { "composer", "install require update create-project" },
    { "apk", "add upgrade" },
    { "dnf dnf5 microdnf yum tdnf zypper aptitude nala apt-fast pkcon opkg pkg",
      "install in reinstall groupinstall localinstall upgrade full-upgrade safe-upgrade dist-upgrade" },
    { "pacman yay paru", "-S -Sy -Syu -Syyu -Su -U --sync --upgrade" },
    { "rpm", "-i* -U* --install --upgrade" },
    { "easy_install easy_install3 easy_install-* cpan cpanm gdebi emerge xbps-install pnpx bunx tasksel", NULL },
};

static const char installing_without_verb[] = "yarn yarnpkg bundle bundler";

/* Nothing but options, and none that only asks for help. */
static bool
has_no_verb(strv args)
{
    EACH (word, args)
        if (**word != '-' || text_among(*word, "-v -V -h --version --help"))
            return false;
    return true;
}

static bool
has_one_of(strv args, const char *verbs)
{
    EACH (word, args)
        if (text_among(*word, verbs))
            return true;
    return false;
}

bool
unjudged_manager_installs(const char *program, strv args)
{
    if (text_among(program, installing_without_verb) && has_no_verb(args))
        return true;
    for (size_t i = 0; i < COUNT(managers); i++)
        if (text_among(program, managers[i].programs))
            return !managers[i].verbs || has_one_of(args, managers[i].verbs);
    return false;
}
