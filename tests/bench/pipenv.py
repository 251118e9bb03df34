"""pipenv's rows, like PDM's."""

from harness.managers.pipenv import PIPENV

from bench import pdm
from bench.work import both


def local():
    return pdm.local(PIPENV)


def rows(pair):
    yield "pipenv sync, cold", 1.1, *both(pair, "cd app; pipenv sync", before=pdm.COLD)
    yield "pipenv sync, warm", 1.1, *both(pair, "cd app; pipenv sync", before=pdm.EMPTY)
    yield "pipenv run true", 1.02, *both(pair, "cd app; pipenv run true", repeat=2)
