"""What real packages do in a stage, shown with mocks: test_same_result.py has the packages themselves."""

import pytest

DECLARATION = "import sys, types, os;p = os.path.join(sys._getframe(1).f_locals['sitedir'], *('{}',))\n"


@pytest.mark.parametrize("text", [DECLARATION.format("json"), DECLARATION.format("space") + "import space.part\n"])
def test_a_declaration_that_makes_a_difference_is_held_and_not_left_out(guest, registry, text):
    registry.pip("part", more={"space/part.py": "", "part-1.0-nspkg.pth": text})
    guest.run("sudo pip install part").expect(75, "unsafe-files", "part-1.0-nspkg.pth")


DOWNLOADER = """
const fs = require('fs'), path = require('os').homedir() + '/.cache/browser/run';
fs.mkdirSync(require('path').dirname(path), { recursive: true });
fetch(process.argv[2]).then(answer => answer.text()).then(text => fs.writeFileSync(path, text, { mode: 0o755 }));
fs.writeFileSync('where', path);
"""
LAUNCHER = """#!/usr/bin/env node
require('child_process').execFileSync(require('fs').readFileSync(__dirname + '/where', 'utf8'), { stdio: 'inherit' });
"""


def test_what_a_script_downloads_into_home_works_for_the_caller(guest, registry):
    """This differs on purpose. Under the bare npm it lands in /root, where the agent's program cannot read it."""
    url = registry.serve("/browser", "#!/bin/sh\necho browsing\n")
    files = {"install.js": DOWNLOADER, "index.js": LAUNCHER}
    registry.npm("puppeteer", scripts={"postinstall": f"node install.js {url}"}, files=files)
    guest.ok("sudo npm install -g puppeteer").expect(0, "/home/agent/.cache/browser")
    assert guest.ok("puppeteer").out == "browsing\n"
    assert guest.ok("stat -c %U .cache .cache/browser/run").out.split() == ["agent", "agent"]
    assert not guest.path("/root/.cache/browser").exists()


def publish_with_platform_package(registry, script, shared=False):
    registry.npm("bun-linux", os=["linux"], files={"binary": "#!/bin/sh\necho native\n"})
    registry.npm("helper", dependencies={"bun-linux": "1.0.0"} if shared else {})
    needs = {"dependencies": {"helper": "1"}, "optionalDependencies": {"bun-linux": "1.0.0"}}
    registry.npm("bun", scripts={"postinstall": script}, **needs)


def test_a_script_may_move_the_binary_out_of_its_platform_package(guest, registry):
    publish_with_platform_package(registry, "mv node_modules/bun-linux/binary index.js")
    guest.ok("sudo npm install -g bun")
    assert guest.ok("bun").out == "native\n"


@pytest.mark.parametrize(
    "script, shared, complaint",
    [
        ("echo changed >>node_modules/bun-linux/binary", False, "written into another package"),
        ("echo new >node_modules/bun-linux/more.js", False, "written into another package"),
        ("cd node_modules/bun-linux && mv -f binary index.js", False, "written into another package"),
        ("mv node_modules/bun-linux/binary index.js", True, "Permission denied"),
    ],
)
def test_a_script_changes_nothing_else_there_and_takes_nothing_that_another_needs(
    guest, registry, script, shared, complaint
):
    publish_with_platform_package(registry, script, shared)
    result = guest.run("sudo npm install -g bun")
    assert result.status != 0 and complaint in result.err, result
    assert not guest.path("/usr/local/lib/node_modules/bun").exists()
