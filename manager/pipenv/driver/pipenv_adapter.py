"""pipenv's adapter; see manager/pip/driver/adapter.h.

pipenv resolves in one process, and installs with a pip in another. This asks the gate before either starts, and sends
both to the gate's index. The Pipfile and the lock keep the sources' own URLs.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import runpy
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import pkgwicket_adapter as gate
from pkgwicket_adapter import around, find

PATCHES = os.path.join(gate.HERE, "pipenv_patches.py")
NAME = r"(?P<name>[\w.-]+)(?:\[[^]]*\])?"
PIN = re.compile(NAME + r"\s*===?\s*(?P<version>[\w.+!-]+)(?![\w.+!*,-])")
FOREIGN = re.compile(
    rf"(?:-e\s+)?[\"']?(?:{NAME}\s*@\s*)?(?P<source>(?:https?://|ftp://|(?:git|hg|svn|bzr)\+)[^\s\"']+)"
)
SITES = "lib*/p*y*/*-packages"

patches = runpy.run_path(PATCHES)
registries: dict[str, str] = {}  # the URL of each, by its path at the gate
indexes: dict[str, str] = {}  # the gate's URL for each source's


@contextlib.contextmanager
def ending_when_stopped() -> Iterator[None]:
    """pipenv then puts its files back, and prints no traceback."""
    try:
        yield
    except gate.Stopped:
        sys.exit(1)


def registry_of(source: Any) -> str | None:
    """None stands for the upstream, which replaces pipenv's default."""
    url: str = patches["plain"](source["url"])
    return None if find("pipenv.utils.internet:is_pypi_url")(url) else url


def at_gate(source: Any) -> Any:
    if source["url"].startswith("file:"):
        return source
    url = gate.index_url(registry_of(source), f"pipenv's source {source.get('name')}")
    if not url:
        return source
    indexes[patches["plain"](source["url"])] = url
    return {**source, "url": url, "verify_ssl": True}


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@functools.lru_cache(maxsize=None)  # noqa: UP033
def first_pins(project: Any) -> set[tuple[str, str]]:
    """This is first called before pipenv changes the lock."""
    pins: set[tuple[str, str]] = set()
    with contextlib.suppress(Exception):  # pipenv says what is wrong with the lock, if it needs that
        for category, entries in project.lockfile.content.items() if project.lockfile.any_exists else ():
            for name, entry in entries.items() if category != "_meta" else ():
                if entry.get("version", "").startswith("=="):
                    pins.add((normal(name), entry["version"].lstrip("=")))
    gate.announce_pins([gate.release(*each) for each in pins], None)
    return pins


def judge_foreign(lines: Iterable[str]) -> None:
    for line in lines:
        found = FOREIGN.match(line.strip())
        if not found:
            continue
        source = found["source"].rstrip(";")
        pin = gate.judge_source(source)
        hashes = re.findall(r"--hash=sha256:(\w+)", line)
        if pin and hashes and pin not in hashes:
            gate.check_commit(source, hashes[0])


def judge_pins(project: Any, lines: Iterable[str], source: Any) -> None:
    pins = {(normal(found["name"]), found["version"]) for found in map(PIN.match, lines) if found}
    locked = pins & first_pins(project)
    for batch, is_locked in ((locked, True), (pins - locked, False)):
        if batch:
            gate.judge_releases([gate.release(*each) for each in sorted(batch)], registry_of(source), is_locked)


def watch_environment(python: str) -> None:
    prefix = os.path.dirname(os.path.dirname(os.path.abspath(python)))
    prefixes = [prefix]
    if not os.path.exists(os.path.join(prefix, "pyvenv.cfg")):
        prefixes += [os.path.join(prefix, "local"), site.getuserbase()]
    gate.watch_sites(prefixes, os.getcwd(), SITES)


def adapt_resolving() -> None:
    @around("pipenv.utils.resolver", "_build_resolver_request")
    def build_request(original: Any, **options: Any) -> Any:
        with ending_when_stopped():
            first_pins(options["project"])
            for source in options["sources"]:
                at_gate(source)
            judge_foreign(options["deps"].values())
        return original(**options)

    @around("pipenv.utils.resolver", "resolve")
    def start_resolver(original: Any, command: Any, *args: Any, **options: Any) -> Any:
        python, script, *arguments = command
        settings = json.dumps({"script": str(script), "registries": registries, "indexes": indexes})
        return original([python, PATCHES, settings, *arguments], *args, **options)

    @around("pipenv.utils.resolver", "_selected_backend_for_request")
    def choose_backend(original: Any, *args: Any, **options: Any) -> str:
        chosen = original(*args, **options)
        if chosen != "pip":
            print(f"pkgwicket: note: pipenv resolves with pip here, instead of with {chosen}.", file=sys.stderr)
        return "pip"


def adapt_installing() -> None:
    @around("pipenv.routines.install", "pip_install_deps")
    def install(original: Any, project: Any, *, deps: Any, sources: Any, **options: Any) -> Any:
        with ending_when_stopped():
            routed = [at_gate(source) for source in sources]
            judge_foreign(deps)
            # With several sources only pip knows which has a package, and the index judges that file.
            if len(sources) == 1 and routed != list(sources):
                judge_pins(project, deps, sources[0])
        return original(project, deps=deps, sources=routed, **options)

    @around(subprocess.Popen, "__init__")
    def start(original: Any, process: Any, args: Any, *more: Any, **options: Any) -> None:
        if isinstance(args, list) and len(args) > 1 and str(args[1]).endswith("__pip-runner__.py"):
            with ending_when_stopped():
                watch_environment(str(args[0]))
        original(process, args, *more, **options)


def fetch_nothing(*_: Any, **__: Any) -> None:
    """pipenv fetches ahead with a client and a cache of its own, which would go past the gate."""


def adapt() -> None:
    os.environ.pop("PKGWICKET_HANDED_OVER", None)  # that was meant for this process alone
    registries.update(gate.ask("registries")["registries"])
    patches["hide_gate"](registries)
    patches["route"](indexes)
    adapt_resolving()
    adapt_installing()
    around("pipenv.utils.prefetch", "prefetch_wheels")(fetch_nothing)
    around("pipenv.routines.lock", "_prefetch_index_manifests_if_enabled")(fetch_nothing)
