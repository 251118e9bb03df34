"""bun in twin guests."""

from harness.managers.bun import Bun

from bench import pnpm


def local():
    return pnpm.site([Bun()])


def rows(pair):
    return pnpm.rows_of(pair, Bun(), "bun.lock")
