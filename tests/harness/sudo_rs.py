"""Debian 13's sudo-rs, which runs on Debian 12 too. Its visudo does not, and is left out."""

import subprocess
import tempfile
from pathlib import Path

from harness import layers
from harness.image import apt_sources, base_image
from harness.targets import cached

SUITE = "trixie"
PROGRAM = "/usr/lib/cargo/bin/sudo"


def unpack(root):
    """apt gets lists of its own, so that this machine's stay as they are."""
    archive = next(line for line in apt_sources() if "-" not in line.split()[2]).split()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "lists/partial").mkdir(parents=True)
        (folder / "sources.list").write_text(f"deb {archive} {SUITE} main\n")
        settings = {
            "Dir::Etc::SourceList": folder / "sources.list",
            "Dir::Etc::SourceParts": "/dev/null",
            "Dir::State::Lists": folder / "lists",
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": folder,
            "Acquire::Languages": "none",
            "Acquire::Check-Valid-Until": "false",
        }
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "download", "sudo-rs"], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), root], check=True)


def add_program(guest):
    guest.write(PROGRAM, (cached("sudo-rs", unpack) / PROGRAM[1:]).read_bytes(), 0o4755)
    guest.root(f"ln -s {PROGRAM} /usr/bin/sudo-rs")


def beside(below):
    """The layers BELOW, with sudo-rs under the names that Debian gives it."""
    *upper, image = below
    return [*upper, layers.layer("with_sudo_rs", [base_image()], add_program, with_package=False)[0], image]


def switch(guest, name):
    """As on Ubuntu, where `sudo` is an alternative: NAME is sudo-rs or sudo.ws."""
    guest.root(
        "set -e; [ -e /usr/bin/sudo.ws ] || dpkg-divert --rename --divert /usr/bin/sudo.ws /usr/bin/sudo\n"
        f"update-alternatives --install /usr/bin/sudo sudo /usr/bin/{name} 50\n"
        f"update-alternatives --set sudo /usr/bin/{name}"
    )


def installed():
    """With pkgwicket, and with sudo-rs as `sudo`."""
    return layers.layer("installed_rs", beside(layers.installed()), lambda guest: switch(guest, "sudo-rs"))


def set_up():
    return layers.layer("setup_rs", installed(), lambda guest: guest.root("pkgwicket setup --user agent"))
