"""Times injection into fresh guests, from the start of `pkgwicket inject` to the end of the first verdict."""

import statistics
import time
from contextlib import closing

from harness import bundle, targets
from harness.registry import Registry

RUNS = 11


def once(libc, user):
    with (
        bundle.bare_guest() if libc == "glibc" else targets.BusyBoxGuest() as guest,
        closing(Registry(guest)) as registry,
    ):
        registry.pip("fresh", age=1)
        prefix = bundle.prefix(guest, user) if libc == "glibc" else guest.prefix(user)
        program = "pkgwicket" if user == "root" else ".pkgwicket/bin/pkgwicket"
        start = time.perf_counter()
        bundle.inject(prefix, "--user", "agent").expect(0)
        guest.run(f"{program} check -- pip install fresh").expect(75, "name-too-new")
        return time.perf_counter() - start


if __name__ == "__main__":
    bundle.build()
    bundle.build(f"{targets.NATIVE}-musl")
    for libc in ("glibc", "musl"):
        for user in ("root", "agent"):
            times = sorted(once(libc, user) for _ in range(RUNS))
            spread = f"{times[0]:.2f} to {times[-1]:.2f}"
            print(f"{libc}, as {user}: median {statistics.median(times):.2f} s, {spread}, {RUNS} runs")
