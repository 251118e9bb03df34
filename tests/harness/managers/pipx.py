"""pipx, with each of its backends, and Debian's."""

from harness import layers, packages
from harness.image import base_image
from harness.managers.base import Manager
from harness.registry import OLD

RELEASE = "1.21.8"
HOME = "/home/agent/pipx"
SHARED = "/home/agent/pipx-shared"  # pipx's own pip, which it would otherwise fetch first
WITH_HOME = f"PIPX_HOME={HOME} PIPX_SHARED_LIBS={SHARED}"


def add_newest(guest):
    guest.root(
        "python3 -m venv --without-pip /opt/pipx-newest && "
        f"/opt/newest/bin/pip --python /opt/pipx-newest install -q --no-cache-dir pipx=={RELEASE}",
        timeout=600,
    )
    guest.ok(f"{WITH_HOME} PIP_NO_CACHE_DIR=1 /opt/pipx-newest/bin/pipx upgrade-shared && rm -rf {HOME}", timeout=600)


def add_debians(guest):
    guest.root("apt-get update -qq && apt-get install -y -qq --no-install-recommends pipx", timeout=600)
    guest.root("rm -rf /var/lib/apt/lists/*")
    guest.ok(f"python3 -m venv {SHARED}")


class Pipx(Manager):
    program = "pipx"
    ecosystem = "pip"
    untouched = ("pipx environment", "PIPX_HOME")
    machine_wide = "pipx install NAME"
    has_workspaces = False

    def __init__(self, name, backend=None, slow=False):
        """Debian's has no choice of backend."""
        self.id, self.backend, self.slow = name, backend, slow
        self.path = "/opt/pipx-newest/bin/pipx" if backend else "/usr/bin/pipx"
        if backend:
            self.machine_wide = "pipx install --global NAME"

    def layers(self):
        name, add = (f"pipx_{RELEASE}", add_newest) if self.backend else ("pipx_debian", add_debians)
        return layers.layer(name, [base_image()], add, with_package=False, machine_network=True)[:1]

    def prepare(self, guest, registry, gated):
        guest.env |= dict(each.split("=") for each in WITH_HOME.split())
        guest.ok(f"touch {SHARED}/bin/pip")  # or after 30 days it would be upgraded
        if self.backend:
            guest.path("/usr/bin/pipx").symlink_to(self.path)
            guest.env |= {"PIPX_DEFAULT_BACKEND": self.backend, "PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE": "1"}
        if not gated:
            guest.env["UV_DEFAULT_INDEX"] = f"{registry.url}/simple/"

    def publish(self, registry, name, version="1.0.0", age=OLD, needs=(), code=False):
        registry.pip(name, version, age, requires=[f"{each}>=1,<2" for each in needs], source=code)

    def new_project(self, guest):
        """It has none."""

    def add(self, name, version=None):
        return f"pipx install {name}=={version}" if version else f"pipx install {name}"

    def add_foreign(self, guest, registry, name):
        filename, content = packages.wheel(name, "1.0.0")
        return f"pipx install {registry.serve(f'/elsewhere/{filename}', content)}"

    def version(self, guest, name):
        found = list(guest.path(HOME).glob(f"venvs/*/lib/*/site-packages/{name}-*.dist-info"))
        return found[0].stem.split("-")[1] if found else None

    def uninstall_all(self, guest):
        guest.ok("pipx uninstall-all")


WITH_PIP, WITH_UV, DEBIANS = Pipx("pipx-pip", "pip", slow=True), Pipx("pipx-uv", "uv"), Pipx("pipx-debian", slow=True)
MANAGERS = [WITH_PIP, WITH_UV, DEBIANS]
