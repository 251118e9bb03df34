"""What uv installs from a lock is judged, and nothing else stands in its way."""

import pytest
from harness.uv import BARE, installed, project

APP = "/home/agent/app"


def lock_past_the_gate(guest, registry, dependencies, more="", verb="lock"):
    guest.write(f"{APP}/pyproject.toml", project(dependencies, more))
    guest.ok(f"cd app && UV_INDEX_URL={registry.url}/simple {BARE} {verb}")
    registry.requests.clear()
    return guest.read(f"{APP}/uv.lock")


@pytest.fixture
def multi(registry):
    registry.pip("multi")
    registry.pip("multi", age=1, tag="py311-none-any")


def test_a_wheel_that_was_added_late_stays_out_of_a_new_lock(guest, registry, multi):
    guest.write(f"{APP}/pyproject.toml", project())
    guest.ok("cd app && uv add multi && uv venv -q --clear && uv pip install --no-cache multi==1.0")
    lock = guest.read(f"{APP}/uv.lock")
    assert "127.0.0.1" not in lock and "py311" not in lock and installed(guest) == {"multi": "1.0"}
    assert not any("py311" in path for path in registry.requests)


@pytest.mark.parametrize("command", ["sync --locked", "run --frozen multi", "run --reinstall multi"])
def test_a_lock_that_has_such_a_wheel_installs_the_old_one(guest, registry, multi, command):
    lock = lock_past_the_gate(guest, registry, ["multi"])
    assert "py311" in lock
    guest.ok(f"cd app && uv {command.replace(' ', ' --no-cache ', 1)}")
    assert installed(guest) == {"multi": "1.0"} and guest.read(f"{APP}/uv.lock") == lock
    assert not any("py311" in path for path in registry.requests)


def test_it_is_held_where_no_other_file_fits(guest, registry):
    registry.pip("native", tag="py3-none-win_amd64")
    registry.pip("native", age=1)
    lock_past_the_gate(guest, registry, ["native"])
    for command in ("sync", "run native", "pip install native==1.0"):
        guest.run(f"cd app && uv {command}").expect(75, "(release-too-new)")
    assert installed(guest) == {}


def test_a_file_that_the_registry_has_deleted_is_not_fetched_and_stops_nothing(guest, registry):
    registry.pip("lib")
    deleted = registry.pip("lib", tag="py311-none-any")
    lock = lock_past_the_gate(guest, registry, ["lib"])
    registry.projects["lib"].remove(deleted)
    guest.ok("cd app && uv sync --frozen --no-cache")
    assert installed(guest) == {"lib": "1.0"} and guest.read(f"{APP}/uv.lock") == lock
    assert not any("py311" in path for path in registry.requests)


def test_what_uv_would_not_install_is_not_held(guest, registry):
    registry.pip("lib")
    registry.pip("novel", age=1)
    url = registry.pip("remote")["url"]
    dependencies = ["lib", f"remote @ {url} ; sys_platform == 'win32'"]
    lock_past_the_gate(guest, registry, dependencies, '[dependency-groups]\ndev = ["novel"]\n')
    guest.run("cd app && uv sync -q").expect(75, "(name-too-new)")
    guest.ok("cd app && pkgwicket check -- uv sync --no-dev && uv sync -q --no-dev")
    assert installed(guest) == {"lib": "1.0"}

    guest.ok(f"cd app && uv pip install lib \"remote @ {url} ; python_version < '3'\"")
    guest.run(f"cd app && uv pip install \"remote @ {url} ; python_version > '3'\"").expect(75, "(foreign-source)")
    assert installed(guest) == {"lib": "1.0"} and not any("remote" in path for path in registry.requests)


