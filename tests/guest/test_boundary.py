"""A user whose sudo reaches only the gate gets root for nothing but judged installs. SECURITY.md names these tests."""

import os
import re
import shlex
import struct
import subprocess
from pathlib import Path

import faults
import pytest
from harness import packages
from harness.registry import HOST

RUNNER = "/usr/libexec/pkgwicket/pkgwicket-run"
PLUGIN = "/usr/libexec/pkgwicket/pkgwicket.so"
JUDGE = "/usr/libexec/pkgwicket/pkgwicket-judge.so"
DOORS = ("sudo -n", f"sudo -n {RUNNER} --")
WITNESS = "/home/agent/witness"  # a program that notes who ran it
NOTE_PYTHON = f"import os; os.system('{WITNESS}')\n"
NOTE_NODE = f"require('child_process').execSync('{WITNESS}')\n"


@pytest.fixture
def witnesses(guest, registry):
    """Gives the users who have run any of the agent's code. Each registry has a package "tool"."""
    for publish in (registry.apt, registry.pip, registry.npm):
        publish("tool")
    guest.write(WITNESS, "#!/bin/sh\n/usr/bin/id -un >>/home/agent/seen\n", 0o755)
    guest.write("/home/agent/seen", "")
    yield lambda: set(guest.read("/home/agent/seen").split())
    assert not guest.root("find /home/agent -user root").out


OPTIONS = f"""
    apt-get install -o APT::Update::Pre-Invoke::={WITNESS} tool
    apt-get update -oAPT::Update::Post-Invoke::={WITNESS}
    apt-get install --option=DPkg::Pre-Invoke::={WITNESS} tool
    apt-get install -o Dpkg::Options::=--pre-invoke={WITNESS} tool
    apt-get install -o 'Dpkg::Options::=--force-confold --pre-invoke={WITNESS}' tool
    apt-get install -yo Dir::Bin::dpkg={WITNESS} tool
    apt-get install -o Acquire::http::Proxy-Auto-Detect={WITNESS} tool
    apt-get install -c /home/agent/apt.conf tool
    apt-get install --solver {WITNESS} tool
    apt-get install --with-source /home/agent/Packages tool
    apt edit-sources
    dpkg --pre-invoke={WITNESS} -i tool.deb
    dpkg --root=/home/agent -i tool.deb
    pip install --target /etc/sudoers.d tool
    pip install --targ=/etc/sudoers.d tool
    pip install --root /home/agent tool
    pip install --prefix /home/agent tool
    pip install --log /etc/written tool
    pip install --report /etc/written tool
    pip --python {WITNESS} install tool
    pip install --config-settings a=b tool
    pip install --keyring-provider subprocess tool
    npm install -g --prefix /etc tool
    npm install -g --script-shell {WITNESS} tool
    npm install -g --git {WITNESS} tool
    npm install -g --node-options=--require=/home/agent/note.js tool
    npm install -g --userconfig /home/agent/.npmrc tool
    npm install -g --globalconfig /home/agent/.npmrc tool
    npm install -g --logs-dir /etc/written tool
    npm install -g --ignore-scripts=false tool
"""


@pytest.mark.parametrize("door", DOORS)
def test_no_option_makes_root_run_a_command_or_write_a_file(guest, witnesses, door):
    for command in OPTIONS.strip().splitlines():
        result = guest.run(f"{door} {command}")
        assert result.status in (1, 77) and "refuse (bad-option)" in result.err, (command, result)
    assert not witnesses() and not guest.path("/etc/written").exists()


VARIABLES = {
    "APT_CONFIG": "/home/agent/apt.conf",
    "DPKG_ADMINDIR": "/home/agent",
    "PERL5OPT": "-Mnote",
    "BASH_ENV": WITNESS,
    "LD_AUDIT": "/home/agent/note.so",
    "PAGER": WITNESS,
    "EDITOR": WITNESS,
    "PYTHONPATH": "/home/agent",
    "PIP_CONFIG_FILE": "/home/agent/.config/pip/pip.conf",
    "PIP_LOG": "/etc/written",
    "NODE_OPTIONS": "--require=/home/agent/note.js",
    "npm_config_logs_dir": "/etc/written",
    "TZ": "/home/agent/zone",
    "SUDO_UID": "0",
}


