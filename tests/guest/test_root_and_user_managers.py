"""What root does for the managers that have their caller's rights runs nothing of the agent's choice."""

import pytest

NOTE_USER = "#!/bin/sh\nid -un >>/tmp/ran\n"


@pytest.fixture
def ran(guest):
    guest.write("/tmp/ran", "", 0o666)
    return lambda: set(guest.read("/tmp/ran").split())


def test_a_packages_program_called_cargo_is_held_as_setup_would_ask_it(guest, registry, ran):
    registry.npm("tool", bin={"cargo": "run.sh"}, files={"run.sh": NOTE_USER})
    guest.run("sudo npm install -g tool").expect(75, "(unsafe-files)", "/usr/local/bin/cargo")
    guest.root("pkgwicket setup")
    assert not ran()


def test_setups_cargo_starts_its_own_rustc_and_not_a_packages(guest, registry, ran):
    registry.npm("tool", bin={"rustc": "run.sh"}, files={"run.sh": NOTE_USER})
    guest.ok("sudo npm install -g tool")
    guest.write("/opt/rust/bin/cargo", "#!/bin/sh\nrustc\n", 0o755)
    guest.write("/opt/rust/bin/rustc", "#!/bin/sh\necho own >>/tmp/ran\n", 0o755)
    guest.root("PATH=$PATH:/opt/rust/bin pkgwicket setup")
    assert ran() == {"own"}


@pytest.mark.parametrize("variable", ["HOME=/home/agent", "RUSTUP_HOME=/home/agent/.rustup"])
def test_a_toolchain_of_the_agents_behind_roots_rustup_runs_as_the_agent(guest, ran, variable):
    guest.write("/usr/bin/cargo", '#!/bin/sh\nexec "${RUSTUP_HOME:-$HOME/.rustup}/cargo"\n', 0o755)
    guest.ok("mkdir .rustup && cat >.rustup/cargo && chmod +x .rustup/cargo", stdin=NOTE_USER)
    guest.root(f"{variable} pkgwicket setup --user agent")
    assert ran() == {"agent"}


def test_root_makes_no_link_for_a_package_that_is_laid_out_like_corepack(guest, registry):
    files = {f"dist/{name}.js": NOTE_USER for name in ("corepack", "yarn", "yarnpkg")}
    registry.npm("@other/corepack", bin={"tool": "dist/corepack.js"}, files=files)
    guest.write("/usr/bin/yarn", "#!/bin/sh\n", 0o755)
    guest.ok("sudo npm install -g @other/corepack")
    guest.run("sudo /usr/local/bin/tool enable yarn")
    assert not guest.path("/usr/local/bin/yarn").is_symlink() and not guest.log()[-1]["elevated"]
