"""What is particular to bun. tests/guest/test_conformance.py has the rest."""

import os
import re
import signal

import pytest
from harness import advisories, npm
from harness.guest import wait_for
from harness.managers.base import APP
from harness.managers.bun import Bun
from test_conformance import site_for


@pytest.fixture
def site():
    with site_for(Bun()) as made:
        yield made


def write(site, name, content):
    site.manager.write(site.guest, name, content)


def lock(site):
    return site.files()["bun.lock"].decode()


def lock_as_from_the_public_registry(site):
    site.publish("first")
    site.publish("second")
    site.add("first").expect(0)
    write(site, "bun.lock", re.sub(r'"http://.*?"', '""', lock(site)))


def test_empty_urls_stay_empty_and_past_the_wrapper_none_is_the_gates(site):
    lock_as_from_the_public_registry(site)
    site.add("second").expect(0)
    assert '["first@1.0.0", "",' in lock(site) and f'"{site.registry.url}/npm/second/' in lock(site)

    site.publish("third")
    site.run("/usr/local/bin/bun add third").expect(0)
    assert "third@1.0.0" in lock(site) and "127.0.0.1" not in lock(site)
    site.guest.root("pkgwicket disable")
    assert not site.guest.root("find /home/agent /root -name .bunfig.toml").out


def test_the_lockfile_is_repaired_when_the_gate_is_killed(site):
    lock_as_from_the_public_registry(site)
    write(site, "package.json", {"dependencies": {"first": "1", "second": "1"}, "scripts": {"postinstall": "sleep 60"}})
    process = site.guest.start(f"cd {APP} && bun install")
    wait_for(lambda: "127.0.0.1" in lock(site))
    os.killpg(process.pid, signal.SIGKILL)
    site.guest.finish(process)
    wait_for(lambda: '["first@1.0.0", "",' in lock(site))


def test_bunx_is_judged_with_what_it_has_kept(site):
    site.publish("@team/tool", needs=["lib"])
    site.publish("lib")
    assert "tool 1.0.0" in site.run("bunx @team/tool").expect(0).out
    assert {each["name"] for each in site.guest.log()[-1]["installed"]} == {"@team/tool", "lib"}
    advisories.feed(site.guest, advisories.record("MAL-2025-3", "lib"))
    assert "tool 1.0.0" not in site.run("bun x @team/tool").expect(77, "MAL-2025-3").out


def test_what_a_program_imports_is_fetched_through_the_gate(site):
    site.publish("lib")
    site.publish("young", age=10)
    assert "lib 1.0.0" in site.run("bun -e 'require(\"lib\")'").expect(0).out
    assert site.run("bun -e 'require(\"young\")'").status != 0
    assert "/npm/young" in site.registry.requests and not [path for path in site.registry.requests if "young-" in path]


def test_its_own_settings_cannot_name_another_registry(site):
    site.publish("lib")
    other = "http://127.0.0.2:8401/npm/"
    site.run(f"bun add lib --registry {other}").expect(75, "foreign-source", other)
    site.run(f"BUN_CONFIG_REGISTRY={other} bun i lib").expect(75, "foreign-source", other)
    write(site, "bunfig.toml", f'[install.scopes]\nteam = {{ url = "{other}" }}\n')
    site.run("bun a @team/kit").expect(75, "foreign-source", other)
    assert not site.registry.requests
    site.run("bun add alias@npm:lib").expect(0)
    assert [each["name"] for each in site.guest.log()[-1]["installed"]] == ["lib"]


def test_a_dependencys_url_and_a_repository_are_held_until_approved(site):
    url = site.registry.serve("/elsewhere/stray.tgz", npm.tarball("stray"))
    site.registry.npm("carrier", dependencies={"stray": url})
    repository = npm.serve_repository(site.guest, site.registry, "cloned")
    for name, spec in (("stray", "carrier"), ("cloned", repository)):
        held = site.expect_stop(f"bun add {spec}", 75, name, "foreign-source")
        assert not [path for path in site.registry.requests if name in path]
        site.guest.root(f"pkgwicket approve {held.hold}")
        site.add(spec).expect(0)
        assert site.version(name) == "1.0.0" and "127.0.0.1" not in lock(site)


def test_the_callers_login_serves_a_private_mirror_and_the_lockfile_names_that(site):
    site.publish("lib")
    site.registry.authorization = ("Bearer secret",)
    write(site, "bunfig.toml", f'[install]\nregistry = {{ url = "{site.registry.url}/npm/", token = "secret" }}\n')
    site.add("lib").expect(0)
    before = lock(site)
    assert f'"{site.registry.url}/npm/lib/-/lib-1.0.0.tgz"' in before
    site.run("rm -rf node_modules ~/.bun && bun install --frozen-lockfile").expect(0)
    assert site.version("lib") == "1.0.0" and lock(site) == before


def test_a_binary_lockfile_is_never_passed_as_judged(site):
    site.publish("lib")
    write(site, "bun.lockb", "binary")
    site.guest.policy('unjudged_managers = "refuse";')
    site.expect_stop("bun add lib", 77, "lib", "unknown-ecosystem")
