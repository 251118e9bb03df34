"""The policy's files and keys, and `pkgwicket check`."""

import pytest
from harness.registry import day


def check(guest, command):
    return guest.run(f"pkgwicket check --json -- {command}").json()


@pytest.fixture
def young(registry):
    registry.pip("lib", "1.0", age=400)
    registry.pip("lib", "1.1", age=100)
    registry.pip("lib", "1.2", age=2)


def test_check_keeps_the_contract_and_runs_nothing(guest, registry, young):
    allowed = check(guest, "sudo pip install -U Lib")
    assert allowed | {"packages": None} == {
        **{"verdict": "allow", "reason": None, "message": "pkgwicket: allow", "hold": None, "ecosystem": "pip"},
        **{
            "packages": None,
            "elevated": True,
            "run": [["pip", "install", "--quiet", "--no-input", "--upgrade", "--only-binary=:all:", "--", "Lib"]],
        },
    }
    assert allowed["packages"] == [{"name": "lib", "spec": "Lib", "version": "1.1"}]
    guest.run("pkgwicket check -- pip install lib==1.2").expect(75, "pkgwicket: hold (release-too-new)")
    assert check(guest, "sudo -u nobody pip install lib")["verdict"] == "pass"
    for usage in ("check", "check --nonsense -- pip", "nonsense", ""):
        guest.run(f"pkgwicket {usage}").expect(64)
    guest.run("lib").expect(127)


@pytest.mark.parametrize(
    "text, words",
    [
        ("\npip = { min_release_age = 7; };", ["50-test.conf:2", '"7d"', '"36h"', '"0"']),
        ('pip = { denied = [ "x" ]; };', ["50-test.conf:1", "denied"]),
        ('# first\n@include "/etc/shadow"', ["50-test.conf:2", "@include"]),
        ('npm = { upstream = "http://mirror.example.org"; };', ["HTTPS"]),
        ("version = 2;", ["version"]),
    ],
)
def test_a_broken_policy_refuses_installs_and_leaves_the_rest_working(guest, text, words):
    guest.root("echo 'agent ALL=NOPASSWD: /usr/bin/id' >/etc/sudoers.d/id")
    guest.policy(text)
    guest.run("sudo apt-get install jq").expect(1, "(policy-error)", *words)
    guest.run("pip install lib").expect(78, *words)
    guest.run("pkgwicket policy").expect(78, *words)
    assert guest.ok("sudo id -u && pip --version >&2").out == "0\n"


def test_a_policy_that_others_can_write_is_not_obeyed(guest):
    for spoil in (
        "chmod 666 /etc/pkgwicket/policy.d/00-default.conf",
        "chmod 644 /etc/pkgwicket/*/*; chown agent /etc/pkgwicket",
    ):
        guest.root(spoil)
        guest.run("npm install lib").expect(78, "root")


def test_later_files_win_lists_add_up_and_changes_count_at_once(guest, young):
    guest.policy('\ufeffPIP = { Min_Release_Age = "200D"; deny = [ "a" ]; };\r\n\r\n', "40-first.CONF")
    assert check(guest, "pip install lib")["packages"][0]["version"] == "1.0"
    guest.policy('max_names = 2;\npip = { min_release_age = "36h"; deny = [ "b" ]; };')
    assert check(guest, "pip install lib")["packages"][0]["version"] == "1.2"
    assert [check(guest, f"pip install {names}")["reason"] for names in ("a", "b", "c d e")] == [
        "denied",
        "denied",
        "too-many",
    ]
    settings = guest.ok("pkgwicket policy --json").json()["settings"]
    ages = [
        (each["value"], each["file"].split("/")[-1], each["line"])
        for each in settings
        if each["key"] == "pip.min_release_age"
    ]
    assert ages == [("36h", "50-test.conf", 2)]


def test_observe_mode_lets_the_young_through_and_counts_them(guest, registry, young):
    registry.pip("app", requires=["lib"])
    guest.policy('mode = "observe"; pip = { deny = [ "banned" ]; };')
    guest.ok("pip install app").expect(0, "observed (release-too-new)")
    guest.run("pip install banned").expect(77)
    summary = guest.ok("pkgwicket log --summary --json").json()
    assert [(row["reason"], row["what"], row["count"]) for row in summary["would_fall_back"]] == [
        ("release-too-new", "lib 1.1 instead of 1.2", 1)
    ]


def test_as_of_and_hold_hint(guest, young):
    guest.policy(f'as_of = "{day(98)}"; hold_hint = "Use what is installed.";')
    assert check(guest, "pip install lib")["packages"][0]["version"] == "1.0"
    assert "ask a person" not in guest.run("pip install lib==1.1").expect(75, "Use what is installed.", day(98)).err


def test_exempt_users_and_passed_ecosystems_are_left_alone(guest, registry, young):
    registry.apt("fresh", age=1, archive="vendor")
    guest.root("echo 'agent ALL=NOPASSWD: ALL' >/etc/sudoers.d/all; ln -s /bin/echo /usr/bin/gem; pkgwicket start")
    guest.run("sudo gem install rails").expect(1, "(unknown-ecosystem)")
    guest.policy('unknown_ecosystems = "pass";')
    assert guest.ok("sudo gem install rails").out == "install rails\n"
    guest.policy('exempt = [ "%agent" ];')
    guest.ok("sudo pip install lib==1.2 && python3 -m pip download lib==1.2 && pip install -I lib==1.2")
    guest.ok("sudo apt-get update && sudo apt-get install -y fresh")
    guest.run("SUDO_UID=1000 pip install -I lib==1.2", "root").expect(75)


def test_a_manager_that_is_installed_later_is_covered(guest, registry):
    registry.npm("cli")
    guest.root("pkgwicket disable; mkdir /away; mv /usr/bin/npm /away; mv /usr/local/bin/npm /away/local")
    guest.root("mv /etc/npmrc /usr/etc /away; pkgwicket setup --user agent")
    guest.run("sudo npm install -g cli").expect(127, "command not found")
    guest.root("mv /away/local /usr/local/bin/npm; mv /away/npmrc /etc; mv /away/etc /usr")
    guest.ok("sudo npm install -g cli").expect(0, "installed cli 1.0.0")


def test_each_subcommand_has_help_a_man_page_and_completion(guest):
    names = [name for name in guest.ok("pkgwicket help --words").out.split() if not name.startswith("-")]
    assert {"check", "setup", "approve", "bake"} <= set(names)
    for name in names:
        assert guest.ok(f"pkgwicket {name} --help").out.startswith(f"Usage: pkgwicket {name}")
        guest.ok(f"zgrep -q DESCRIPTION /usr/share/man/man1/pkgwicket-{name}.1.gz")
    guest.ok("zgrep -q min_release_age /usr/share/man/man5/pkgwicket-policy.5.gz")
    complete = (
        ". /usr/share/bash-completion/completions/pkgwicket; COMP_WORDS=(pkgwicket log --su); COMP_CWORD=2; _pkgwicket"
    )
    assert (
        guest.ok(f"{complete}; echo $COMPREPLY; test -s /usr/share/man/man5/pkgwicket-policy.5.gz").out == "--summary\n"
    )
