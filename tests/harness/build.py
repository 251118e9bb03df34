"""Builds the package inside a guest, for guests of another Debian release than this machine's. Prints its path."""

import subprocess
from pathlib import Path

from harness.guest import Guest
from harness.image import SUITE, base_image
from harness.layers import layer

SOURCE = Path(__file__).parents[2]


def copy_source(guest):
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=SOURCE, text=True).splitlines():
        guest.write(f"/src/{name}", (SOURCE / name).read_bytes(), (SOURCE / name).stat().st_mode & 0o777)


def add_tools(guest):
    guest.write("/src/dev", (SOURCE / "dev").read_bytes(), 0o755)
    guest.root("/src/dev deps", timeout=900)


if __name__ == "__main__":
    tools = layer("tools", [base_image()], add_tools, with_package=False, machine_network=True)
    with Guest(*tools, machine_network=True) as builder:
        copy_source(builder)
        built = builder.path(builder.root("/src/dev deb", timeout=900).out.splitlines()[-1])
        package = SOURCE / "build" / SUITE / built.name
        package.parent.mkdir(parents=True, exist_ok=True)
        package.write_bytes(built.read_bytes())
    print(package)
