import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from harness import layers, sanitizers, toolchains
from harness.guest import Guest
from harness.image import locked
from harness.mirror import Mirror
from harness.registry import Registry

BUILD = Path(__file__).resolve().parents[2] / "build/release"


@pytest.fixture
def guest(request):
    """A fresh guest that is set up for the user "agent". The service is down, as in a new container."""
    marker = request.node.get_closest_marker("layer")
    usual = "installed" if "mirror" in request.fixturenames else "set_up"
    *upper, image = getattr(layers, marker.args[0] if marker else usual)()
    other_npm = toolchains.npm(os.environ["PKGWICKET_NPM"]) if os.environ.get("PKGWICKET_NPM") else []
    with Guest(*upper, *other_npm, image) as fresh:
        yield fresh
        assert not sanitizers.reports(fresh)


@pytest.fixture
def registry(guest):
    local = Registry(guest)
    yield local
    local.close()


@pytest.fixture
def mirror(guest):
    """The upstream, instead of `registry`. Its credentials are in network.conf, and the agent has none."""
    with closing(Mirror(guest)) as upstream:
        upstream.become_upstream()
        yield upstream


@pytest.fixture
def private(guest):
    """A source that wants a login, which neither the gate nor the agent has yet. The policy does not list it."""
    with closing(Mirror(guest, "private.example.org")) as source:
        yield source


@pytest.fixture
def venv(guest):
    """The bin folder of the agent's own virtual environment, with Debian's pip."""
    guest.ok("cp -r /opt/venv-template venv && sed -i 's,/opt/venv-template,/home/agent/venv,' venv/bin/pip*")
    return "/home/agent/venv/bin"


@pytest.fixture(scope="module")
def managers():
    """A guest with the real managers, and without the gate."""
    with Guest(*layers.local()) as guest:
        yield guest


@pytest.fixture(scope="module")
def ask():
    """Puts a list of questions to tests/unit/driver.c."""
    with locked(BUILD / "driver"):
        subprocess.run(["make", "-s", "-C", BUILD, "tests/driver"], check=True)

    def answers(questions):
        text = "".join(json.dumps(question) + "\n" for question in questions)
        output = subprocess.check_output([BUILD / "tests/driver"], input=text.encode())
        return [json.loads(line) for line in output.splitlines()]

    return answers
