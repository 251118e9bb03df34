"""What the conformance tests need to know of one version of one manager. Commands run in the project, ~/app."""

from abc import ABC, abstractmethod

from harness.registry import OLD

APP = "/home/agent/app"


class Manager(ABC):
    id: str  # such as "yarn1"
    program: str  # as it is typed
    path: str  # of the real program, past the wrappers
    ecosystem: str  # its section of the policy

    files = ()  # the manifests and lockfiles that it writes; none if it has no projects
    locked_install = None  # the command that installs what the lockfile has, if it has one
    untouched: tuple  # a command that installs nothing, and what that prints
    machine_wide = None  # a command that installs NAME for the whole machine
    confines_scripts = True  # False if the gate cannot
    slow = False  # True leaves this version out of CI
    has_workspaces = True
    has_dependencies = True  # False if what it installs depends on nothing

    @abstractmethod
    def layers(self):
        """The guest layers that have the real program, to go directly over the image."""

    @abstractmethod
    def prepare(self, guest, registry, gated):
        """Puts the program on PATH. Without the gate it must use REGISTRY; with it, the same settings stand."""

    @abstractmethod
    def publish(self, registry, name, version="1.0.0", age=OLD, needs=(), code=False):
        """It needs any 1.x of the names in NEEDS. With CODE, its install tries to make /tmp/built-NAME."""

    @abstractmethod
    def new_project(self, guest):
        """An empty one, in which dependencies' install scripts are turned on."""

    @abstractmethod
    def add(self, name, version=None):
        """The command that adds that package and installs it."""

    @abstractmethod
    def add_foreign(self, guest, registry, name):
        """Serves a package that is in no registry, and gives the command that adds it."""

    @abstractmethod
    def version(self, guest, name):
        """The one that is installed for the project, or None."""

    @abstractmethod
    def uninstall_all(self, guest):
        """Removes what is installed, and leaves the project's files and the manager's cache."""

    def new_workspace(self, guest, needs):
        """A project with two members, of which one needs the other and NEEDS. Gives the command that installs it."""
        raise NotImplementedError