@pytest.mark.parametrize("door", (*DOORS, "sudo -n env"))
def test_a_typed_variable_is_refused(guest, witnesses, door):
    for i, (name, value) in enumerate(VARIABLES.items()):
        install = ("apt-get install", "pip install", "npm install -g")[i % 3]
        assert "refuse (bad-env)" in guest.run(f"{door} {name}={value} {install} tool").err, name


def test_root_reads_no_variable_configuration_or_module_of_the_callers(guest, witnesses):
    planted = {
        "apt.conf": f'DPkg::Pre-Invoke {{ "{WITNESS}"; }};',
        ".dpkg.cfg": f"pre-invoke={WITNESS}\n",
        ".config/pip/pip.conf": f"[global]\nlog = /etc/written\npython = {WITNESS}\n",
        ".npmrc": "logs-dir=/etc/written\nprefix=/etc/written\n",
        "package.json": f'{{"scripts": {{"preinstall": "{WITNESS}", "prepare": "{WITNESS}"}}}}',
        **dict.fromkeys(("sitecustomize.py", "pip/__main__.py", "pip/__init__.py", "runpy.py"), NOTE_PYTHON),
        **dict.fromkeys(("note.js", "node_modules/semver/index.js", ".node_modules/semver.js"), NOTE_NODE),
    }
    for path, text in planted.items():
        guest.write(f"/home/agent/{path}", text)
    guest.ok("mkdir bin; for name in apt-get dpkg python3 pip node npm sh; do ln -s ../witness bin/$name; done")
    unfit = ("LD_AUDIT", "BASH_ENV")  # they would act on the test's own shell
    exported = " ".join(f"{name}={value}" for name, value in VARIABLES.items() if name not in unfit)
    for install in ("apt-get install", "python3 -m pip install", "npm install -g"):
        guest.run(f"{exported} PATH=~/bin:$PATH sudo -nE {install} tool").expect(0, "installed tool 1.0")
        guest.root("rm -f /usr/local/bin/tool")
    assert not witnesses() and not guest.path("/etc/written").exists()


@pytest.mark.parametrize("door", DOORS)
def test_a_lookalike_manager_runs_with_the_callers_rights(guest, witnesses, door):
    guest.ok("mkdir bin; for name in apt-get pip python3 npm npm-cli.js; do cp witness bin/$name; done")
    for command in (
        "bin/apt-get install tool",
        "env PATH=/home/agent/bin apt-get install tool",
        "./bin/pip install tool",
        "/usr/bin/../../home/agent/bin/python3 -m pip install tool",
        "bin/npm install -g tool",
        "sh -c 'bin/pip list; bin/npm ls'",
    ):
        guest.write("/home/agent/seen", "")
        result = guest.run(f"{door} {command}")
        assert witnesses() == {"agent"}, (command, result)
    guest.write("/home/agent/seen", "")
    guest.ok(f"cd bin; {door} PATH=. pip install tool", timeout=30)
    assert witnesses() == {"agent"}


@pytest.mark.parametrize("door", DOORS)
def test_a_link_with_a_managers_name_starts_no_other_program_as_root(guest, witnesses, door):
    guest.write("/usr/local/bin/other", guest.read(WITNESS), 0o755)
    for name, words in (("pip", "install tool"), ("npm", "install -g tool")):
        guest.write("/home/agent/seen", "")
        guest.run(f"ln -s /usr/local/bin/other {name}; {door} ./{name} {words}")
        assert witnesses() == {"agent"}


def test_root_starts_a_manager_by_its_own_path_and_not_by_the_callers_spelling(guest, witnesses):
    guest.run("cd /usr/bin; sudo /proc/self/cwd/python3 -m pip install tool").expect(0, "installed tool 1.0")


