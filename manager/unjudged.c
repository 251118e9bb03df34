/* The package managers that the gate cannot judge, and the words with which each installs. */
#include "lib/command/plan.h"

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

bool
foreign_manager_installs(const char *program, strv args)
{
    bool bare = true; /* yarn and bundle install when they are given no verb */
    EACH (word, args)
        bare &= **word == '-' && !text_among(*word, "-v -V -h --version --help");
    if (bare && text_among(program, "yarn yarnpkg bundle bundler"))
        return true;
    for (size_t i = 0; i < COUNT(managers); i++) {
        if (!text_among(program, managers[i].programs))
            continue;
        EACH (word, args)
            if (text_among(*word, managers[i].verbs))
                return true;
        return !managers[i].verbs;
    }
    return false;
}
