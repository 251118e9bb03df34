"""A caller's own credentials for a listed source serve that caller's own run, and nothing else."""

import pytest
from harness.guest import wait_for
from harness.mirror import PASSWORD, USER

SECRET = PASSWORD.split("@")[1]
NETRC = (
    f'# mine\r\ndefault login no password no\r\nmachine PRIVATE.example.org\r\n login {USER} password "{PASSWORD}"\r\n'
)


@pytest.fixture(autouse=True)
def listed(guest, registry, private):
    registry.pip("dep")
    private.pip("kit", "1.0", requires=["dep"])
    private.pip("kit", "1.1", age=2)
    guest.policy(f'pip = {{ sources = ( {{ url = "{private.url}/simple"; }} ); }};')


def kit(guest, user="agent"):
    return guest.run("~/.local/bin/kit", user).out.strip()


@pytest.mark.parametrize("place", ["option", "variable", "pip.conf", "requirements", "netrc"])
def test_pip_finds_them_where_it_always_does_and_the_source_is_still_filtered(guest, registry, private, place):
    index = f"{private.url_with_login}/simple"
    command = {
        "option": f"pip install --extra-index-url {index} kit",
        "variable": f"PIP_EXTRA_INDEX_URL={index} pip install kit",
        "pip.conf": "pip install kit",
        "requirements": f"LOGIN={index.split('//')[1].split('@')[0]} pip install -r r.txt",
        "netrc": f"sudo pip install --user --extra-index-url {private.url}/simple kit",
    }[place]
    path, text = {
        "pip.conf": (".config/pip/pip.conf", f"[global]\nextra-index-url = {index}\n"),
        "requirements": ("r.txt", f"--extra-index-url https://${{LOGIN}}@{private.name}/simple\nkit\n"),
        "netrc": (".netrc", NETRC.replace("default login no password no\r\n", "")),
    }.get(place, ("unused", ""))
    guest.write(f"/home/agent/{path}", text)

    told = guest.ok(command).expect(0, "kit 1.0", "release-too-new").err
    assert kit(guest) == "kit 1.0"
    assert {login for _, login in registry.logins} == {None}
    assert SECRET not in told and not guest.root(f"grep -rls {SECRET} /var/*/pkgwicket /run/pkgwicket /tmp || :").out


def test_neither_root_nor_another_user_gets_what_they_fetched(guest, private):
    guest.root("useradd -m other")
    guest.write("/home/agent/.netrc", NETRC)
    guest.ok(f"pip download -i {private.url}/simple --no-deps kit")
    private.logins.clear()

    for command, user in (
        (f"pip install -i {private.url}/simple --no-deps kit", "other"),
        (f"sudo pip install -i {private.url_with_login}/simple --no-deps kit", "agent"),
    ):
        refused = guest.run(command, user).expect(69, "status 401", "network.conf")
        assert "again later" not in refused.err and SECRET not in refused.err
    assert {login for _, login in private.logins} == {None}
    assert not kit(guest, "other") and guest.run("kit").status == 127


def test_the_runs_index_answers_no_other_user(guest, private):
    guest.root("useradd -m other")
    guest.write(
        "/home/agent/bin/pip", '#!/bin/sh\necho "$*" >/tmp/args.new; mv /tmp/args.new /tmp/args; read _\n', 0o755
    )
    waiting = guest.start(f"PATH=/usr/local/sbin:~/bin:$PATH pip download -i {private.url_with_login}/simple kit")
    wait_for(guest.path("/tmp/args").exists)
    page = guest.read("/tmp/args").split("--index-url=")[1].split()[0] + "kit/"
    guest.run(f"curl -fsS {page}", "other").expect(22, "403")
    assert "kit-1.0" in guest.ok(f"curl -fsS {page}").out
    guest.finish(waiting, "\n").expect(0)


def test_a_login_that_is_turned_down_does_not_fall_through_to_the_upstream(guest, registry, private):
    registry.pip("kit", "9.0")
    private.special["/"] = lambda handler: handler.reply(403)
    guest.run(f"pip install --extra-index-url {private.url_with_login}/simple kit").expect(
        69, "status 403", "credentials"
    )
    assert not kit(guest)


def test_a_report_keeps_the_sources_own_urls(guest, private):
    pip = "PATH=/usr/local/sbin:/opt/newest/bin:$PATH pip"
    report = guest.ok(
        f"{pip} install -q --target got --report - -i {private.url_with_login}/simple --no-deps kit"
    ).json()
    assert report["install"][0]["download_info"]["url"] == private.projects["kit"][0]["url"]
    assert guest.path("/home/agent/got/kit-1.0.dist-info").is_dir()


def test_a_build_gets_its_requirements_from_the_source_too(guest, registry, private):
    private.pip("helper")
    private.pip("native", source=True, build_requires=["helper"], building="import helper")
    guest.ok(f"pip install -i {private.url_with_login}/simple native && .local/bin/native")