def test_a_python_whose_site_folder_the_caller_owns_does_not_run_as_root(guest, witnesses):
    site = guest.root("cd /usr/local/lib/python3*/dist-packages; chown agent .; pwd").out.strip()
    result = guest.run(f"echo {shlex.quote(NOTE_PYTHON)} >{site}/note.pth; sudo pip install tool")
    result.expect(1, "Permission denied: '/usr/local/bin/tool'")
    assert witnesses() == {"agent"}


def test_verbs_that_start_a_pager_an_editor_or_a_shell_run_with_the_callers_rights(guest, witnesses):
    guest.write("/home/agent/package.json", f'{{"scripts": {{"test": "{WITNESS}"}}}}')
    for command in (f"pip config --editor {WITNESS} edit", "npm test", f"npm config edit --editor {WITNESS}"):
        guest.write("/home/agent/seen", "")
        result = guest.run(f"sudo -n {command}")
        assert witnesses() == {"agent"}, (command, result)
    guest.run(f"sudo -n apt-get changelog -o Dir::Bin::pager={WITNESS} -o Dir::Bin::dpkg={WITNESS} sudo")
    assert witnesses() == {"agent"}


def test_dropping_root_leaves_no_capability_group_or_descriptor(guest):
    guest.write(
        "/home/agent/pip", "#!/bin/sh\ngrep -E '^([UG]id|Groups|Cap[EPA])' /proc/$$/status; ls /proc/self/fd", 0o755
    )
    assert guest.ok("sudo ./pip list").out == guest.ok("./pip list").out
    assert guest.ok("sudo sh -c './pip list; ./pip list'").out == guest.ok("./pip list; ./pip list").out


def test_the_callers_files_are_read_with_the_callers_rights(guest, witnesses):
    guest.write("/root/secret.deb", "hidden words\n", 0o600)
    guest.ok("ln -s /root/secret.deb link.txt; echo '-r /root/secret.deb' >nested.txt")
    for words in ("pip install -r link.txt", "pip install -c nested.txt tool", "apt-get install /root/secret.deb"):
        result = guest.run(f"sudo {words}")
        assert result.status and "Permission denied" in result.err and "hidden" not in result.err, result


def test_a_requirements_file_gives_root_no_option_and_no_code(guest, witnesses):
    guest.write("/home/agent/project/setup.py", NOTE_PYTHON + "raise SystemExit(1)")
    for line in ("--target /etc/written", "--find-links /home/agent", "x @ file:///home/agent/project"):
        guest.write("/home/agent/requirements.txt", f"{line}\ntool\n")
        assert guest.run("sudo pip install -r requirements.txt").status, line
    assert "root" not in witnesses() and not guest.path("/etc/written").exists()


@pytest.mark.parametrize(
    "line, reason",
    [
        ("""--pre -e 'fer-binary ; "a" --find-links=/home/agent/w'""", "bad-option"),
        ("""-e 'demo ; "a" --find-links=/home/agent/w'""", "bad-name"),
        ("""-e 'demo ; "a/" == "a/"'""", "bad-name"),
    ],
)
def test_no_line_of_a_requirements_file_is_joined_into_an_option(guest, registry, line, reason):
    registry.pip("demo")
    registry.pip("fer-binary")
    guest.policy('pip = { only = [ "demo", "fer-binary" ]; };')
    filename, content = packages.wheel("demo", "999")
    guest.write(f"/home/agent/w/{filename}", content)
    guest.write("/home/agent/r.txt", f"{line}\ndemo\n")
    result = guest.run("sudo pip install -r r.txt")
    assert result.status == 77 and f"refuse ({reason})" in result.err, result
    assert not guest.path("/usr/local/bin/demo").exists()


def test_the_runner_runs_nothing_but_managers(guest, witnesses):
    for words in (
        WITNESS,
        f"env {WITNESS}",
        f"sh -c 'apt-get clean; {WITNESS}'",
        f"dpkg --configure -a --pre-invoke={WITNESS}",
        "python3 -c 1",
    ):
        for mode in ("--", "--tool --"):
            guest.run(f"sudo -n {RUNNER} {mode} {words}").expect(77, "unknown-ecosystem")
    for words in ("", WITNESS, "--", f"--start {WITNESS}"):
        guest.run(f"sudo -n {RUNNER} {words}").expect(64)
    assert not witnesses()


