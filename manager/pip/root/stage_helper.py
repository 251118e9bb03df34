"""The questions and chores that need the target's own Python. The runner runs this as a build user, in the sandbox.

It must work on Python 3.7 and later, and is started with -I -S, so that nothing installed runs beside it.
"""

from __future__ import annotations

import os
import site
import sys

SOURCE_SIZE_OFFSET = 12  # in a .pyc file: see PEP 552


def find_installed_packages() -> None:
    """Puts the site directories on the path, without running any .pth file or sitecustomize."""
    for name in ("addpackage", "execsitecustomize", "execusercustomize"):
        setattr(site, name, lambda *_: None)
    site.main()


def describe() -> None:
    find_installed_packages()
    library = os.path.dirname(os.__file__)
    print("site", site.getsitepackages()[0])
    for directory in sys.path:
        print("path", directory)
    for name in sys.builtin_module_names:
        print("builtin", name)
    if sys.prefix == sys.base_prefix and os.path.exists(os.path.join(library, "EXTERNALLY-MANAGED")):
        print("managed", library)


def remove_bytecode(stage: str) -> list[str]:
    """A wheel's own bytecode need not match any source. Returns the sources."""
    sources = []
    for directory, _, names in os.walk(stage):
        for name in names:
            path = os.path.join(directory, name)
            if os.path.basename(directory) == "__pycache__" and name.endswith(".pyc"):
                os.remove(path)
            elif name.endswith(".py"):
                sources.append(path)
    return sources


def allow_for_first_line(script: str, bytecode: str, staged_python: str, real_python: str) -> None:
    """Root will correct the interpreter in a script, and bytecode counts as stale unless it has its source's size."""
    with open(script, "rb") as file:
        if not file.readline().startswith(b"#!" + os.fsencode(staged_python)):
            return
    size = os.path.getsize(script) - len(os.fsencode(staged_python)) + len(os.fsencode(real_python))
    with open(bytecode, "r+b") as file:
        file.seek(SOURCE_SIZE_OFFSET)
        file.write(size.to_bytes(4, "little"))


def compile_all(stage: str, staged_site: str, real_site: str, prefix: str, python: str) -> None:
    """As pip would, but on every processor, and with the paths that the files will have."""
    import contextlib
    import py_compile
    import warnings

    warnings.simplefilter("ignore")
    sources = sorted(remove_bytecode(stage), key=os.path.getsize)
    workers = min(len(os.sched_getaffinity(0)), 1 + len(sources) // 16, 16)
    for worker in range(workers):
        if os.fork():
            continue
        try:
            for path in sources[worker::workers]:
                place = path.replace(staged_site, real_site, 1).replace(stage, prefix, 1)
                with contextlib.suppress(py_compile.PyCompileError):
                    bytecode = py_compile.compile(path, dfile=place, doraise=True)
                    if bytecode and os.path.dirname(path) == os.path.join(stage, "bin"):
                        allow_for_first_line(path, bytecode, os.path.join(stage, "bin/python"), python)
        finally:
            os._exit(0)
    for _ in range(workers):
        os.wait()


def fill_cache(cache: str, entries: list[str]) -> None:
    """pip fetches and builds a requirement's URL itself, unless its cache has a wheel for that URL."""
    import importlib
    import inspect
    import shutil

    find_installed_packages()
    wheel_cache = importlib.import_module("pip._internal.cache").SimpleWheelCache
    link = importlib.import_module("pip._internal.models.link").Link
    older = "format_control" in inspect.signature(wheel_cache).parameters
    wheels = wheel_cache(cache, None) if older else wheel_cache(cache)
    while entries:
        url, wheel, origin, *entries = entries
        directory = wheels.get_path_for_link(link(url))
        os.makedirs(directory, exist_ok=True)
        shutil.copy(wheel, directory)
        with open(os.path.join(directory, "origin.json"), "w") as file:
            file.write(origin)


def main(chore: str, *words: str) -> None:
    if chore == "describe":
        describe()
    elif chore == "compile":
        compile_all(*words)
    elif chore == "remove-bytecode":
        remove_bytecode(words[0])
    elif chore == "cache":
        fill_cache(words[0], list(words[1:]))
    else:
        sys.exit(f"no such chore: {chore}")


if __name__ == "__main__":
    main(*sys.argv[1:])
