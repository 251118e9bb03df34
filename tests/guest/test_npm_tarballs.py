"""Each tarball that npm asks for reaches the gate, whatever URL it has, and nothing else is rerouted."""

import json
from contextlib import closing

import pytest
from harness.npm import PAST, approve, entry, lock, major, project, serve_repository, tarball, version
from harness.registry import Registry

FRESH = "rm -rf node_modules .npm"


def elsewhere(name, number="1.0.0", host="public.example.org"):
    return f"https://{host}/{name}/-/{name}-{number}.tgz"


def test_a_lock_with_other_hosts_and_a_local_file_is_fetched_from_the_mirror(guest, mirror):
    one, two = mirror.npm("one"), mirror.npm("two")
    mirror.npm("new")
    guest.write("/home/agent/local.tgz", tarball("local"))
    wanted = {"one": "1", "two": "1", "local": "file:local.tgz"}
    project(guest, dependencies=wanted)
    entries = {"one": entry(one, url=elsewhere("one")), "two": entry(two, url=elsewhere("two", host="b.example.org"))}
    local = {"version": "1.0.0", "resolved": "file:local.tgz"}
    guest.write("/home/agent/package-lock.json", lock(wanted, **entries, local=local))
    guest.ok("npm install new")
    assert [version(guest, name) for name in ("one", "two", "new", "local")] == ["1.0.0"] * 4
    written = json.loads(guest.read("/home/agent/package-lock.json"))["packages"]
    assert written["node_modules/one"]["resolved"] == elsewhere("one")
    assert written["node_modules/new"]["resolved"] == f"{mirror.url}/npm/new/-/new-1.0.0.tgz"


@pytest.mark.parametrize("install", ["npm install", "sudo npm install -g"])
def test_a_dependencys_shrinkwrap_is_judged_and_fetched_from_the_mirror(guest, mirror, install):
    if major(guest) >= 12:
        pytest.skip("this npm reads no shrinkwrap")
    for name, number, age in (("good", "1.0.0", 400), ("early", "1.1.0", 2)):
        pins = lock({"lib": "1"}, lib=entry(mirror.npm("lib", number, age), number, elsewhere("lib", number)))
        mirror.npm(name, dependencies={"lib": "1"}, _hasShrinkwrap=True, files={"npm-shrinkwrap.json": pins})
    project(guest)
    assert guest.run(f"{install} early").expect(75, "(release-too-new)", '"lib" 1.1.0').hold
    guest.ok(f"{install} good")
    assert [path for path in mirror.requests if "/lib-" in path] == ["/npm/lib/-/lib-1.0.0.tgz"]


def test_a_scopes_source_on_another_host(guest, registry):
    with closing(Registry(guest, host="127.0.0.6")) as private:
        private.npm("@acme/kit", dependencies={"lib": "1"})
        private.npm("@acme/box", files={"node_modules/bad/package.json": '{"name": "bad", "version": "1.0.0"}'})
        registry.npm("lib")
        guest.policy(
            f'npm = {{ deny = [ "bad" ]; sources = ( {{ url = "{private.url}/npm/"; scope = "@acme"; }} ); }};'
        )
        project(guest)
        guest.run("npm install @acme/box").expect(77, "(denied)", '"bad"')
        guest.root("pkgwicket setup --user agent")
        for command in ("npm install @acme/kit", "npm ci", f"{PAST} ci"):
            guest.ok(f"{FRESH} && {command}")
            assert (version(guest, "@acme/kit"), version(guest, "@acme/box")) == ("1.0.0", None)