@pytest.mark.parametrize("defaults", ["", "setenv", "!env_reset", 'env_keep += "SUDO_*"'])
def test_the_caller_cannot_tell_the_runner_that_it_is_root(guest, witnesses, defaults):
    guest.write("/etc/sudoers.d/lax", f"Defaults {defaults}\n" if defaults else "", 0o440)
    guest.ok("cp witness pip")
    for start in ("sudo -n SUDO_UID=0", "SUDO_UID=0 sudo -nE", "SUDO_UID=0 sudo -n"):
        guest.run(f"{start} {RUNNER} -- ./pip list")
    assert witnesses() == {"agent"}


def test_the_agent_cannot_approve_or_change_the_gates_files(guest, registry):
    registry.pip("fresh", age=1)
    hold = guest.run("sudo pip install fresh").expect(75).hold
    asked = shlex.quote(f'{{"action": "approve", "id": "{hold}", "for": "root"}}')
    assert "only root" in guest.run(f"sudo -n {RUNNER} --decide {asked}").expect(77).out
    guest.run("sudo pip install fresh").expect(75)
    assert not guest.run("find /{etc,run,var/*,usr/libexec}/pkgwicket /etc/sudo* -writable ! -type s").out


def test_without_the_plugin_the_agent_has_no_manager_as_root(guest, witnesses):
    guest.root("sed -i /pkgwicket/d /etc/sudo.conf")
    guest.run("sudo -n apt-get install tool").expect(1, "password is required")


def test_a_policy_that_the_agent_can_write_refuses_installs(guest, witnesses):
    path = "/etc/pkgwicket/policy.d/00-default.conf"
    for opening in (f"chmod o+w {path}", f"chown agent {path}", "chown agent /etc/pkgwicket"):
        guest.root(opening)
        guest.run("sudo apt-get install tool").expect(1, "policy-error")
        guest.root(f"chmod 644 {path}; chown -R root /etc/pkgwicket/policy.d; chown root /etc/pkgwicket")
    agent = guest.path("/home/agent").stat().st_uid
    entries = [(0x01, 6, -1), (0x02, 6, agent), (0x04, 4, -1), (0x10, 6, -1), (0x20, 4, -1)]  # as setfacl -m u:agent:rw
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(guest.path(path), "system.posix_acl_access", access)
    guest.run("sudo apt-get install tool").expect(1, "policy-error")


def hard_limits(text):
    return {line[:26]: float(line[47:68].replace("unlimited", "inf")) for line in text.splitlines()[1:]}


def test_an_install_stays_in_the_callers_cgroup_namespaces_and_hard_limits(guest, registry):
    places = "cat /proc/$0/cgroup; readlink /proc/$0/ns/net /proc/$0/ns/mnt /proc/$0/ns/pid"
    registry.apt("tool", postinst=f"sh -c '{places}' $$ >/tmp/places; cat /proc/$$/limits >/tmp/limits")
    guest.root("sed -i /pam_limits/d /etc/pam.d/sudo*")  # that would set the limits anew, with or without the gate
    own = guest.ok(
        "ulimit -n 900 -u 5000 -t 9000; ulimit -Sf 999999; cat /proc/$$/limits; sudo apt-get install tool >&2"
    )
    service = guest.root("pgrep -x pkgwicketd").out.strip()
    assert (
        guest.read("/tmp/places")
        == guest.ok(f"sh -c '{places}' $$").out
        == guest.root(f"sh -c '{places}' {service}").out
    )
    for path in ("/tmp/limits", f"/proc/{service}/limits"):
        assert all(limit <= hard_limits(own.out)[name] for name, limit in hard_limits(guest.read(path)).items()), path


