"""The steps, from the TOML files beside this one."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

SUDO = re.compile(r"(?<!-v )\bsudo (-[EH] )*(?!-)")


@dataclass
class Step:
    kind: str  # its file's name
    name: str
    run: str  # as a contributing guide has it, with sudo
    check: str  # uses what was set up, in a new shell
    prints: str  # part of what the check prints without the gate
    files: dict = field(default_factory=dict)
    # A lockfile that the project would have committed: its name, and the command that writes it without the gate.
    lockfile: str = ""
    locking: str = ""

    @property
    def title(self):
        return f"{self.kind}/{self.name}"

    def as_in_a_dockerfile(self):
        return SUDO.sub("", self.run)


def load():
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, fields in tomllib.loads(path.read_text()).items():
            yield Step(path.stem, name, **fields)
