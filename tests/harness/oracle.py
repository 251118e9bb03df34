"""Asks the real managers' own code, inside a guest."""

import json
import shlex

PYTHONS = {"debian": "/usr/bin/python3", "newest": "/opt/newest/bin/python"}


def oracle(guest, program, script, given=None):
    return guest.ok(f"{program} {shlex.quote(script)}", stdin=json.dumps(given)).json()
