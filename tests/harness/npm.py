"""What the tests of npm's projects share."""

import json

from harness import packages

PAST = "/usr/local/bin/npm"  # started past the wrappers
COMMIT = "git -c user.name=t -c user.email=t@example.org commit -qm x"


def project(guest, folder="", **manifest):
    guest.write(f"/home/agent/{folder}package.json", json.dumps({"name": "mine", "version": "1.0.0", **manifest}))


def version(guest, name, prefix="/home/agent"):
    path = guest.path(f"{prefix}/node_modules/{name}/package.json")
    return json.loads(path.read_text())["version"] if path.exists() else None


def major(guest):
    return int(version(guest, "npm", "/usr/local/lib").split(".")[0])


def lock(wanted, **entries):
    """The text of a lockfile for a package with the dependencies WANTED."""
    tree = {"": {"dependencies": wanted}} | {f"node_modules/{name}": entry for name, entry in entries.items()}
    return json.dumps({"lockfileVersion": 3, "packages": tree})


def entry(dist, number="1.0.0", url=None):
    return {"version": number, "resolved": url or dist["tarball"], "integrity": dist["integrity"]}


def tarball(name, number="1.0.0", **fields):
    return packages.npm_tarball({"name": name, "version": number, **fields})


def approve(guest, command, *words):
    guest.root(f"pkgwicket approve {guest.run(command).expect(75, *words).hold}")


def serve_repository(guest, registry, name):
    """Puts a git repository with the package NAME on the registry's host, and returns npm's URL for it."""
    guest.write(f"/srv/{name}/package.json", json.dumps({"name": name, "version": "1.0.0"}))
    guest.root(f"cd /srv/{name} && git init -q && git add . && {COMMIT} && git update-server-info")
    folder = guest.path(f"/srv/{name}/.git")
    for path in folder.rglob("*"):
        if path.is_file():
            registry.serve(f"/git/{name}.git/{path.relative_to(folder)}", path.read_bytes())
    return f"git+{registry.url}/git/{name}.git"
