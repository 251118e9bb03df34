"""PDM. The machine's configuration names the local registry."""

from harness import layers, packages
from harness.image import base_image
from harness.managers.base import APP, Manager
from harness.registry import OLD

HOME = "/opt/pdm"
CONFIG = "/etc/xdg/pdm/config.toml"
RELEASES = "pdm==2.29.4 'hishel[httpx2]==1.4.0' pipenv==2026.14.2"


def install(guest):
    guest.root(
        f"python3 -m venv --without-pip {HOME} && "
        f"/opt/newest/bin/pip --python {HOME} install -q --no-cache-dir {RELEASES}",
        timeout=900,
    )


class PythonProjectManager(Manager):
    """One that keeps its environment in the project."""

    ecosystem = "pip"
    python = f"{HOME}/bin/python"

    def layers(self):
        return [layers.layer("pdm_2.29_pipenv_2026.14", [base_image()], install, False, machine_network=True)[0]]

    def publish(self, registry, name, version="1.0.0", age=OLD, needs=(), code=False):
        registry.pip(name, version, age, requires=[f"{each}>=1,<2" for each in needs], source=code)

    def add_foreign(self, guest, registry, name):
        filename, content = packages.wheel(name, "1.0.0")
        return self.add(registry.serve(f"/elsewhere/{filename}", content))

    def version(self, guest, name):
        found = list(guest.path(APP).glob(f".venv/lib/*/site-packages/{name}-*.dist-info"))
        return found[0].stem.split("-")[1] if found else None

    def uninstall_all(self, guest):
        guest.ok(f"cd {APP}/.venv/lib/*/site-packages && rm -rf *.dist-info [a-z]*.py")

    def new_environment(self, guest):
        """The managers take much longer to make one."""
        guest.ok(f"python3 -m venv --without-pip {APP}/.venv")

    def write_members(self, guest, needs):
        for name, requires in (("first", ["second", needs]), ("second", [])):
            for path, text in packages.python_project(name, requires=requires).items():
                guest.write(f"{APP}/{name}/{path}", text)


class Pdm(PythonProjectManager):
    id = program = "pdm"
    path = f"{HOME}/bin/pdm"
    files = ("pyproject.toml", "pdm.lock")
    locked_install = "pdm sync"
    untouched = ("pdm run echo hello", "hello")
    machine_wide = "pdm add -g NAME"

    def prepare(self, guest, registry, gated):
        guest.path("/usr/bin/pdm").symlink_to(self.path)
        guest.write(CONFIG, f'check_update = false\n[pypi]\nurl = "{registry.url}/simple"\n')

    def new_project(self, guest, more=""):
        manifest = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n'
        guest.write(f"{APP}/pyproject.toml", f"{manifest}\n[tool.pdm]\ndistribution = false\n{more}")
        self.new_environment(guest)

    def add(self, name, version=None):
        return f"pdm add {name}=={version}" if version else f"pdm add {name}"

    def new_workspace(self, guest, needs):
        self.new_project(guest, '[tool.pdm.workspace]\nmembers = ["first", "second"]\n')
        self.write_members(guest, needs)
        return "pdm install"


PDM = Pdm()
MANAGERS = [PDM]
