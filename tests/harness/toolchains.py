"""Layers with other Pythons, other Nodes and a compiler. The first two come from conda-forge, through micromamba."""

import shutil
import subprocess

import pytest

from harness.image import CACHE, base_image
from harness.layers import layer


def from_conda_forge(name, prefix, *packages):
    def create(guest):
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not installed")
        made = guest.folder / "environment"
        options = ["--yes", "--quiet", "--always-copy", f"--root-prefix={CACHE / 'conda'}", f"--prefix={made}"]
        options += [f"--relocate-prefix={prefix}", "--override-channels", "--channel=conda-forge"]
        subprocess.run(["micromamba", "create", *options, *packages], check=True, timeout=900)
        # Debian's /usr/local/man is a link, which must stay one.
        guest.root(f"mkdir -p {prefix}")
        unpack = 'tar -cC "$0" . | tar -xC "$1" --keep-directory-symlink --no-overwrite-dir'
        subprocess.run(["sh", "-ec", unpack, made, guest.path(prefix)], check=True)
        guest.root(f"chmod -R go-w {prefix}")

    return layer(name, [base_image()], create, with_package=False)[:1]


def debian():
    """The image's own: Debian's Python, pip and npm in /usr, and a later npm in /usr/local."""
    return []


def local_python():
    """As in Docker's python images. It is old enough for pip 20.3."""
    return from_conda_forge("python39", "/usr/local", "python=3.9", "pip", "setuptools", "wheel")


def conda():
    """Its Node is new enough for the newest npm."""
    return from_conda_forge("conda", "/opt/conda", "python=3.13", "pip", "nodejs=26")


def npm(major):
    """That npm instead of the image's in /usr/local. From 11 on it comes with conda's Node."""
    below = conda() if int(major) >= 11 else []

    def install(guest):
        if below:
            guest.root("ln -s /opt/conda/bin/node /usr/local/bin/node")
        own = "/usr/local/lib/node_modules/npm"
        guest.root(f"cp {own}/npmrc /tmp && npm install -g --silent --cache /dev/shm/npm npm@{major}", timeout=600)
        guest.root(f"mv /tmp/npmrc {own} && rm -rf /tmp/* /root/.npm")
        assert guest.ok("npm --version --cache /dev/shm/own").out.startswith(f"{major}.")

    return layer(f"npm{major}", [*below, base_image()], install, with_package=False, machine_network=True)[:-1]


def compiler():
    def install(guest):
        guest.root("apt-get update -qq", timeout=600)
        guest.root("apt-get install -y -qq --no-install-recommends g++ make python3-dev libnode-dev", timeout=900)

    return layer("compiler", [base_image()], install, with_package=False, machine_network=True)[:1]


def node_22():
    """With its headers, as nvm's and Docker's builds have them."""
    return from_conda_forge("node22_headers", "/opt/node", "nodejs=22")


def libraries():
    """The compiler, and the headers of what some source distributions link."""

    def install(guest):
        guest.root("apt-get install -y -qq --no-install-recommends libpq-dev libyaml-dev", timeout=900)

    below = [*compiler(), base_image()]
    return layer("libraries", below, install, with_package=False, machine_network=True)[:-1]


def unjudged_managers():
    """Go in /usr/local/go, as its own instructions have it, and Debian's RubyGems and Bundler."""

    def install(guest):
        guest.root("apt-get update -qq", timeout=600)
        guest.root("apt-get install -y -qq --no-install-recommends golang-go ruby-bundler", timeout=900)
        guest.root("mkdir -p /usr/local/go/bin && ln -s $(realpath /usr/bin/go) /usr/local/go/bin && rm /usr/bin/go")
        guest.root("rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin")

    return layer("go_and_ruby", [base_image()], install, with_package=False, machine_network=True)[:1]


def rust():
    """The machine's own cargo and rustc in /opt/rust, and its rustup if it has one."""

    def copy(guest):
        if not shutil.which("rustc"):
            pytest.skip("rustc is not installed")
        sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        target = guest.folder / "upper/opt/rust"
        target.mkdir(parents=True)
        files = "bin/cargo bin/rustc bin/rustdoc lib/lib* lib/rustlib/$(rustc --print host-tuple)"
        script = f'cd "$0" && (cp -al --parents {files} "$1" 2>/dev/null || cp -a --parents {files} "$1")'
        subprocess.run(["sh", "-ec", script, sysroot, target], check=True)
        if shutil.which("rustup"):
            shutil.copy(shutil.which("rustup"), target)

    return layer("rust", [base_image()], copy, with_package=False)[:1]
