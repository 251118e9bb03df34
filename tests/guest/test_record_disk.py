"""What a record says was installed and removed, against what the managers themselves then report."""

import json

import pytest
from harness import npm, uv

PYTHON_LIST = "import importlib.metadata as m; print(*(d.name + '@' + d.version for d in m.distributions()))"


def listed(record, field):
    releases = [f"{each['name']}@{each['version']}" for each in record[field]]
    assert len(releases) == len(set(releases))
    return set(releases)


def changes(guest, command, status=0, **options):
    """Runs the command, which must leave one record, and returns what that lists as installed and as removed."""
    earlier = len(guest.log()) if guest.path("/var/log/pkgwicket/log.jsonl").exists() else 0
    guest.run(command, **options).expect(status)
    (record,) = guest.log()[earlier:]
    return listed(record, "installed"), listed(record, "removed")


def python_has(guest, python):
    return set(guest.ok(f'{python} -c "{PYTHON_LIST}"').out.split())


def digest(file):
    return "sha256:" + file["hashes"]["sha256"]


@pytest.fixture
def wheels(registry):
    files = {f"app@{number}": registry.pip("app", number, requires=["dep"]) for number in ("1.0", "2.0")}
    registry.pip("dep", tag="cp27-cp27m-win32")
    return files | {"dep@1.0": registry.pip("dep")}


@pytest.mark.parametrize("pip", ["pip", "sudo pip", "uv pip"])
def test_a_python_install_upgrade_and_removal(guest, wheels, venv, pip):
    own = pip == "uv pip"
    python = f"{venv}/python" if own else "/usr/bin/python3"
    env = {"VIRTUAL_ENV": "/home/agent/venv"} if own else {}
    before = python_has(guest, python)
    assert changes(guest, f"{pip} install -q app==1.0", env=env) == ({"app@1.0", "dep@1.0"}, set())
    assert python_has(guest, python) - before == {"app@1.0", "dep@1.0"}
    record = guest.log()[-1]
    assert record["hashes"] == {release: digest(wheels[release]) for release in ("app@1.0", "dep@1.0")}
    assert record["target"]["interpreter"] == python
    assert guest.path(record["target"]["path"] + "/app-1.0.dist-info").exists()

    assert changes(guest, f"{pip} install -q app==1.0", env=env) == (set(), set())
    assert changes(guest, f"{pip} install -q app==2.0", env=env) == ({"app@2.0"}, {"app@1.0"})
    assert changes(guest, f"{pip} uninstall -q {'' if own else '-y'} app", env=env) == (set(), {"app@2.0"})
    assert python_has(guest, python) - before == {"dep@1.0"}


def test_pip_is_followed_to_other_places_and_through_a_failure(guest, registry, wheels, venv):
    both = ({"app@2.0", "dep@1.0"}, set())
    guest.write("/home/agent/.config/pip/pip.conf", "[install]\nprefix = pre[fix]\n")
    assert changes(guest, "pip install app") == both
    assert guest.log()[-1]["target"]["path"].startswith("/home/agent/pre[fix]/")
    assert changes(guest, "rm .config/pip/pip.conf; pip install --target here app") == both

    # pip installs dep, and then finds a directory where app's module belongs.
    guest.write("/home/agent/shim/pip", f'#!/bin/sh\nexec {venv}/pip "$@"\n', 0o755)
    guest.ok("cd venv/lib/*/site-packages && mkdir -p app.py/in")
    assert changes(guest, "PATH=/usr/local/sbin:~/shim:/usr/bin pip install app", 1) == ({"dep@1.0"}, set())
    assert "dep@1.0" in python_has(guest, f"{venv}/python")


def test_a_uv_project(guest, registry, wheels):
    guest.write("/home/agent/p/pyproject.toml", uv.project(name="mine"))
    both = {"app@1.0", "dep@1.0"}
    assert changes(guest, "cd p && uv add -q app==1.0") == (both, set())
    assert uv.installed(guest, "p") == {"app": "1.0", "dep": "1.0"}
    record = guest.log()[-1]
    assert record["hashes"] == {release: digest(wheels[release]) for release in both}
    assert (record["target"]["project"], record["target"]["interpreter"]) == (
        "/home/agent/p",
        "/home/agent/p/.venv/bin/python",
    )
    assert changes(guest, "cd p && uv run true") == (set(), set())
    assert changes(guest, "rm -r p/.venv && uv sync -q --directory p") == (both, set())
    assert changes(guest, "cd p && UV_PROJECT_ENVIRONMENT=other uv run false", 1) == (both, set())
    assert changes(guest, "cd p && uv run --isolated app") == (both, set())
    assert changes(guest, "cd p && uv remove -q app") == (set(), both)