def test_a_registry_with_its_own_paths_for_tarballs(guest, registry):
    for name in ("@s/n", "real"):
        dist = registry.npm(name)
        content, _ = registry.files.pop(dist["tarball"].removeprefix(registry.url))
        dist["tarball"] = registry.serve(f"/download/{name}/1.0.0/0123abcd", content) + "?signature=1"
    project(guest, dependencies={"@s/n": "1", "other": "npm:real@1"})
    for command in ("npm install", "npm ci"):
        guest.ok(f"{FRESH} && {command}")
        assert (version(guest, "@s/n"), version(guest, "other")) == ("1.0.0", "1.0.0")

    project(guest, dependencies={"@s/n": "1"})
    assert guest.ok(f"{FRESH} package-lock.json && {PAST} install >&2 && node_modules/.bin/n").out == "@s/n 1.0.0\n"
    guest.policy('npm = { deny = [ "@s/n" ]; };')
    guest.run(f"{FRESH} && {PAST} ci").expect(1, "(denied)")
    assert version(guest, "@s/n") is None


@pytest.mark.parametrize("path", ["/npm/lib/-/lib-9.0.0.tgz", "/builds/lib.tgz"])
def test_an_approved_url_with_a_version_that_the_registry_lacks(guest, registry, path):
    registry.npm("lib")
    url = registry.serve(path, tarball("lib", "9.0.0", bin={"lib": "index.js"}))
    project(guest)
    approve(guest, f"npm install {url}", "(foreign-source)")
    for command in (f"npm install {url}", "npm ci", "npm install"):
        guest.ok(f"{FRESH} && {command}")
        assert version(guest, "lib") == "9.0.0"
    assert guest.ok(f"sudo npm install -g {url} >&2 && lib").out == "lib 9.0.0\n"

    guest.policy('npm = { deny = [ "lib" ]; };')
    guest.run("rm -r node_modules && npm ci").expect(77, "(denied)")
    assert version(guest, "lib") is None


def test_an_approved_repository_on_the_upstreams_host(guest, mirror):
    mirror.authorization = ()
    url = serve_repository(guest, mirror, "repo")
    mirror.npm("parent", dependencies={"repo": url})
    project(guest)
    approve(guest, "npm install parent", "(foreign-source)", "repo.git")
    for command in ("npm install parent", "npm ci"):
        guest.ok(f"{FRESH} && {command}")
        assert version(guest, "repo") == "1.0.0"
    guest.ok("sudo npm install -g parent")
    assert version(guest, "parent/node_modules/repo", "/usr/local/lib") == "1.0.0"

    mirror.files = {path.replace("/git/", "/moved/"): file for path, file in mirror.files.items()}
    guest.ok(f"git config --global url.{mirror.url}/moved/.insteadOf {mirror.url}/git/")
    guest.ok(f"{FRESH} && npm ci")
    assert version(guest, "repo") == "1.0.0"


def test_sources_that_no_manifest_of_the_project_shows_are_held_when_npm_fetches_them(guest, registry):
    sources = {"by-url": registry.serve("/builds/by-url.tgz", tarball("by-url"))}
    sources["by-git"] = serve_repository(guest, registry, "by-git")
    project(guest)
    for name, url in sources.items():
        guest.write(f"/home/agent/for-{name}.tgz", tarball(f"for-{name}", dependencies={name: url}))
        held = guest.run(f"npm install ./for-{name}.tgz").expect(75, "(foreign-source)", url.removeprefix("git+"))
        assert not [path for path in registry.requests if name in path and not path.startswith("/npm/")]
        guest.root(f"pkgwicket approve {held.hold}")
        guest.ok(f"npm install ./for-{name}.tgz")
        assert version(guest, name) == "1.0.0"


def test_a_projects_scripts_do_not_inherit_the_rerouting(guest, registry):
    project(guest, scripts={"postinstall": "env >seen"})
    guest.ok("mkdir 'a \"b' && TMPDIR=~/'a \"b' NODE_OPTIONS=--no-deprecation npm install")
    seen = guest.read("/home/agent/seen")
    assert "NODE_OPTIONS=--no-deprecation\n" in seen
    assert "GIT_CONFIG" not in seen and "allow_remote" not in seen
