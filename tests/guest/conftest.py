import json
import subprocess
from pathlib import Path

import pytest
from harness import layers, sanitizers
from harness.guest import Guest
from harness.image import locked
from harness.registry import Registry

BUILD = Path(__file__).resolve().parents[2] / "build/release"


@pytest.fixture
def guest(request):
    """A fresh guest that is set up for the user "agent". The service is down, as in a new container."""
    marker = request.node.get_closest_marker("layer")
    with Guest(*getattr(layers, marker.args[0] if marker else "set_up")()) as fresh:
        yield fresh
        assert not sanitizers.reports(fresh)


@pytest.fixture
def registry(guest):
    local = Registry(guest)
    yield local
    local.close()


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
