"""The install tool fills the virtual environment that is active or named, and says where packages went."""

import json

import pytest


def call(guest, env=None, method="install", **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"ecosystem": "pip", "names": ["lib"]} | params}
    answer = guest.ok("pkgwicket exec", env=env, stdin=json.dumps(request)).json()
    return answer.get("result") or answer["error"]


def test_the_active_environment_is_filled_unless_a_scope_is_given(guest, registry, venv):
    registry.pip("lib", "1.0")
    registry.pip("lib", "1.1", age=2)
    active = {"VIRTUAL_ENV": "/home/agent/venv"}
    assert call(guest, active, "check")["elevated"] is False
    assert call(guest, active, names=["lib==1.1"])["reason"] == "release-too-new"
    result = call(guest, active)
    assert (result["where"], result["installed"]) == ("/home/agent/venv", [{"name": "lib", "version": "1.0"}])
    assert guest.ok(f"{venv}/lib").out == "lib 1.0\n" and guest.run("lib").status == 127

    assert guest.path(call(guest, active, scope="machine")["where"] + "/lib-1.0.dist-info").is_dir()
    registry.npm("left")
    assert guest.path(call(guest, active, ecosystem="npm", names=["left"])["where"] + "/left/package.json").is_file()


@pytest.mark.parametrize("make", ["uv venv -q --python python3", "python3 -m venv --without-pip"])
def test_a_named_environment_needs_no_pip_of_its_own(guest, registry, make):
    registry.pip("lib")
    guest.ok(f"mkdir app && {make} 'app/my env'")
    path = {"PATH": f"/usr/local/sbin:/opt/newest/bin:{guest.env['PATH']}"}
    assert call(guest, path, cwd="/home/agent/app", venv="my env")["where"] == "/home/agent/app/my env"
    assert guest.ok("'app/my env/bin/lib'").out == "lib 1.0\n"


def test_what_is_no_environment_gets_nothing_and_neither_does_the_machine(guest, registry):
    registry.pip("lib")
    for result in (call(guest, venv="/usr"), call(guest, {"VIRTUAL_ENV": "/home/agent/gone"})):
        assert (result["reason"], result["where"]) == ("bad-option", None)
        assert "not a virtual environment" in result["message"]
    assert call(guest, venv="/usr", scope="machine")["code"] == -32602
    assert not registry.requests
