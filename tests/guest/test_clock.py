"""Ages, approvals and holds go by the registry's clock, however far the guest's is from it."""

import pytest
from harness import packages
from harness.registry import day

DAY = 86400


@pytest.mark.parametrize("days", [365, -365])
def test_holds_wait_and_approvals_last_by_the_registrys_clock(guest, registry, days):
    registry.clock_offset = days * DAY
    registry.pip("lib", "1.0", age=400 - days)
    registry.pip("lib", "1.1", age=2 - days)
    url = registry.serve("/elsewhere/mine-1.0-py3-none-any.whl", packages.wheel("mine", "1.0")[1])
    commands = {"pip download lib==1.1": "(release-too-new)", f"pip download {url}": "(foreign-source)"}
    holds = [guest.run(command).expect(75, reason).hold for command, reason in commands.items()]

    waiting = guest.root("pkgwicket start --restart && pkgwicket pending").out
    assert all(hold in waiting for hold in holds) and "2 days" in waiting
    assert f"until {day(-days - 3)}" in guest.root(f"pkgwicket approve {' '.join(holds)} --for 3d").out
    guest.ok(" && ".join(commands))

    registry.clock_offset += 4 * DAY
    guest.root("pkgwicket start --restart")
    for command, reason in commands.items():
        guest.run(command).expect(75, reason)


def test_a_cached_answers_age_is_added_to_its_date(guest, registry):
    registry.pip("lib", "1.0")
    registry.pip("lib", "1.1", age=8)
    registry.clock_offset = -3 * DAY
    status, page, headers = registry.pip_page("lib", "json")
    registry.special["/simple/lib"] = lambda handler: handler.reply(status, page, headers | {"Age": 3 * DAY})
    guest.ok("pkgwicket check -- pip install lib==1.1")
