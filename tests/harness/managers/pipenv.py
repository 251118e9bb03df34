"""pipenv. It makes the Pipfile itself, with the index that the image's pip.conf names."""

from harness.managers.base import APP
from harness.managers.pdm import HOME, PythonProjectManager


class Pipenv(PythonProjectManager):
    id = program = "pipenv"
    path = f"{HOME}/bin/pipenv"
    files = ("Pipfile", "Pipfile.lock")
    locked_install = "pipenv sync"
    untouched = ("pipenv run echo hello", "hello")
    machine_wide = "pipenv install --system NAME"

    def prepare(self, guest, registry, gated):
        guest.path("/usr/bin/pipenv").symlink_to(self.path)

    def new_project(self, guest):
        self.new_environment(guest)

    def add(self, name, version=None):
        return f"pipenv install {name}=={version}" if version else f"pipenv install {name}"

    def new_workspace(self, guest, needs):
        self.write_members(guest, needs)
        return "pipenv install -e ./first -e ./second"

    @staticmethod
    def write_pipfile(guest, url, more=""):
        guest.write(f"{APP}/Pipfile", f'[[source]]\nurl = "{url}"\nverify_ssl = true\nname = "main"\n\n{more}')


PIPENV = Pipenv()
MANAGERS = [PIPENV]
