"""Malware advisories in OSV's format, and feeding them to a guest."""

import io
import json
import zipfile

EVERY = {"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]}


def record(id, name, listing=EVERY, **fields):
    affected = [{"package": {"ecosystem": each, "name": name}, **listing} for each in ("PyPI", "npm", "crates.io")]
    return {"id": id, "modified": "2025-01-01T00:00:00Z", "affected": affected, **fields}


def archive(*records):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as out:
        for each in records:
            out.writestr(f"{each['id']}.json", json.dumps(each))
    return data.getvalue()


def feed(guest, *records):
    guest.write("/root/all.zip", archive(*records), 0o600)
    return guest.root("pkgwicket feed update all.zip")
