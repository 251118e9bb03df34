"""Twin guests that reach the real registries and differ in the gate alone, and the comparison of what is in them."""

import base64
import hashlib
import os
import stat
import struct
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

from harness.guest import PATH, Guest
from harness.image import base_image
from harness.layers import layer

NO_AGES = 'version = 1;\npip = { min_name_age = "0"; min_release_age = "0"; };\n'
NO_AGES += 'npm = { min_name_age = "0"; min_release_age = "0"; };\n'

File = namedtuple("File", "mode owner group content")


def describe_bytecode(path, content):
    """Bytecode has its source's time, which is that of the install, and marshal's output depends on what else the
    process has loaded. What counts is that Python will use it, and that tracebacks name the real source."""
    directory, _, name = path.rpartition("/__pycache__/")
    source = f"{directory}/{name.rsplit('.', 2)[0]}.py"
    if not os.path.exists(source):
        return "bytecode without a source"
    st = os.stat(source)
    return {
        "format": content[:8],
        "current": content[8:16] == struct.pack("<II", int(st.st_mtime), st.st_size),
        "names the stage": b"/var/cache/pkgwicket/" in content,
    }


def describe_record(path, content):
    """The order of its rows means nothing. An old pip records a script as it was before its first line was rewritten,
    where the gate records it as it is; so for a script, both of those count as right."""
    rows = set()
    for row in content.decode().splitlines():
        name, digest, _ = row.rsplit(",", 2)
        if digest and name.startswith("../../../bin/") and digest in script_digests(f"{path}/../../{name}"):
            row = f"{name},right"
        rows.add(row)
    return frozenset(rows)


def script_digests(path):
    script = Path(os.path.normpath(path))
    if not script.is_file():
        return []
    content = script.read_bytes()
    forms = (content, b"#!python\n" + content.partition(b"\n")[2])
    return ["sha256=" + base64.urlsafe_b64encode(hashlib.sha256(form).digest()).decode().rstrip("=") for form in forms]


def describe_content(path):
    with open(path, "rb") as file:
        content = file.read()
    if "/__pycache__/" in path:
        return describe_bytecode(path, content)
    if path.endswith(".dist-info/RECORD"):
        return describe_record(path, content)
    if len(content) < 600:
        return content
    return hashlib.sha256(content).hexdigest()


def walk(directory):
    for entry in os.scandir(directory):
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path)


def tree(guest, prefix, contents):
    """The type, mode, owner, group, and content or target of everything under PREFIX. CONTENTS keeps what was read."""
    root = str(guest.path(""))
    found = {}
    for entry in walk(root + prefix):
        st = entry.stat(follow_symlinks=False)
        key = (entry.path, st.st_ino, st.st_ctime_ns)
        if entry.is_symlink():
            contents[key] = os.readlink(entry.path)
        elif entry.is_file() and key not in contents:
            contents[key] = describe_content(entry.path)
        found[entry.path.removeprefix(root)] = File(stat.filemode(st.st_mode), st.st_uid, st.st_gid, contents.get(key))
    return found


def show_difference(name, bare, gated):
    if bare and gated and isinstance(bare.content, frozenset):
        bare, gated = (
            bare._replace(content=bare.content - gated.content),
            gated._replace(content=gated.content - bare.content),
        )
    return f"{name}\n   bare: {str(bare)[:700]}\n  gated: {str(gated)[:700]}"


class Twins:
    def __init__(self, bare, gated, prefix):
        self.bare, self.gated, self.prefix = bare, gated, prefix
        self.set_up = {}
        self.contents = {}

    def run(self, command, user="agent"):
        """In both at once."""
        started = [guest.start(command, user) for guest in (self.bare, self.gated)]
        return [Guest.finish(process, timeout=900) for process in started]

    def ok(self, command, user="agent"):
        bare, gated = self.run(command, user)
        assert bare.status == 0, f"without the gate: {command}\n{bare}"
        assert gated.status == 0, f"with the gate: {command}\n{gated}"
        return bare, gated

    def agree(self, command):
        """What COMMAND prints, which must be the same in both, as must its status."""
        bare, gated = self.run(command)
        assert (gated.status, gated.out) == (bare.status, bare.out), f"{command}\n{bare}\n{gated}"
        return gated.out

    def prints(self, command, text):
        bare, gated = self.ok(command)
        assert text in bare.out and gated.out == bare.out, f"{command}\n{bare}\n{gated}"

    def add_gate(self):
        folder = f"{self.prefix}/bin"
        self.gated.root("rm /etc/sudoers.d/agent")
        self.gated.policy(NO_AGES + (f'path = [ "{folder}" ];\n' if folder not in PATH else ""))
        self.gated.root("pkgwicket setup --user agent")
        self.set_up = self.differences()

    def differences(self):
        """Each path at which the trees differ, with what is there in each. Set-up's wrappers and settings do not
        count for as long as they stay as it left them."""
        bare, gated = (tree(guest, self.prefix, self.contents) for guest in (self.bare, self.gated))
        pairs = {name: (bare.get(name), gated.get(name)) for name in sorted(bare.keys() | gated.keys())}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1] and pair != self.set_up.get(name)}


def prepare(guest, prefix):
    path = PATH if f"{prefix}/bin" in PATH else f"{prefix}/bin:{PATH}"
    # Root's own pip would otherwise leave bytecode for whatever it imports. It still compiles what it installs.
    guest.env |= {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    rules = (
        f'Defaults env_keep += "*_proxy PYTHONDONTWRITEBYTECODE NODE_EXTRA_CA_CERTS"\nDefaults secure_path = {path}\n'
    )
    guest.write("/etc/sudoers.d/agent", f"{rules}agent ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    guest.root("rm -f /usr/lib/python3*/EXTERNALLY-MANAGED")
    guest.write(f"{prefix}/etc/npmrc", guest.read("/etc/npmrc"))


@contextmanager
def twins(toolchain=(), prefix="/usr/local", before=None):
    """BEFORE is a command that root runs in both while neither has the gate."""
    package = layer("package", [base_image()], Guest.install_package, machine_network=True)[0]
    with (
        Guest(*toolchain, base_image(), machine_network=True) as bare,
        Guest(package, *toolchain, base_image(), machine_network=True) as gated,
    ):
        both = Twins(bare, gated, prefix)
        prepare(bare, prefix)
        prepare(gated, prefix)
        if before:
            both.ok(before, "root")
        both.add_gate()
        yield both
