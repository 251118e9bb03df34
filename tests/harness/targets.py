"""Targets for bundles that are not the usual guest: BusyBox with musl, an old glibc, and arm64 under qemu-user."""

import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from harness.guest import Guest
from harness.image import CACHE, apt_sources, locked, output
from harness.layers import URL

NATIVE = output("dpkg", "--print-architecture")


def cached(name, fill):
    root = CACHE / f"target-{name}"
    with locked(root):
        if not (root / ".ready").exists():
            shutil.rmtree(root, ignore_errors=True)  # its mounts were in a namespace that has ended
            fill(root)
            (root / ".ready").touch()
    return root


def unpack(root, *packages):
    """Debian's packages, without their dependencies. None of their scripts is run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        download = f"apt-get download -qq {' '.join(packages)}"
        subprocess.run(f"{download} || {{ apt-get update -qq && {download}; }}", shell=True, cwd=folder, check=True)
        for deb in Path(folder).iterdir():
            subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)


def bootstrap(root, suite, *options):
    archive = next(line for line in apt_sources() if "-" not in line.split()[2]).split()[1]
    argv = ["mmdebstrap", "--quiet", '--aptopt=Acquire::Check-Valid-Until "false"', *options, suite, root, archive]
    subprocess.run(["unshare", "--mount", *argv], check=True)


def fill_busybox(root):
    unpack(root, "busybox-static", "musl")
    for name in ("proc", "dev", "etc/profile.d", "tmp", "root", "home/agent", "sbin", "usr/sbin", "run", "var"):
        (root / name).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    shutil.chown(root / "home/agent", 1000, 1000)
    subprocess.run(["chroot", root, "/bin/busybox", "sh", "-c", "/bin/busybox --install -s /bin"], check=True)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nagent:x:1000:1000::/home/agent:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nagent:x:1000:\n")
    (root / "bin/bash").write_text('#!/bin/sh\nrm /bin/bash\nexec sh "$@"\n')  # for the guest's boot alone
    (root / "bin/bash").chmod(0o755)


class BusyBoxGuest(Guest):
    """No glibc, sudo or apt, as on Alpine. Debian has no Python or Node for musl, so only their settings are here."""

    PIP_CONF = f"[global]\nindex-url = {URL}/simple/\n"

    def __init__(self):
        super().__init__(cached("busybox", fill_busybox))
        self.write("/etc/pip.conf", self.PIP_CONF)
        self.env["NPM_CONFIG_REGISTRY"] = f"{URL}/npm/"

    def prefix(self, user):
        number, home = (0, "/root") if user == "root" else (1000, "/home/agent")
        variables = [f"{name}={value}" for name, value in {**self.env, "HOME": home}.items()]
        return [*self.entry(), f"--setuid={number}", f"--setgid={number}", "env", "-i", *variables]

    def argv(self, command, user="agent", env=None):
        return [
            *self.prefix(user),
            *(f"{name}={value}" for name, value in (env or {}).items()),
            "sh",
            "-c",
            f"cd; {command}",
        ]


def debian_11():
    options = ["--variant=apt", "--include=passwd sudo python3-pip python3-venv", "--dpkgopt=force-unsafe-io"]
    return cached("bullseye", lambda root: bootstrap(root, "bullseye", *options))


def add_qemu(guest, with_glibc):
    """WITH_GLIBC, the guest also gets arm64's libraries, and its sudo becomes arm64's, which only root can run."""
    qemu = cached("qemu", lambda root: unpack(root, "qemu-user-static")) / "usr/bin/qemu-aarch64-static"
    guest.write("/usr/bin/qemu", qemu.read_bytes(), 0o755)
    if not with_glibc:
        return
    options = ["--variant=extract", "--architectures=arm64", "--include=sudo libapt-pkg6.0"]
    arm = cached("arm64", lambda root: bootstrap(root, "bookworm", *options))
    for folder in ("lib/aarch64-linux-gnu", "usr/lib/aarch64-linux-gnu", "usr/libexec/sudo"):
        subprocess.run(["cp", "-aT", arm / folder, guest.path(f"/usr/{folder.removeprefix('usr/')}")], check=True)
    guest.write("/usr/lib/sudo.arm64", (arm / "usr/bin/sudo").read_bytes(), 0o4755)
    guest.write("/usr/bin/sudo", '#!/bin/sh\nexec /usr/bin/qemu -0 sudo /usr/lib/sudo.arm64 "$@"\n', 0o755)
    guest.write("/etc/apt/apt.conf.d/00arch", f'APT::Architecture "{NATIVE}";\n')
    guest.root("ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 /usr/lib; rm /usr/sbin/visudo")


def under_qemu(bundle, folder):
    """A copy of BUNDLE in which a script hands each program to qemu, so that the kernel needs no handler for arm64."""
    script = b'#!/bin/sh\nexec /usr/bin/qemu -0 "$0" "$(/usr/bin/realpath "$0").arm64" "$@"\n'
    copy = folder / "emulated.tar.gz"
    with tarfile.open(bundle) as old, tarfile.open(copy, "w:gz", compresslevel=1) as new:
        for member in old:
            content = old.extractfile(member).read() if member.isfile() else b""
            program = "/lib/ld-" in member.name or not (".so" in member.name or "/lib/" in member.name)
            if program and content.startswith(b"\x7fELF"):
                launcher = tarfile.TarInfo(member.name)
                launcher.mode, launcher.size = member.mode, len(script)
                new.addfile(launcher, io.BytesIO(script))
                member.name += ".arm64"
            new.addfile(member, io.BytesIO(content))
    return copy
