"""pnpm 10 and 12 in twin guests."""

from harness import layers
from harness.managers.pnpm import Pnpm

from bench import twins
from bench.work import COLD, FRESH, HOME, both

MANIFEST = """runuser -u agent -- sh -c 'echo "{\\"scripts\\":{\\"nothing\\":\\"true\\"}}" >~/package.json'"""


def site(managers):
    *upper, image = layers.local()
    return twins.local([*upper, *(layer for manager in managers for layer in manager.layers()), image])


def rows_of(pair, manager, lockfile):
    name = manager.program
    for guest in (pair.bare, pair.gated):
        guest.root(f"ln -sf {manager.prefix}/bin/* /usr/local/bin/")
    pair.bare.write(f"{HOME}/.npmrc", f"registry={pair.bare_mirror.url}/npm/\n")
    pair.gated.root("pkgwicket start")

    cold = f"{FRESH} {HOME}/{lockfile} {HOME}/.local/share/pnpm {HOME}/.bun; {MANIFEST}; {COLD}"
    yield f"{manager.id} add, cold", 1.1, *both(pair, f"{name} add {pair.npm}", before=cold)
    yield f"{manager.id} install, warm", 1.1, *both(pair, f"{name} install", before=FRESH)
    yield f"{manager.id} run", 1.02, *both(pair, f"{name} run nothing", repeat=5)


def local():
    return site([Pnpm(10), Pnpm(12)])


def rows(pair):
    for major in (10, 12):
        yield from rows_of(pair, Pnpm(major), "pnpm-lock.yaml")
