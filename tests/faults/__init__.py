"""Spoils one call of the gate's at a time, with shim.c preloaded into a guest."""

import functools
import struct
import subprocess
import tempfile
from pathlib import Path

OFF, FAIL, KILL, FAIL_LIBCONFIG = range(4)
LAYOUT = struct.Struct("iii52s")
PLAN = "/dev/shm/faults"


@functools.cache
def shim():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("shim.c")
        subprocess.run(["cc", "-D_GNU_SOURCE", "-O1", "-shared", "-fPIC", "-o", f"{folder}/shim", source], check=True)
        return Path(folder, "shim").read_bytes()


def spoil(guest, mode, number, command, user):
    """Runs COMMAND with that call spoiled, or none for 0. Gives its result, the count of calls and the call's name."""
    if not guest.path(PLAN).exists():
        guest.write("/usr/lib/faults.so", shim())
        guest.write(PLAN, LAYOUT.pack(OFF, 0, 0, b""), 0o666)
        with guest.path("/etc/ld.so.preload").open("a") as preloaded:
            print("/usr/lib/faults.so", file=preloaded)
    with guest.path(PLAN).open("r+b", buffering=0) as plan:  # never truncated: the service may have it mapped
        plan.write(LAYOUT.pack(mode, number, 0, b""))
        result = guest.run(f"setsid --fork --wait {command}" if mode == KILL else command, user)
        plan.seek(0)
        _, _, count, name = LAYOUT.unpack(plan.read())
        plan.seek(0)
        plan.write(LAYOUT.pack(OFF, 0, 0, b""))
    return result, count, name.rstrip(b"\0").decode()
