import pytest
from harness import layers, sanitizers
from harness.guest import Guest
from harness.registry import Registry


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
