"""The same installs under other guards and under the managers' own cooldowns, each against the bare manager.

A peer is installed from the machine's npm registry into a throwaway layer. Nothing in the guests can reach its vendor.
"""

import json
import time
from dataclasses import replace

from harness import layers
from harness.guest import Guest
from harness.image import base_image

from bench import twins, work

WEEK = 7 * 86400
PACKAGES = {"safe-chain": "@aikidosec/safe-chain", "pmg": "@safedep/pmg"}
SAFE_CHAIN_LISTS = "malware_predictions malware_pypi releases/npm releases/pypi"


def cooldowns():
    """Each is a guard's name, a manager, and what it makes of that manager's command."""
    cutoff = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - WEEK))
    yield "pip's --uploaded-prior-to", "pip", f"{{}} --uploaded-prior-to {cutoff}"
    yield "uv's --exclude-newer", "uv", f"{{}} --exclude-newer {cutoff}"
    yield "npm's --before", "npm", f"{{}} --before {cutoff}"


def fetch_peers(guest, missing):
    for name, package in PACKAGES.items():
        result = guest.run(f"npm install --global --ignore-scripts --prefix /opt/peers {package}", "root", timeout=600)
        if result.status:
            missing.add(name)
            print(f"{name}: not run, as {package} cannot be installed here ({result.err.split()[3]})", flush=True)


def point_safe_chain(guest, mirror):
    """Its lists come from the mirror, and name the one young release, which makes its look-ups as cheap as can be."""
    young = [{"package_name": "fresh", "version": v, "released_on": int(time.time())} for v in ("1.0", "1.0.0")]
    for name in SAFE_CHAIN_LISTS.split():
        mirror.serve(f"/lists/{name}.json", json.dumps(young if "/" in name else []))
    place = mirror.url.removeprefix("https://")
    guest.env |= {"SAFE_CHAIN_MALWARE_LIST_BASE_URL": f"{mirror.url}/lists", "SAFE_CHAIN_LOGGING": "silent"}
    guest.env |= {"SAFE_CHAIN_NPM_CUSTOM_REGISTRIES": place, "SAFE_CHAIN_PIP_CUSTOM_REGISTRIES": place}
    guest.env |= {"SAFE_CHAIN_MINIMUM_PACKAGE_AGE_HOURS": "168"}


def guards(missing):
    yield from cooldowns()
    for name, start in (("safe-chain", "/opt/peers/bin/aikido-"), ("pmg", "/opt/peers/bin/pmg ")):
        yield from ((name, manager, start + "{}") for manager in ("pip", "uv", "npm") if name not in missing)


def report(pairs):
    missing = set()
    with Guest(base_image(), machine_network=True) as fetcher:
        fetch_peers(fetcher, missing)
        fetcher.stop()
        with twins.local([fetcher.folder / "upper", *layers.local()]) as pair:
            point_safe_chain(pair.bare, pair.bare_mirror)
            for name, manager, form in guards(missing):
                bare, _ = work.cold(pair, manager)
                young, _ = work.cold(replace(pair, pip="fresh", npm="fresh"), manager)
                guarded = replace(bare, command=form.format(bare.command))
                if not guarded.succeeds():
                    print(f"{name}, {manager}: not run, as the install fails under it here", flush=True)
                elif replace(young, command=form.format(young.command)).succeeds():
                    print(f"{name}, {manager}: not run, as it lets a day-old package in here", flush=True)
                else:
                    print(f"{name}, {manager} install, cold: {twins.compare(bare, guarded, pairs)}", flush=True)
