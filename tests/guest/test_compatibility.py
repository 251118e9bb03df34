"""Real packages whose install runs their own code work in the sandbox, with nothing listed and nothing approved.

A package that fails behind the gate is tried without it, and is skipped if it fails there too. `-rs` lists those."""

import shlex

import pytest
from harness import toolchains
from harness.comparison import twins

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]
PREFIX = "/opt/node"
SQLITE = "new m.Database(':memory:').get('select 1', error => { if (error) throw error })"

# What is done with the loaded module `m`, or after "$" a command.
NPM = {
    "esbuild": "m.transformSync('let a: number = 1', { loader: 'ts' })",
    "sharp": "m({ create: { width: 2, height: 2, channels: 3, background: 'red' } }).png().toBuffer()",
    "bcrypt": "m.hashSync('a', 4)",
    "better-sqlite3": "m(':memory:').prepare('select 1').get()",
    "sqlite3": SQLITE,
    "node-pty": "m.spawn('true', [])",
    "core-js": "m.Array.from([])",
    "@swc/core": "m.transformSync('let a = 1')",
    "bufferutil": "if (!String(m.mask).includes('native code')) throw Error('not native')",
    "unix-dgram": "m.createSocket('unix_dgram').close()",
    "ssh2": "new m.Client(); m.utils.generateKeyPairSync('ed25519')",
    "argon2": "m.hash('a')",
    "nx": "$nx --version",
    "msw": "m.http.get('/', () => {})",
    "unrs-resolver": "m.sync('.', 'fs')",
    "@parcel/watcher": "m.writeSnapshot('/etc/ssl', '/tmp/snapshot')",
    "prisma": "$prisma --help",
    "@anthropic-ai/claude-code": "$claude --version",
}
PIP = {
    "docopt": "import docopt",
    "hydra-core==1.3.0": "import hydra",
    "fire==0.5.0": "import fire",
    "psycopg2": "import psycopg2._psycopg",
    "uwsgi": "import subprocess; subprocess.run(['uwsgi', '--version'], check=True)",
    "markupsafe": "import markupsafe._speedups",
    "pyyaml": "import yaml._yaml",
}


def works_as_without_the_gate(both, command):
    gated = both.gated.run(command, timeout=1500)
    print(gated.err[-2000:])
    if gated.status == 0:
        return
    bare = both.bare.run(command, timeout=1500)
    if bare.status != 0:
        pytest.skip(f"it fails without the gate too: {bare.err[-600:]}")
    pytest.fail(str(gated))


@pytest.mark.parametrize("sudo", [False, True], ids=["project", "sudo"])
@pytest.mark.parametrize("name", NPM)
def test_an_npm_package_is_installed_and_works(name, sudo):
    # Without the gate, node-gyp would have to download the headers.
    with twins([*toolchains.node_22(), *toolchains.libraries()], PREFIX) as both:
        both.bare.root(f"echo nodedir={PREFIX} >>{PREFIX}/etc/npmrc")
        both.gated.root("sed -i '/^  scripts = /,/];/d' /etc/pkgwicket/policy.d/00-default.conf")
        assert "esbuild" not in both.gated.ok("pkgwicket policy").out

        install = (
            f"sudo npm install -g {name}" if sudo else f"echo {{}} >package.json && /usr/local/sbin/npm install {name}"
        )
        module = f"{PREFIX}/lib/node_modules/{name}" if sudo else name
        use = f"node -e {shlex.quote(f'const m = require({module!r}); {NPM[name]}')}"
        if NPM[name].startswith("$"):
            use = f"PATH=node_modules/.bin:$PATH {NPM[name][1:]}"
        works_as_without_the_gate(both, f"{install} && {use}")


@pytest.mark.parametrize("manager", ["pip", "uv pip"])
@pytest.mark.parametrize("requirement", PIP)
def test_a_pip_package_is_built_from_source_and_works(requirement, manager):
    name = requirement.partition("==")[0]
    with twins(toolchains.libraries()) as both:
        # The wrappers stay ahead of the environment.
        activate = "export VIRTUAL_ENV=~/venv PATH=/usr/local/sbin:~/venv/bin:$PATH:/opt/newest/bin"
        install = f"{manager} install --no-binary {name} {requirement}"
        use = f"python -c {shlex.quote(PIP[requirement])}"
        works_as_without_the_gate(both, f"python3 -m venv venv && {activate} && {install} && {use}")
