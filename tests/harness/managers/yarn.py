"""yarn 1 and 4, and for the slow tests 2 and 3."""

import json
import re

from harness import layers, npm
from harness.image import base_image
from harness.managers.base import APP, Manager
from harness.registry import HOST, OLD

RELEASES = {1: "1.22.22", 2: "2.4.2", 3: "3.8.7", 4: "4.19.0"}
COREPACK = "0.34.7"


def program_of(major):
    return f"/opt/yarn{major}/bin/yarn"


def add_programs(guest):
    install = "npm install --global --silent --ignore-scripts --cache /dev/shm/npm --prefix"
    for major, release in RELEASES.items():
        guest.root(f"{install} /opt/yarn{major} {'yarn' if major == 1 else '@yarnpkg/cli-dist'}@{release}", timeout=600)
    guest.root(f"{install} /opt/corepack corepack@{COREPACK}", timeout=600)


def programs_layer():
    name = f"yarn_{'_'.join(RELEASES.values())}_corepack_{COREPACK}"
    return layers.layer(name, [base_image()], add_programs, with_package=False, machine_network=True)[0]


class Yarn(Manager):
    program = "yarn"
    path = "/usr/local/bin/yarn"
    ecosystem = "npm"
    files = ("package.json", "yarn.lock")
    untouched = ("yarn run greet", "hello from a script")

    def __init__(self, major, linker="node-modules"):
        self.major, self.linker = major, linker
        self.id = f"yarn{major}" + ("" if linker == "node-modules" else f"-{linker}")
        self.locked_install = "yarn install " + ("--frozen-lockfile" if major == 1 else "--immutable")
        self.machine_wide = "yarn global add NAME" if major == 1 else None

    def layers(self):
        return [programs_layer()]

    def prepare(self, guest, registry, gated):
        guest.root(f"ln -s {program_of(self.major)} {self.path}")
        if self.major == 1:
            guest.write("/home/agent/.yarnrc", f'registry "{registry.url}/npm/"\n')
            return
        settings = {"npmRegistryServer": f"{registry.url}/npm", "unsafeHttpWhitelist": [HOST], "enableScripts": True}
        settings |= {"enableTelemetry": False, "nodeLinker": self.linker}
        if self.major == 4:
            settings |= {"npmMinimalAgeGate": 0, "approvedGitRepositories": ["**"]}
        guest.write("/home/agent/.yarnrc.yml", json.dumps(settings))

    def publish(self, registry, name, version="1.0.0", age=OLD, needs=(), code=False):
        fields = {"scripts": {"postinstall": f"echo >/tmp/built-{name}; echo >built"}} if code else {}
        registry.npm(name, version, age, dependencies=dict.fromkeys(needs, "^1.0.0"), **fields)

    def new_project(self, guest, **fields):
        manifest = {"name": "app", "license": "ISC", "scripts": {"greet": "echo hello from a script"}, **fields}
        guest.write(f"{APP}/package.json", json.dumps(manifest, indent=2) + "\n")
        if self.major > 1 and not fields:
            guest.ok(f"cd {APP} && {self.empty_install()}")

    def empty_install(self):
        """yarn 2 and later run no script in a project that has never been installed."""
        return f"PKGWICKET_GATED=t:$$: {program_of(self.major)} install"

    def add(self, name, version=None):
        return f"yarn add {name}" + (f"@{version}" if version else "")

    def add_foreign(self, guest, registry, name):
        return f"yarn add {name}@{registry.serve(f'/elsewhere/{name}.tgz', npm.tarball(name))}"

    def version(self, guest, name):
        if self.linker != "pnp":
            return npm.version(guest, name, APP)
        path = guest.path(f"{APP}/.pnp.cjs")
        found = path.exists() and re.search(rf'\["{name}", \[\\?\n *\["(?:npm:([\d.]+))?', path.read_text())
        return (found[1] or "1.0.0") if found else None

    def uninstall_all(self, guest):
        guest.ok(f"cd {APP} && rm -rf node_modules .pnp.* .yarn/unplugged .yarn/install-state.gz")

    def new_workspace(self, guest, needs):
        self.new_project(guest, private=True, workspaces=["packages/*"])
        for name, wanted in (("one", {"two": "1.0.0", needs: "^1.0.0"}), ("two", {})):
            manifest = {"name": name, "version": "1.0.0", "dependencies": wanted}
            guest.write(f"{APP}/packages/{name}/package.json", json.dumps(manifest))
        return "yarn install"


MANAGERS = [Yarn(1), Yarn(4)]
