"""PDM's rows: a tree of wheels from the distant mirror, and a command that installs nothing."""

from contextlib import contextmanager

from harness import layers
from harness.managers.base import APP
from harness.managers.pdm import PDM

from bench import twins
from bench.work import COLD_GATE, both

EMPTY = f"rm -rf {APP}/.venv/lib/*/site-packages/*"
COLD = f"{EMPTY} /home/agent/.cache; {COLD_GATE}"


@contextmanager
def local(manager=PDM):
    *upper, image = layers.local()
    with twins.local([*upper, *manager.layers(), image]) as pair:
        for guest in (pair.bare, pair.gated):
            manager.prepare(guest, pair.mirror, gated=guest is pair.gated)
        pair.gated.root("pkgwicket start")
        for guest in (pair.bare, pair.gated):
            guest.ok(f"mkdir -p {APP}")
            manager.new_project(guest)
            guest.ok(f"cd {APP} && {manager.add(pair.pip)}", timeout=600)
        yield pair


def rows(pair):
    yield "pdm sync, cold", 1.1, *both(pair, "cd app; pdm sync", before=COLD)
    yield "pdm sync, warm", 1.1, *both(pair, "cd app; pdm sync", before=EMPTY)
    yield "pdm run true", 1.02, *both(pair, "cd app; pdm run true", repeat=2)
