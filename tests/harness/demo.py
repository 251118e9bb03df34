"""`./dev demo`: the gate in a throwaway guest, against the machine's real registries."""

import sys

from harness.guest import Guest
from harness.image import base_image

# Each command, with the exit status that it must have.
STEPS = [
    ("sudo apt-get install jq >/dev/null && jq --version", 0),
    ("sudo pip install httpx==0.28.1 rich", 0),
    ("sudo npm install -g cowsay >/dev/null && cowsay -f small moo", 0),
    ("sudo apt-get install -o APT::Update::Pre-Invoke::=id jq", 1),
    ("sudo gem install rails", 1),
    ("sudo pip install pandas-excel-tools-that-do-not-exist", 77),
    ("pkgwicket log", 0),
]


def real_guest():
    """A guest that is set up. A registry that gives no dates is exempted from the age rules, and that is said."""
    guest = Guest(base_image(), machine_network=True)
    print("# apt install ./pkgwicket_*.deb && pkgwicket setup --user agent", flush=True)
    guest.install_package()
    print(guest.root("pkgwicket setup --user agent").out, flush=True)
    for manager, name in (("pip", "six"), ("npm", "ms")):
        if guest.run(f"pkgwicket check --json -- {manager} install {name}").json()["reason"] == "undated":
            setting = f'{manager} = {{ min_name_age = "0"; min_release_age = "0"; }};'
            print(f"This machine's {manager} registry gives no dates, so the demo sets: {setting}\n")
            guest.policy(setting, f"50-{manager}.conf")
    return guest


def main():
    with real_guest() as guest:
        for command, expected in STEPS:
            print(f"agent$ {command}", flush=True)
            result = guest.run(f"exec 2>&1; {command}", timeout=600)
            print(result.out + (f"(exit {result.status})\n" if result.status else ""), flush=True)
            if result.status != expected:
                sys.exit(f"The demo failed: that should have exited {expected}.")


if __name__ == "__main__":
    main()
