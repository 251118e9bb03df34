"""Times injection into fresh guests, from the start of `pkgwicket inject` to the end of the first verdict."""

import statistics
import time

from harness import bundle
from harness.registry import Registry

RUNS = 11


def once(user):
    with bundle.bare_guest() as guest:
        registry = Registry(guest)
        registry.pip("fresh", age=1)
        program = "pkgwicket" if user == "root" else ".pkgwicket/bin/pkgwicket"
        start = time.perf_counter()
        bundle.inject(bundle.prefix(guest, user), "--user", "agent").expect(0)
        guest.run(f"{program} check -- pip install fresh").expect(75)
        seconds = time.perf_counter() - start
        registry.close()
    return seconds


if __name__ == "__main__":
    bundle.build()
    for user in ("root", "agent"):
        times = sorted(once(user) for _ in range(RUNS))
        print(f"as {user}: median {statistics.median(times):.2f} s, {times[0]:.2f} to {times[-1]:.2f}, {RUNS} runs")