def test_uv_tools_and_scripts(guest, registry, wheels):
    old, new = {"app@1.0", "dep@1.0"}, {"app@2.0", "dep@1.0"}
    assert changes(guest, "uvx app") == (new, set())
    assert changes(guest, "uvx --no-cache app") == (new, set())
    guest.write("/home/agent/.config/uv/uv.toml", 'cache-dir = "/tmp/elsewhere"\n')
    assert changes(guest, "uv run --with app==1.0 app") == (old, set())
    guest.write("/home/agent/My_job.py", '# /// script\n# dependencies = ["app"]\n# ///\nimport app\n')
    assert changes(guest, "uv run My_job.py") == (new, set())
    assert changes(guest, "uv tool install -q app==1.0") == (old, set())
    assert changes(guest, "uv tool uninstall app") == (set(), old)


def test_an_npm_project_with_a_member(guest, registry):
    files = {f"ms@{number}": registry.npm("ms", number) for number in ("1.0.0", "2.0.0")}
    files["@s/app@1.0.0"] = registry.npm("@s/app", inside={"name": "ms", "version": "9.0.0"})
    npm.project(guest, workspaces=["member"], dependencies={"@s/app": "1", "alias": "npm:ms@2", "ms": "2"})
    npm.project(guest, "member/", name="member", dependencies={"ms": "1"})
    assert changes(guest, "npm install --silent") == (set(files), set())
    assert npm.version(guest, "ms", "/home/agent/member") == "1.0.0"
    record = guest.log()[-1]
    assert record["hashes"] == {release: dist["integrity"] for release, dist in files.items()}
    assert record["target"] == {"path": "/home/agent/node_modules", "interpreter": None, "project": "/home/agent"}

    assert changes(guest, "npm install --dry-run ms@1") == (set(), set())
    assert changes(guest, "npm ci") == (set(files), set())
    assert changes(guest, "npm uninstall @s/app") == (set(), {"@s/app@1.0.0"})


@pytest.mark.parametrize("command", ["sudo npm -g", "npm -g --prefix ~/own"])
def test_a_global_npm_package(guest, registry, command):
    dist = registry.npm("ms")
    registry.npm("app", "1.0.0", dependencies={"ms": "1"})
    registry.npm("app", "2.0.0")
    first = {"app@1.0.0", "ms@1.0.0"}
    assert changes(guest, f"{command} install app@1") == (first, set())
    assert guest.log()[-1]["hashes"]["ms@1.0.0"] == dist["integrity"]
    assert guest.path(guest.log()[-1]["target"]["path"] + "/app/node_modules/ms").exists()
    assert changes(guest, f"{command} install app@2") == ({"app@2.0.0"}, first)
    assert changes(guest, f"{command} uninstall app") == (set(), {"app@2.0.0"})


def test_npx_lists_its_own_packages_alone(guest, registry):
    registry.npm("ms")
    registry.npm("other")
    registry.npm("@s/app", dependencies={"ms": "1"})
    guest.ok(f"npx -y -p @s/app -c 'app && {npm.PAST} exec -y --call= --package=other -- other'")
    (record,) = (each for each in guest.log() if each["door"] == "wrapper")
    assert listed(record, "installed") == {"@s/app@1.0.0", "ms@1.0.0"}
    assert len(list(guest.path("/home/agent/.npm/_npx").iterdir())) == 2


@pytest.mark.parametrize("user, apt", [("agent", "sudo apt-get"), ("root", "apt-get")])
def test_apt(guest, registry, user, apt):
    registry.apt("ground", archive="vendor")
    for number in ("1.0", "2.0"):
        registry.apt("tool", number, depends="ground")
    registry.apt("broken", postinst="exit 1")
    registry.apt("blocked", pre_depends="broken")
    guest.root("apt-get update")

    def apt_changes(words, status=0):
        return changes(guest, f"{apt} -y {words}", status, user=user)

    assert apt_changes("install tool=1.0") == ({"tool@1.0", "ground@1.0"}, set())
    shown = guest.ok("apt-cache show ground | sed -n 's/^SHA256: //p'").out.strip()
    assert guest.log()[-1]["hashes"]["ground@1.0"] == f"sha256:{shown}" and guest.log()[-1]["ok"]
    assert apt_changes("install tool") == ({"tool@2.0"}, {"tool@1.0"})
    assert apt_changes("install --reinstall ground") == ({"ground@1.0"}, set())
    assert apt_changes("remove ground") == (set(), {"tool@2.0", "ground@1.0"})
    assert guest.log()[-1]["ok"]

    assert apt_changes("install blocked", 100) == ({"broken@1.0"}, set())
    assert (guest.log()[-1]["ok"], guest.log()[-1]["status"]) == (False, 100)
    assert guest.run("dpkg-query -Wf '${db:Status-Status}' broken").out == "half-configured"


@pytest.mark.slow
def test_five_thousand_packages_are_all_listed(guest, registry):
    entries = {f"package-{n}": npm.entry(registry.npm(f"package-{n}", bin={})) for n in range(5000)}
    wanted = dict.fromkeys(entries, "1.0.0")
    npm.project(guest, dependencies=wanted)
    guest.write("/home/agent/package-lock.json", npm.lock(wanted, **entries))
    assert changes(guest, "npm ci", timeout=900) == ({f"{name}@1.0.0" for name in entries}, set())
    assert "shortened" not in guest.log()[-1] and len(json.dumps(guest.log()[-1])) > 500000
