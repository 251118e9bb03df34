"""Builds small, real wheels, source distributions, npm tarballs, crates and .deb files in memory."""

import base64
import gzip
import hashlib
import io
import json
import tarfile
import zipfile


def tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.type = tarfile.DIRTYPE if text is None else tarfile.REGTYPE
            info.size = len((text or "").encode())
            info.mode = 0o755 if text is None or text.startswith("#!") else 0o644
            archive.addfile(info, io.BytesIO((text or "").encode()))
    return gzip.compress(data.getvalue(), mtime=0)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def module_name(name):
    return name.replace("-", "_").replace(".", "_").lower()


def metadata(name, version, requires=()):
    extras = {each.split("extra == ")[1].strip("\"'") for each in requires if "extra == " in each}
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Provides-Extra: {extra}" for extra in extras] + [f"Requires-Dist: {each}" for each in requires]
    return "\n".join(lines) + "\n"


def record_row(path, text):
    digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(text.encode())}\n"


def wheel(name, version, requires=(), tag="py3-none-any", code="", more=None, program=None):
    """Returns its file name and its bytes. It has a module, a program that prints the version, and the files MORE."""
    module = module_name(name)
    info = f"{module}-{version}.dist-info"
    files = {
        f"{module}.py": f"VERSION = {version!r}\ndef main():\n    print({name!r}, VERSION)\n{code}",
        f"{info}/METADATA": metadata(name, version, requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{program or name} = {module}:main\n",
        **(more or {}),
    }
    files[f"{info}/RECORD"] = "".join(record_row(*each) for each in files.items()) + f"{info}/RECORD,,\n"
    return f"{module}-{version}-{tag}.whl", zipped(files)


def python_project(name, version="1.0", requires=(), build_requires=(), building=""):
    """The files of a project with its own build backend. That runs the code BUILDING when it is imported, and unless it
    is in a sandbox, leaves /tmp/built-NAME behind."""
    filename, content = wheel(name, version, requires)
    backend = (
        f"import contextlib, os\nwith contextlib.suppress(OSError):\n    open('/tmp/built-{name}', 'w').close()\n"
        f"{building}\n"
        "def build_wheel(folder, config_settings=None, metadata_directory=None):\n"
        f"    open(os.path.join(folder, {filename!r}), 'wb').write({content!r})\n    return {filename!r}\n"
        "build_editable = build_wheel\n"
    )
    manifest = (
        f"[build-system]\nrequires = {json.dumps(list(build_requires))}\nbuild-backend = 'backend'\n"
        f"backend-path = ['.']\n[project]\nname = '{name}'\nversion = '{version}'\n"
        f"dependencies = {json.dumps(list(requires))}\n"
    )
    return {"pyproject.toml": manifest, "backend.py": backend}


def sdist(name, version, requires=(), **options):
    stem = f"{module_name(name)}-{version}"
    files = python_project(name, version, requires, **options) | {"PKG-INFO": metadata(name, version, requires)}
    return f"{stem}.tar.gz", tar({f"{stem}/{path}": text for path, text in files.items()})


def npm_tarball(manifest, files=None):
    program = f"#!/usr/bin/env node\nconsole.log({json.dumps(manifest['name'] + ' ' + manifest['version'])})\n"
    content = {"package.json": json.dumps(manifest), "index.js": program, **(files or {})}
    return tar({f"package/{path}": text for path, text in content.items()})


def cargo_manifest(name, version):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n'


def crate(name, version, needs, files):
    """It has a library and a program."""
    dependencies = "".join(f'{each} = "{requirement}"\n' for each, requirement in needs.items())
    manifest = f"{cargo_manifest(name, version)}[dependencies]\n{dependencies}"
    content = {"Cargo.toml": manifest, "src/lib.rs": "", "src/main.rs": "fn main() {}\n", **files}
    return tar({f"{name}-{version}/{path}": text for path, text in content.items()})


def deb_control(name, version, **fields):
    fields = {"Package": name, "Version": version, "Architecture": "all", "Maintainer": "test <test@example.org>"} | {
        key.replace("_", "-").title(): value for key, value in fields.items()
    }
    return "".join(f"{key}: {value}\n" for key, value in fields.items()) + "Description: a test package\n"


def deb(name, version, postinst=None, conffile=None, **fields):
    control = {"./control": deb_control(name, version, **fields)}
    data = {"./usr": None, "./usr/share": None, f"./usr/share/{name}.version": version}
    if postinst:
        control["./postinst"] = f"#!/bin/sh\nset -e\n{postinst}\n"
    if conffile:
        control["./conffiles"] = f"/etc/{name}.conf\n"
        data |= {"./etc": None, f"./etc/{name}.conf": conffile}
    archive = b"!<arch>\n"
    for member, content in (("debian-binary", b"2.0\n"), ("control.tar.gz", tar(control)), ("data.tar.gz", tar(data))):
        archive += f"{member:16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(content):<10}`\n".encode()
        archive += content + b"\n" * (len(content) % 2)
    return archive
