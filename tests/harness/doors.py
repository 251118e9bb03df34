"""One install, typed at each of the gate's doors."""

import json
import shlex

from harness.guest import Result

COMMANDS = {
    "sudo pip": "sudo pip install",
    "wrapper pip": "pip install --user",
    "wrapper uv": "uv add",
    "index pip": "/home/agent/venv/bin/pip install",
    "index uv": "/usr/local/bin/uv pip install --python venv/bin/python",
    "sudo npm": "sudo npm install -g",
    "wrapper npm": "npm install",
    "index npm": "/usr/local/bin/npm install",
}
DOORS = [*COMMANDS, "tool pip", "tool npm"]
PROGRAMS = "/home/agent/{.local,.venv,venv}/bin /home/agent/node_modules/.bin /usr/local/bin"


class Door:
    """Versions are written as npm's, which pip takes too. The index door needs the fixture `venv`."""

    def __init__(self, name, guest, registry):
        self.name, self.guest = name, guest
        self.ecosystem = "npm" if "npm" in name else "pip"
        self.publish = getattr(registry, self.ecosystem)
        self.past_the_wrappers = name.startswith("index")
        guest.write("/home/agent/package.json", "{}")
        guest.write("/home/agent/pyproject.toml", '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\n')
        guest.root("pkgwicket start")

    def install(self, name, version=None):
        spec = name if version is None else f"{name}{'@' if self.ecosystem == 'npm' else '=='}{version}"
        if self.name in COMMANDS:
            return self.guest.run(f"{COMMANDS[self.name]} {shlex.quote(spec)}")
        params = {"ecosystem": self.ecosystem, "names": [spec]}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "install", "params": params})
        result = self.guest.ok("pkgwicket exec", stdin=request).json()["result"]
        return Result(result["status"], "", result["message"])

    def expect_stop(self, result, status, *words):
        """Past the wrappers the exit status is the manager's own, and it may break the gate's lines."""
        assert result.status if self.past_the_wrappers else result.status == status, result
        assert all(word in " ".join(result.err.split()) for word in words), result

    def installed(self, name):
        """The version that the package's program prints, or None."""
        out = self.guest.run(f"for folder in {PROGRAMS}; do $folder/{name} && break; done").out
        return out.split()[1] if out else None