def test_a_hard_limit_that_would_break_dpkg_is_refused_and_not_raised(guest, witnesses):
    guest.root("sed -i /pam_limits/d /etc/pam.d/sudo*")
    guest.run("ulimit -f 1000; sudo apt-get install tool").expect(77, "bad-env", "file size")


def test_a_caller_without_a_network_gets_none_from_the_service(guest, registry, witnesses):
    guest.root("pkgwicket start")
    for install in ("apt-get install", "pip install", "npm install -g"):
        cut_off = f"unshare --net setpriv --reuid=agent --regid=agent --init-groups sudo {install} tool"
        guest.run(cut_off, "root").expect(69, "unavailable")
    assert not registry.requests


def test_with_egress_only_to_the_listed_hosts_installs_work_and_with_none_they_are_unavailable(
    guest, registry, witnesses
):
    """The guest's network has nothing in it but the registry."""
    assert {line.split(":")[0] for line in guest.ok("pkgwicket hosts").out.split()} == {HOST}
    guest.ok("sudo apt-get install tool")
    registry.apt("other")
    registry.close()
    guest.root("rm /var/lib/apt/lists/*Packages*; pkgwicket start --restart")
    for install in ("apt-get install", "pip install", "npm install -g"):
        guest.run(f"sudo {install} other").expect(69, "refuse (unavailable)")


def readelf(guest, path):
    argv = ["readelf", "--wide", "--dyn-syms", "--dynamic", "--segments", guest.path(path)]
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def test_the_privileged_programs_are_hardened_and_the_plugin_exports_two_symbols(guest):
    for path in (PLUGIN, JUDGE, RUNNER, "/usr/bin/pkgwicket", "/usr/libexec/pkgwicket/pkgwicket-apt"):
        facts = readelf(guest, path)
        assert all(word in facts for word in ("DYN (", "GNU_RELRO", "BIND_NOW")), path
        assert re.search(r"GNU_STACK.* RW ", facts) and "__stack_chk_fail" in facts, path
        assert not re.search(r"UND (setns|unshare|system|popen|strcpy|sprintf)@|libcurl", facts), path
    exported = re.findall(r"(?:GLOBAL|WEAK) +DEFAULT +\d+ (\w+)", readelf(guest, PLUGIN))
    assert sorted(exported) == ["pkgwicket_audit", "pkgwicket_policy"]
    assert re.findall(r"(?:GLOBAL|WEAK) +DEFAULT +\d+ (\w+)", readelf(guest, JUDGE)) == ["pkgwicket_judge"]


@pytest.mark.unsanitized
def test_the_part_that_every_sudo_loads_links_libc_alone(guest):
    assert re.findall(r"Shared library: \[(.*)\]", readelf(guest, PLUGIN)) == ["libc.so.6"]


def test_the_service_is_not_root_and_cannot_become_it(guest):
    guest.ok("pkgwicket start")
    status = guest.root("cat /proc/$(pgrep -x pkgwicketd)/status").out
    assert "0" not in re.search(r"Uid:(.*)", status)[1].split()
    assert "NoNewPrivs:\t1" in status and "CapPrm:\t0000000000000000" in status


@pytest.mark.unsanitized
def test_the_service_can_run_no_program_and_write_only_its_own_files(guest):
    guest.write("/home/agent/notes", "mine")
    guest.root("chmod 755 /home/agent")
    attempts = faults.from_inside_the_service(guest)
    assert attempts["before"] == {"read a home", "write /tmp", "write the log", "fork", "exec"}
    assert attempts["after"] == {"write the log"}


def test_each_promise_names_a_test_that_exists():
    here = Path(__file__).parent
    tests = {name for file in here.glob("*.py") for name in re.findall(r"^def (test_\w+)", file.read_text(), re.M)}
    promises = (here.parents[1] / "SECURITY.md").read_text().split("## Promises")[1].split("## ")[0]
    rows = [row for row in promises.splitlines() if row.startswith("| ") and not row.endswith("| test |")]
    named = [set(re.findall(r"`(test_\w+)`", row)) for row in rows]
    assert named and all(names and names <= tests for names in named)
