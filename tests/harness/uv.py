"""Projects for uv, and the uv behind the wrapper as the oracle."""

import json

BARE = "/usr/local/bin/uv"


def project(dependencies=(), more="", name="app"):
    head = f'[project]\nname = "{name}"\nversion = "1.0.0"\nrequires-python = ">=3.9"\n'
    return f"{head}dependencies = {json.dumps(list(dependencies))}\n{more}"


def index(url, name=None, **flags):
    lines = [f'name = "{name}"'] * bool(name) + [f'url = "{url}"'] + [f"{flag} = true" for flag in flags]
    return "\n[[tool.uv.index]]\n" + "\n".join(lines) + "\n"


def allow(guest, *sources):
    listed = ", ".join(f'{{ url = "{source.url}/simple"; }}' for source in sources)
    guest.policy(f"pip = {{ sources = ( {listed} ); }};")


def installed(guest, folder="app"):
    """As {name: version}, in the project's environment."""
    found = guest.path(f"/home/agent/{folder}").glob(".venv/lib/*/site-packages/*.dist-info")
    return dict(each.name.removesuffix(".dist-info").split("-") for each in found)


def same_as_bare(guest, files, commands, bare_env=None, env=None):
    """Runs the COMMANDS on FILES through the gate in "app", and past it in "bare". Both must leave the same files."""
    for folder, uv, variables in (("app", "uv", env), ("bare", BARE, (env or {}) | (bare_env or {}))):
        for path, text in files.items():
            guest.write(f"/home/agent/{folder}/{path}", text)
        for command in commands:
            guest.ok(f"cd {folder} && {uv} {command}", env={"UV_CACHE_DIR": f"/tmp/{folder}", **(variables or {})})

    def written(folder):
        paths = guest.ok(f"cd {folder} && find . -name .venv -prune -o -type f -print").out.split()
        return {path: guest.path(f"/home/agent/{folder}/{path}").read_bytes().decode() for path in paths}

    assert written("app") == written("bare")
    assert installed(guest) == installed(guest, "bare")
