"""Commands that fetch although they do not look like an install."""

import pytest
from harness.managers import every_manager
from harness.managers.base import APP
from test_conformance import site_for

MANAGERS = {manager.id: manager for manager in every_manager()}


@pytest.mark.parametrize(
    "name, commands",
    [
        ("pdm", ["pdm --conf /dev/null add unwanted", "pdm -vc /dev/null add unwanted"]),
        ("poetry2.5", ["mkdir list && cp pyproject.toml list && poetry -nC list add unwanted"]),
    ],
)
def test_the_value_of_a_bundled_or_abbreviated_option_is_not_taken_for_the_verb(name, commands):
    with site_for(MANAGERS[name]) as site:
        site.publish("unwanted")
        site.policy('deny = [ "unwanted" ];')
        for command in commands:
            site.expect_stop(command, 77, "unwanted", "refuse (denied)")


def test_cargo_clean_of_one_package_resolves_and_downloads_through_the_gate():
    with site_for(MANAGERS["cargo"]) as site:
        site.publish("lib")
        site.publish("lib", "1.1.0", age=2)
        site.guest.write(f"{APP}/Cargo.toml", site.guest.read(f"{APP}/Cargo.toml") + '[dependencies]\nlib = "1"\n')
        site.run("cargo clean && test ! -e Cargo.lock").expect(0)
        assert not site.guest.log()
        site.run("cargo clean -p lib").expect(0, "release-too-new")
        assert site.version("lib") == "1.0.0"


def test_cargos_list_of_flags_is_not_taken_for_a_resolved_project():
    with site_for(MANAGERS["cargo"]) as site:
        site.publish("lib")
        site.guest.write(f"{APP}/Cargo.toml", site.guest.read(f"{APP}/Cargo.toml") + '[dependencies]\nlib = "1"\n')
        site.run("cargo -Z help fetch && cargo fetch").expect(0)
        assert site.version("lib") == "1.0.0"


def test_the_starter_kit_of_yarn_init_is_judged():
    with site_for(MANAGERS["yarn4"]) as site:
        site.publish("kit", age=10)
        result = site.guest.run("mkdir new && cd new && yarn init kit")
        result.expect(0, "hold (name-too-new)")  # yarn ignores that its kit has failed
        assert "kit 1.0.0" not in result.out
        site.guest.ok("mkdir plain && cd plain && yarn init && test -e yarn.lock")
