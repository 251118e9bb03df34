"""The gate's time and memory at a usual size, and at ten times that."""

import json
import statistics

from bench.service import mebibytes, status
from bench.twins import Side

RESTART = "pkgwicket start --restart"


def names(twins, size):
    return f"pkgwicket check -- npm install {' '.join(f'js{n}' for n in range(size))}"


def rules(twins, size):
    plain = [f'"name{n}"' for n in range(size)] + [f'"scope{n}-.*"' for n in range(size // 10)]
    twins.gated.policy(f"pip = {{ deny = [ {', '.join(plain)} ]; }};")
    return "pkgwicket check -- pip install py0"


def releases(twins, size):
    twins.mirror.npm_project(f"long{size}", releases=size)
    return f"pkgwicket check -- npm install long{size}"


def records(twins, size):
    twins.gated.run("pip install fresh").expect(75)
    record = twins.gated.log()[0] | {"verdict": "allow", "ok": True, "reason": None}
    installs = ({"names": [f"p{n}"], "installed": [{"name": f"p{n}", "version": "1"}]} for n in range(50))
    lines = [json.dumps(record | install | {"run_id": "@"}) + "\n" for install in installs]
    with twins.gated.path("/tmp/fleet.jsonl").open("w") as log:
        log.writelines(lines[n % 50].replace('"@"', f'"run{n // 5}"') for n in range(size))
    return "pkgwicket bake --share 5% /tmp/fleet.jsonl"


SIZES = [("typed names", names, 10), ("policy rules", rules, 1000), ("releases", releases, 1000)]
SIZES += [("log records", records, 100_000)]

# A child's peak counts the pages that it had before exec, so the parent is as small as can be.
PEAK = """perl -e 'system @ARGV; syscall {}, -1, $u = "\\0" x 144; warn unpack("x32 q", $u), "\\n"' {} >/dev/null"""


def measure(twins, command, runs):
    """Seconds, and the peak MiB of the command and the service together."""
    guest = twins.gated
    seconds = statistics.median(Side(guest, command, RESTART).seconds() for _ in range(runs))
    getrusage = {"x86_64": 98, "aarch64": 165}[guest.ok("uname -m").out.strip()]
    own = int(guest.ok(PEAK.format(getrusage, command)).err.split()[-1]) / 1024
    return seconds, own + mebibytes(status(guest), "VmHWM")


def report(twins, runs):
    for name, prepare, usual in SIZES:
        (time, memory), (long, large) = (measure(twins, prepare(twins, size), runs) for size in (usual, 10 * usual))
        twins.gated.policy("")
        print(
            f"{name}, {usual:,} to {10 * usual:,}: "
            f"time {long / time:.1f}x ({time * 1000:.0f} to {long * 1000:.0f} ms), "
            f"memory {large / memory:.1f}x ({memory:.0f} to {large:.0f} MiB)",
            flush=True,
        )
