"""A sudoers rule that names a manager's own path keeps working, though sudo finds the manager's wrapper first."""

import pytest
from harness import layers, sudo_rs
from harness.guest import Guest

RULES = (
    "ops ALL=(root) NOPASSWD: /usr/bin/gem list, /usr/bin/gem install x\nops ALL=(agent) NOPASSWD: /usr/bin/gem env\n"
)


@pytest.mark.parametrize("set_up", [layers.set_up, sudo_rs.set_up], ids=["plugin", "wrapper"])
def test_a_rule_for_a_managers_own_path_allows_what_it_did_and_no_more(set_up):
    with Guest(*set_up()) as guest:
        guest.write("/usr/bin/gem", '#!/bin/sh\necho "$(id -un) $*"\n', 0o755)
        guest.write("/etc/sudoers.d/ops", RULES, 0o440)
        guest.root("useradd --create-home ops && pkgwicket start")
        assert guest.ok("command -v gem", "ops").out == "/usr/local/sbin/gem\n"

        assert guest.ok("sudo -n gem list", "ops").out == "root list\n"
        assert guest.ok("sudo -n -u agent gem env", "ops").out == "agent env\n"
        assert not guest.run("sudo -n gem env", "ops").expect(1).out
        assert not guest.run("sudo -n gem list").expect(1).out
        if set_up is layers.set_up:
            assert not guest.run("sudo -n gem install x", "ops").expect(1, "unknown-ecosystem").out
        guest.policy('unknown_ecosystems = "pass";')
        assert guest.ok("sudo -n gem install x", "ops").out == "root install x\n"