def test_an_installed_young_release_is_left_alone_unless_it_is_denied(guest, registry):
    registry.pip("lib", "1.0")
    registry.pip("lib", "1.1", age=2)
    registry.pip("novel", age=1)
    registry.pip("other")
    registry.pip("parent", requires=["lib>=1.1", "novel"])
    lock_past_the_gate(guest, registry, ["lib", "novel", "other"], verb="sync --no-install-package other")
    guest.ok(f"UV_INDEX_URL={registry.url}/simple {BARE} tool install novel")
    for command in ("sync", "pip install lib==1.1 novel", "pip install -U lib novel", "pip install parent"):
        assert "pkgwicket: hold" not in guest.ok(f"cd app && uv {command}").err
    assert installed(guest) == {"lib": "1.1", "novel": "1.0", "other": "1.0", "parent": "1.0"}
    guest.ok("uv tool install novel").expect(0, "already installed")

    for command in ("sync --reinstall", "pip install --reinstall lib==1.1"):
        guest.run(f"cd app && uv {command}").expect(75, "(release-too-new)")
    guest.policy('pip = { deny = [ "lib" ]; };')
    for command in ("sync", "pip install lib==1.1"):
        guest.run(f"cd app && uv {command}").expect(77, "(denied)")


@pytest.mark.parametrize(
    "command", ["version --bump patch", "version 2", "workspace metadata --sync", "check", "newverb"]
)
def test_no_verb_installs_a_denied_dependency(guest, registry, command):
    registry.pip("bad")
    lock = lock_past_the_gate(guest, registry, ["bad"])
    guest.policy('pip = { deny = [ "bad" ]; };')
    guest.run(f"cd app && uv {command}").expect(77, "(denied)")
    assert installed(guest) == {} and guest.log()[-1]["verdict"] == "refuse"
    assert guest.read(f"{APP}/uv.lock") == lock
    assert guest.ok("cd app && uv version").out == "app 1.0.0\n"


def test_a_verb_that_the_gate_does_not_know_resolves_through_it(guest, registry):
    registry.pip("lib", "1.0")
    lock = lock_past_the_gate(guest, registry, ["lib<2"])
    registry.pip("lib", "2.0")
    registry.pip("lib", "3.0", age=1)
    guest.ok("cd app && uv upgrade lib")
    assert '"lib<3"' in guest.read(f"{APP}/pyproject.toml") and guest.read(f"{APP}/uv.lock") == lock


def test_a_pin_that_passes_as_locked_survives_resolving(guest, registry):
    registry.pip("lib", "1.0")
    registry.pip("lib", "1.1", age=2)
    registry.pip("other")
    lock_past_the_gate(guest, registry, ["lib"])
    guest.policy('pip = { min_locked_age = "1d"; };')
    guest.ok("cd app && uv add other")
    assert installed(guest) == {"lib": "1.1", "other": "1.0"}


def test_a_preview_and_an_isolated_run_leave_no_lock(guest, registry):
    registry.pip("lib")
    guest.write(f"{APP}/pyproject.toml", project(["lib"]))
    guest.ok("cd app && uv sync --dry-run").expect(0, "+ lib==1.0")
    assert guest.ok("cd app && uv run --isolated lib").out == "lib 1.0\n"
    assert not guest.path(f"{APP}/uv.lock").exists() and installed(guest) == {}


def test_a_url_that_the_project_is_built_with_is_held_although_no_lock_has_it(guest, registry):
    url = registry.pip("backend")["url"]
    lock_past_the_gate(guest, registry, [], f'[build-system]\nrequires = ["backend @ {url}"]\n')
    guest.run("cd app && uv sync").expect(75, "(foreign-source)", url)
    assert registry.requests == []


def test_runs_that_start_together_leave_one_clean_lock(guest, registry):
    registry.pip("lib")
    guest.write(f"{APP}/pyproject.toml", project(["lib"]))
    runs = [guest.start("cd app && uv run lib") for _ in range(4)]
    assert [guest.finish(each).expect(0).out for each in runs] == ["lib 1.0\n"] * 4
    assert "127.0.0.1" not in guest.read(f"{APP}/uv.lock")


def test_a_lock_that_a_killed_run_left_with_the_gates_urls_is_restored(guest, registry):
    registry.pip("lib")
    lock = lock_past_the_gate(guest, registry, ["lib"])
    gate = "http://127.0.0.1:947/if-down-run-pkgwicket-start/pip/simple"
    guest.write(f"{APP}/uv.lock", lock.replace(f"{registry.url}/simple", gate))
    guest.ok("cd app && uv sync --frozen")
    assert guest.read(f"{APP}/uv.lock") == lock
