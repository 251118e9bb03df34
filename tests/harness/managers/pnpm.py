"""pnpm, and what its adapter shares with those of the other managers that have a package.json."""

import json

from harness import npm, toolchains
from harness.image import base_image
from harness.layers import layer
from harness.managers.base import APP, Manager
from harness.registry import OLD

VERSIONS = {9: "9.15.9", 10: "10.34.10", 11: "11.29.1", 12: "12.30.1"}


def layer_from_npm(name, specs):
    """Each of SPECS is installed under the prefix /opt/ that its key gives."""

    def install(guest):
        for prefix, spec in specs.items():
            options = f"--global --silent --prefix /opt/{prefix} --cache /dev/shm/npm"
            guest.root(f"npm install {options} {spec} && rm -rf /dev/shm/npm", timeout=900)

    return layer(name, [base_image()], install, with_package=False, machine_network=True)[:1]


class NodeManager(Manager):
    ecosystem = "npm"
    prefix: str
    project = {"name": "mine", "version": "1.0.0", "private": True, "scripts": {"hello": "echo hello there"}}

    def prepare(self, guest, registry, gated):
        guest.root(f"ln -s {self.prefix}/bin/* /usr/local/bin/")
        if not gated:
            guest.write("/home/agent/.npmrc", f"registry={registry.url}/npm/\n")

    def publish(self, registry, name, version="1.0.0", age=OLD, needs=(), code=False):
        fields = {"dependencies": dict.fromkeys(needs, "1")} if needs else {}
        if code:
            fields["scripts"] = {"postinstall": f"touch /tmp/built-{name} || true"}
        return registry.npm(name, version, age, **fields)

    def write(self, guest, name, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        guest.ok(f"mkdir -p $(dirname {APP}/{name}) && cat >{APP}/{name}", stdin=text)

    def add(self, name, version=None):
        return f"{self.program} add {name}@{version}" if version else f"{self.program} add {name}"

    def add_foreign(self, guest, registry, name):
        return self.add(registry.serve(f"/elsewhere/{name}.tgz", npm.tarball(name)))

    def version(self, guest, name):
        modules = guest.path(f"{APP}/node_modules")
        found = [*modules.glob(f".*/*/node_modules/{name}/package.json"), *modules.glob(f"{name}/package.json")]
        return json.loads(found[0].read_text())["version"] if found else None

    def uninstall_all(self, guest):
        guest.ok(f"rm -rf {APP}/node_modules")

    def add_members(self, guest, needs):
        self.write(guest, "packages/one/package.json", {"name": "one", "version": "1.0.0"})
        two = {"name": "two", "version": "1.0.0", "dependencies": {"one": "workspace:*", needs: "1"}}
        self.write(guest, "packages/two/package.json", two)


class Pnpm(NodeManager):
    program = "pnpm"
    path = "/usr/local/bin/pnpm"
    files = ("package.json", "pnpm-lock.yaml")
    locked_install = "pnpm install --frozen-lockfile"
    untouched = ("pnpm run hello", "hello there")
    machine_wide = "pnpm add -g NAME"

    def __init__(self, major):
        self.major, self.id, self.prefix = major, f"pnpm{major}", f"/opt/pnpm{major}"

    def layers(self):
        own = layer_from_npm(f"pnpm_{VERSIONS[self.major]}", {self.id: f"pnpm@{VERSIONS[self.major]}"})
        return own + (toolchains.node_22() if self.major == 11 else [])

    def prepare(self, guest, registry, gated):
        super().prepare(guest, registry, gated)
        if self.major == 11:
            guest.root("ln -s /opt/node/bin/node /usr/local/bin/node")
        home = "/home/agent/.local/share/pnpm"  # as `pnpm setup` has it
        guest.env["PNPM_HOME"] = home
        guest.env["PATH"] = f"{guest.ok('echo $PATH').out.strip()}:{home}:{home}/bin"

    def new_project(self, guest):
        self.write(guest, "package.json", self.project)
        if self.major >= 10:
            self.write(guest, "pnpm-workspace.yaml", "dangerouslyAllowAllBuilds: true\n")

    def new_workspace(self, guest, needs):
        self.write(guest, "pnpm-workspace.yaml", "packages:\n  - packages/*\n")
        self.add_members(guest, needs)
        return "pnpm install"


MANAGERS = [Pnpm(10), Pnpm(12)]
