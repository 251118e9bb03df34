"""The three guests that each step runs in. Every run has a new one."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice

from harness.guest import Guest, Result
from harness.image import base_image
from harness.layers import layer

# Every other key has its default, the ages too.
POLICY = 'apt = { recommends = true; services = [ "redis-server", "memcached" ]; };\n'
FULL_SUDO = 'Defaults env_keep += "*_proxy SSL_CERT_FILE"\nagent ALL=(ALL) NOPASSWD: ALL\n'
GATED = {"root": "root", "gate-only": "agent"}  # the user of each side
TIME_LIMIT = 600
PORTS = range(900, 947)


@dataclass
class Outcome:
    run: Result
    check: Result

    def same_as(self, other):
        return (self.run.status, self.check.status, self.check.out) == (
            other.run.status,
            other.check.status,
            other.check.out,
        )


@dataclass
class Side:
    name: str
    layers: list
    user: str
    boot: str = ":"  # what root runs first

    @property
    def folder(self):
        return "/root/work" if self.user == "root" else "/home/agent/work"

    @contextmanager
    def guest(self, files):
        with Guest(*self.layers, machine_network=True) as guest:
            guest.env["UV_PYTHON_DOWNLOADS"] = "never"
            guest.root(self.boot)
            guest.ok(f"mkdir {self.folder}", self.user)
            for name, text in files.items():
                guest.write(f"{self.folder}/{name}", text, 0o755 if text.startswith("#!") else 0o644)
            yield guest

    def shell(self, guest, script):
        try:
            return guest.run(f"set -e; cd {self.folder}\n{script}", self.user, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            return Result(124, "", f"it has not ended after {TIME_LIMIT} s")

    def carry_out(self, step):
        with self.guest(step.files) as guest:
            run = self.shell(guest, step.as_in_a_dockerfile() if self.user == "root" else step.run)
            return Outcome(run, self.shell(guest, step.check))

    def check_alone(self, step):
        with self.guest(step.files) as guest:
            return self.shell(guest, step.check)

    def write_lockfile(self, step):
        """As it would have been a month ago, so that the default ages hold nothing in it."""
        with self.guest(step.files) as guest:
            day = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 30 * 86400))
            self.shell(guest, f"export npm_config_before={day} DAY={day}\n{step.locking}").expect(0)
            return guest.read(f"{self.folder}/{step.lockfile}")


def prepare_image(guest):
    guest.root("apt-get update -qq", timeout=TIME_LIMIT)
    index = re.search(r"^index-url = (.*)", guest.read("/etc/pip.conf"), re.M)
    if index:
        guest.write("/etc/uv/uv.toml", f'index-url = "{index[1]}"\n')


def set_up(guest, port):
    guest.policy(f"{POLICY}port = {port};\n", "50-work.conf")
    guest.root("pkgwicket setup --user agent")


def give_full_sudo(guest):
    guest.write("/etc/sudoers.d/agent", FULL_SUDO, 0o440)


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def sides(count):
    """The bare side, and COUNT pairs of gated ones. Guests share this machine's network, so each pair has a port of its
    own for the gate's index. The service is started first, as the entrypoint does. apt's lists are today's."""
    today = time.strftime("%Y%m%d")
    image = layer(f"lists{today}", [base_image()], prepare_image, with_package=False, machine_network=True)
    bare = layer(f"sudoer{today}", image, give_full_sudo, with_package=False)
    installed = layer(f"package{today}", image, Guest.install_package, machine_network=True)

    pairs = []
    for port in islice(filter(is_free, PORTS), count):
        gated = layer(f"port{port}at{today}", installed, partial(set_up, port=port), machine_network=True)
        pairs.append([Side(name, gated, user, "pkgwicket start") for name, user in GATED.items()])
    assert pairs, f"no port in {PORTS} is free"
    return Side("bare", bare, "agent"), pairs
