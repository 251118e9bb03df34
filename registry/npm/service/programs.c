/* The managers that reach the index past the wrappers. */
#include "registry/npm/service/protocol.h"

const struct program npm_programs[] = {
    {
        /* It makes its title of "npm" and its operands, and so hides its options. npx's title is "npm exec". */
        .names = "npm",
        .agents = "npm/*",
        .installs = "install i in ins inst insta instal isnt* add ci ic clean-install install-* it cit sit "
                    "clean-install-test update up upgrade udpate dedupe ddp prune link ln uninstall un unlink remove "
                    "rm r fix",
        .runs = "exec x init innit create",
        .downloads = "pack cache",
        .groups = "audit",
        .verb_header = "npm-command",
        .own_packages = "npm",
    },
    {
        .names = "pnpm pn pnpm.cjs pnpm.mjs",
        .agents = "pnpm/*",
        .interpreters = "node nodejs",
        .installs = "add install i ci update up upgrade remove rm uninstall un dedupe deploy prune",
        .runs = "dlx create run exec test start",
        .downloads = "fetch",
        .own_packages = "pnpm",
    },
    {
        /* Whatever it runs may import a package that it then fetches. */
        .names = "bun bunx bun.exe bunx.exe",
        .agents = "Bun/*",
        .installs = "add a install i ci update remove rm",
        .runs = "*",
    },
    {
        /* Only yarn 1 reads npm's configuration. */
        .names = "yarn yarnpkg yarn.js",
        .agents = "yarn/*",
        .interpreters = "node nodejs",
        .installs = "install add upgrade upgrade-interactive remove",
        .runs = "create",
        .groups = "global",
    },
    { 0 },
};
