"""One user cannot use up the log, or the room for holds."""

import json
import time

LOGS = "/var/log/pkgwicket"
REFUSED = "sudo gem install rails"
MIB = 1 << 20

# Sends one request to the service COUNT times, each in a run of its own if told to, and stops at the first error.
CLIENT = """
import json, socket, sys

def connect():
    client = socket.socket(socket.AF_UNIX)
    client.connect("/run/pkgwicket/socket")
    return client

def ask(client, message, fds=()):
    data = json.dumps({"v": 1} | message).encode() + b"\\n"
    socket.send_fds(client, [data[:1]], fds)
    client.sendall(data[1:])
    answer = json.loads(client.makefile().readline())
    if "error" in answer:
        sys.exit(answer["error"])
    return answer

message, count, opened = json.load(sys.stdin)
client, listener = connect(), socket.create_server(("127.0.0.1", 0))
for _ in range(count):
    if opened:
        client = connect()
        ask(client, {"op": "open", "record": {}}, [listener.fileno()])
    answer = ask(client, message)
print(json.dumps(answer))
"""


def send(guest, message, count=1, opened=False, user="agent"):
    guest.write("/tmp/client.py", CLIENT)
    return guest.run("python3 /tmp/client.py", user, stdin=json.dumps([message, count, opened]))


def install_record(count):
    names = [f"a-package-with-a-long-name-{number}" for number in range(count)]
    installed = [{"name": name, "version": "1.20.3"} for name in names]
    record = {"door": "wrapper", "run": [["pip"]], "names": names, "installed": installed, "verdict": "allow"}
    return {"op": "record", "record": record}


def records(guest, options=""):
    return [json.loads(line) for line in guest.ok(f"pkgwicket log --json {options}").out.splitlines()]


def log_bytes(guest):
    return sum(path.stat().st_size for path in guest.path(LOGS).iterdir())


def set_quota(guest, name, **state):
    path = f"{LOGS}/.quota.agent.{name}"
    earlier = json.loads(guest.read(path))
    guest.write(path, json.dumps(earlier | state), 0o600)


def test_a_flood_of_refusals_pushes_no_record_out_and_is_counted(guest, registry):
    registry.apt("tool")
    registry.pip("lib")
    guest.root("useradd -m -G pkgwicket other")
    guest.run(REFUSED, "other")
    guest.ok("sudo apt-get install tool")
    earlier = guest.log()

    long_words = "$(for n in $(seq 150); do printf '%02000d ' $n; done)"
    guest.run(f"words={long_words}; for n in $(seq 30); do sudo gem install $words; done")
    assert guest.log()[-1]["shortened"] == ["typed"] and log_bytes(guest) < MIB
    assert "[shortened: typed]" in guest.ok("pkgwicket log --last 1").out
    send(guest, install_record(5000), 20).expect(0)
    send(guest, {"op": "record", "record": {"door": "decision", "status": -1}}, 20000).expect(0)
    guest.run(REFUSED).expect(1, "(unknown-ecosystem)")
    guest.run("curl -f http://127.0.0.1:947/if-down-run-pkgwicket-start/npm/absent").expect(22, "404")
    assert guest.log()[:2] == earlier and log_bytes(guest) < 4.1 * MIB
    assert not records(guest, "--door index")
    assert "agent has used up" in records(guest, "--door log")[0]["cause"]

    guest.run(REFUSED, "other")
    guest.ok("pip install lib && sudo pip install --ignore-installed lib")
    last = guest.log()[-3:]
    assert [(each["user"], each["ok"]) for each in last] == [("other", False), ("agent", True), ("agent", True)]
    assert not any("shortened" in each for each in last)

    set_quota(guest, "other", time=int(time.time()) - 86400)
    guest.run(REFUSED)
    summary = guest.ok("pkgwicket log --summary --json").json()
    assert summary["dropped"] > 10000
    assert summary["requests"] + summary["dropped"] == 2 + 30 + 20 + 20000 + 2 + 3 + 1


def test_made_up_installs_stop_at_the_quota_and_leave_roots_installs_their_room(guest, registry):
    registry.pip("lib")
    guest.ok("pkgwicket start")
    send(guest, install_record(5000), 30, opened=True).expect(0)
    first, *_, last = records(guest)
    assert len(first["installed"]) == len(first["names"]) == 5000 and "shortened" not in first
    assert "installed" in last["shortened"]
    send(guest, install_record(20), 10000, opened=True).expect(1, "used up")
    assert log_bytes(guest) < 16.1 * MIB

    set_quota(guest, "own", used=17 * MIB)  # so that no refill comes before the next command
    guest.run("pip install lib").expect(69, "nothing is installed without a record", "wait until", ".quota.agent.own")
    guest.run("python3 -c 'import lib'").expect(1)
    guest.ok("sudo pip install lib")
    assert guest.log()[-1]["installed"] == [{"name": "lib", "version": "1.0"}]
    assert records(guest)[0] == first


def test_root_records_what_it_installs_or_installs_nothing(guest, registry):
    names = [f"tool{number}" for number in range(12)]
    for name in [*names, "late"]:
        registry.apt(name)
    guest.ok("sudo apt-get update")
    set_quota(guest, "root", used=13 * MIB)
    guest.ok(f"sudo apt-get install -o Acquire::Retries={'0' * 180} {' '.join(names)}")
    assert len(guest.log()[-1]["installed"]) == 12 and "typed" in guest.log()[-1]["shortened"]

    set_quota(guest, "root", used=17 * MIB)
    guest.run("sudo apt-get install late").expect(69, "used up the log's quota for installs as root")
    assert not guest.path("/usr/share/late.version").exists()
    guest.root(f"rm {LOGS}/.quota.agent.root")
    guest.ok("sudo apt-get install late")
