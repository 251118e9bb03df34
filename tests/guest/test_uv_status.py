"""A uv command that did not run does not succeed."""

import pytest

# With its metadata in the manifest, uv locks the release without asking for any file of it.
PROJECT = """
[project]
name = "app"
version = "1"
requires-python = ">=3.9"
dependencies = ["lib==1.1"]

[[tool.uv.dependency-metadata]]
name = "lib"
version = "1.1"
"""


@pytest.mark.parametrize("command", ["run touch ran", "sync"])
def test_a_lock_that_was_just_resolved_and_is_held_fails_the_command(guest, registry, command):
    registry.pip("lib", "1.0")
    registry.pip("lib", "1.1", age=2)
    guest.write("/home/agent/pyproject.toml", PROJECT)

    guest.run(f"uv {command}").expect(75, "Resolved 2 packages", "(release-too-new)", '"lib" 1.1')
    assert not guest.path("/home/agent/ran").exists() and not guest.path("/home/agent/.venv/bin/lib").exists()
    assert guest.log()[-1]["verdict"] == "hold"
