"""The changes to pipenv that need no answer from the gate. pipenv_adapter.py imports this.

As a program it takes settings in JSON, and then pipenv's arguments or those of its resolver. The resolver runs in the
project's Python.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import runpy
import subprocess
import sys
from typing import Any

PIP = "pipenv.patched.pip._internal"
PAGE = re.compile(r"(.+?)/+([\w.-]+)/")
LOOPBACK = re.compile(r"http://127\.0\.0\.1:\d+(/\S*)")
AFTER_VERSION = r"(?:-|\.tar|\.t[gb]z|\.zip|\.win|\.linux|\.macosx)"


def plain(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1).rstrip("/")


def hide_gate(registries: dict[str, str]) -> None:
    """pipenv reads pip's configuration as it was before set-up. REGISTRIES has a URL for each path at the gate."""
    configuration = importlib.import_module(f"{PIP}.configuration").Configuration
    is_default = importlib.import_module("pipenv.utils.internet").is_pypi_url
    read = configuration._normalized_keys

    def read_without_gate(self: Any, section: str, items: Any) -> Any:
        settings = read(self, section, items)
        for key in [key for key in settings if key.endswith("index-url")]:
            urls = LOOPBACK.sub(lambda url: registries.get(url[1], url[0]), settings[key])
            if urls != settings[key] and key.endswith(".index-url") and is_default(urls):
                del settings[key]
            else:
                settings[key] = urls
        return settings

    configuration._normalized_keys = read_without_gate


def route_pages(indexes: dict[str, str]) -> None:
    session = importlib.import_module(f"{PIP}.network.session").PipSession
    send = session.send

    def send_to_gate(self: Any, request: Any, **options: Any) -> Any:
        page = PAGE.fullmatch(request.url)
        index = indexes.get(plain(page[1])) if page else None
        if not page or not index:
            return send(self, request, **options)

        routed = request.copy()
        routed.url = f"{index}{page[2]}/"
        routed.headers.pop("Authorization", None)
        response = send(self, routed, **{**options, "proxies": {}})
        response.url = request.url
        # pipenv takes the hash of each link that has the version anywhere in it, and the gate's URL has digits.
        if "html" in response.headers.get("Content-Type", "") and b"#sha256=" in response.content:
            response._content = response.content.replace(index.encode(), b"")
        return response

    session.send = send_to_gate


def route_build_requirements(indexes: dict[str, str]) -> None:
    """pip starts another pip for them, with its own indexes as arguments."""
    start = subprocess.Popen.__init__

    def start_routed(process: Any, args: Any, *more: Any, **options: Any) -> None:
        if isinstance(args, list) and any(str(word).endswith("__pip-runner__.py") for word in args):
            args = [indexes.get(plain(str(word)), word) for word in args]
        start(process, args, *more, **options)

    subprocess.Popen.__init__ = start_routed  # type: ignore[method-assign, assignment]


def hash_from_page(sources: Any, requirement: Any, source: Any) -> Any:
    """Instead of PyPI's JSON API, which lists the same files."""
    version = importlib.import_module("pipenv.patched.pip._vendor.packaging.version")
    name = re.sub(r"[-_.]+", "-", requirement.name).lower()
    wanted = version.Version(next(iter(requirement.specifier)).version)
    headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
    response = sources.get_requests_session_for_source(source).get(f"{plain(source['url'])}/{name}/", headers=headers)

    hashes = set()
    for file in response.json()["files"] if response.ok else []:
        found = re.match(f"{name.replace('-', '[-_.]+')}-(.+?){AFTER_VERSION}", file["filename"], re.IGNORECASE)
        with contextlib.suppress(version.InvalidVersion, KeyError):
            if found and version.Version(found[1]) == wanted:
                hashes.add(file["hashes"]["sha256"])
    return sources._prepend_hash_types(hashes, "sha256")


def name_build_directory() -> None:
    """The gate knows a source build by the name that pip itself gives its directory."""
    directory = importlib.import_module(f"{PIP}.utils.temp_dir").TempDirectory
    make = directory._create
    directory._create = lambda self, kind: make(self, "install" if kind == "temp" else kind)


def route(indexes: dict[str, str]) -> None:
    """INDEXES has the gate's URL for each source's. pipenv still sees the source's, and writes that down."""
    route_pages(indexes)
    route_build_requirements(indexes)
    name_build_directory()
    sources = importlib.import_module("pipenv.utils.sources").Sources
    if not hasattr(sources, "get_hashes_from_pypi"):
        raise AttributeError("get_hashes_from_pypi")
    sources.get_hashes_from_pypi = hash_from_page


def run_resolver(script: str, registries: dict[str, str], indexes: dict[str, str]) -> None:
    runpy.run_path(script)["_ensure_modules"]()
    hide_gate(registries)
    route(indexes)
    runpy.run_path(script, run_name="__main__")


def run_pipenv(script: str | None, registries: dict[str, str]) -> None:
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)) if script else os.getcwd())
    with contextlib.suppress(ImportError, AttributeError):  # one that is laid out otherwise runs as it is
        hide_gate(registries)
    if script:
        runpy.run_path(script, run_name="__main__")
    else:
        runpy.run_module("pipenv", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    given = json.loads(sys.argv.pop(1))
    if "indexes" in given:
        run_resolver(given["script"], given["registries"], given["indexes"])
    else:
        run_pipenv(given["script"], given["registries"])
