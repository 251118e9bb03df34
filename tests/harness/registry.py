"""A registry for pip, npm, cargo and apt with chosen dates: the tests' one stand-in. Ages are in days."""

import base64
import hashlib
import html
import json
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from harness import packages

HOST = "127.0.0.2"  # the gate is at 127.0.0.1, and managers treat a registry's own host differently
PORT = 8400
OLD = 400


def stamp(age):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(time.time() - age * 86400))


def day(age):
    return stamp(age)[:10]


def self_signed(name="localhost"):
    """A server's TLS context for NAME and HOST, and the certificate that a client must trust."""
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = Path(folder, "key.pem"), Path(folder, "certificate.pem")
        make = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={Path(folder).name}"
        extensions = ["-addext", f"subjectAltName=IP:{HOST},DNS:{name}", "-addext", "basicConstraints=CA:FALSE"]
        argv = [*make.split(), *extensions, "-keyout", key, "-out", certificate]
        subprocess.check_output(argv, stderr=subprocess.PIPE)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        return context, certificate.read_text()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return formatdate(time.time() + self.server.registry.clock_offset, usegmt=True)

    def reply(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        registry = self.server.registry
        path = self.decoded_path = unquote(urlsplit(self.path).path).replace("/./", "/")
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        registry.requests.append(path)
        registry.logins.append((path, self.headers.get("Authorization")))
        time.sleep(registry.delay)
        special = [handler for prefix, handler in registry.special.items() if path.startswith(prefix)]
        if special:
            special[-1](self)
        elif registry.authorization and self.headers.get("Authorization") not in registry.authorization:
            self.reply(401, headers={"WWW-Authenticate": "Basic"})
        else:
            self.reply(*registry.answer(path, self.headers.get("Accept", "")))

    do_HEAD = do_POST = do_PUT = do_GET


class Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        pass  # clients hang up, and many are meant to


class Registry:
    def __init__(self, guest, port=PORT, tls=None, host=HOST):
        self.url = f"http{'s' if tls else ''}://{host}:{port}"
        self.projects = defaultdict(list)
        self.statuses = {}
        self.documents = {}
        self.archives = {"distro": [], "vendor": []}
        self.files = {}
        self.requests = []
        self.logins = []  # (path, its Authorization header or None)
        self.special = {}  # path prefix: function(handler)
        self.authorization = ()
        self.delay = self.clock_offset = 0
        self.dates = "json"  # "api": HTML pages, with dates in /pypi/NAME/json; None: no dates at all
        self.server = Server((host, port), Handler, bind_and_activate=False)
        self.server.socket.close()
        self.server.socket = guest.listen(port, host)
        if tls:  # each connection's own thread shakes hands
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True, do_handshake_on_connect=False)
        self.server.registry = self
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        if self.server.socket.fileno() >= 0:
            self.server.shutdown()
            self.special[""] = lambda handler: handler.connection.shutdown(socket.SHUT_RDWR)
            self.server.socket.close()

    def serve(self, path, content, age=OLD):
        self.files[path] = (content, age)
        return self.url + path

    def pip(self, name, version="1.0", age=OLD, requires=(), source=False, pep658=False, entry=None, **options):
        filename, content = (packages.sdist if source else packages.wheel)(name, version, requires, **options)
        file = {"filename": filename, "url": self.serve(f"/files/{filename}", content), "size": len(content)}
        file |= {"hashes": {"sha256": hashlib.sha256(content).hexdigest()}, "upload-time": stamp(age)}
        if pep658:
            self.serve(f"/files/{filename}.metadata", packages.metadata(name, version, requires))
            file["core-metadata"] = True
        self.projects[name].append(file | (entry or {}))
        return file

    def npm(self, name, version="1.0.0", age=OLD, tag="latest", files=None, inside=None, **fields):
        """INSIDE overrides fields in the tarball's own package.json."""
        base = name.split("/")[-1]
        manifest = {"name": name, "version": version, "bin": {base: "index.js"}, **fields}
        content = packages.npm_tarball(manifest | (inside or {}), files)
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        dist = {"tarball": self.serve(f"/npm/{name}/-/{base}-{version}.tgz", content), "integrity": integrity}
        document = self.documents.setdefault(name, {"name": name, "dist-tags": {}, "versions": {}, "time": {}})
        document["versions"][version] = manifest | {"dist": dist}
        document["time"][version] = stamp(age)
        document["dist-tags"] |= {tag: version} if tag else {}
        return dist

    def crate(self, name, version="1.0.0", age=OLD, needs=None, files=None, index="crates", **fields):
        """NEEDS maps names to requirements. FIELDS go into its line of the sparse index at /INDEX/."""
        needs = needs or {}
        content = packages.crate(name, version, needs, files or {})
        self.serve(f"/{index}/config.json", json.dumps({"dl": f"{self.url}/{index}-files", "api": self.url}))
        self.serve(f"/{index}-files/{name}/{version}/download", content)
        plain = {"features": [], "optional": False, "default_features": True, "target": None, "kind": "normal"}
        deps = [{"name": each, "req": requirement, **plain} for each, requirement in needs.items()]
        line = {"name": name, "vers": version, "deps": deps, "cksum": hashlib.sha256(content).hexdigest()}
        line |= {"features": {}, "yanked": False, "pubtime": stamp(age).replace(".000", ""), **fields}
        prefix = {1: "1", 2: "2", 3: f"3/{name[0]}"}.get(len(name), f"{name[:2]}/{name[2:4]}")
        path = f"/{index}/{prefix}/{name}".lower()
        self.serve(path, self.files.get(path, [""])[0] + json.dumps(line) + "\n")

    def apt(self, name, version="1.0", age=OLD, archive="distro", postinst=None, conffile=None, **fields):
        content = packages.deb(name, version, postinst, conffile, **fields)
        filename = f"{name.replace('+', 'p')}_{version}_all.deb"
        self.serve(f"/apt/{archive}/{filename}", content, age)
        place = f"Filename: ./{filename}\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n"
        self.archives[archive].append(packages.deb_control(name, version, **fields) + place)
        return content

    def pip_page(self, name, accept):
        files = self.projects[name]
        if self.dates == "json" and "json" in accept:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
            page |= {"project-status": {"status": self.statuses[name]}} if name in self.statuses else {}
            return 200, json.dumps(page), {"Content-Type": "application/vnd.pypi.simple.v1+json"}
        links = "".join(
            f'<a href="../../files/{html.escape(file["filename"])}#sha256={file["hashes"]["sha256"]}">x</a><br>\n'
            for file in files
        )
        return 200, f"<!DOCTYPE html><html><h1>Links for {name}</h1>\n{links}</html>", {"Content-Type": "text/html"}

    def apt_index(self, archive, name):
        listing = "\n".join(self.archives[archive]) or packages.deb_control(f"{archive}-placeholder", "1")
        sums = f"SHA256:\n {hashlib.sha256(listing.encode()).hexdigest()} {len(listing)} Packages\n"
        release = f"Origin: {'Debian' if archive == 'distro' else 'Vendor'}\nSuite: {archive}\nCodename: {archive}\n"
        return 200, listing if name == "Packages" else f"{release}Date: {formatdate(usegmt=True)}\n{sums}"

    def answer(self, path, accept):
        kind, _, rest = path[1:].partition("/")
        name = rest.removesuffix("/").removesuffix("/json")
        if path in self.files:
            content, age = self.files[path]
            dated = {"Last-Modified": formatdate(time.time() - age * 86400, usegmt=True)} if self.dates else {}
            return 200, content, dated
        if kind == "simple" and name in self.projects:
            return self.pip_page(name, accept)
        if kind == "pypi" and name in self.projects and self.dates:
            files = [{"filename": f["filename"], "upload_time_iso_8601": f["upload-time"]} for f in self.projects[name]]
            return 200, json.dumps({"info": {}, "releases": {"any": files}})
        if kind == "npm" and rest in self.documents:
            short = "install-v1" in accept or not self.dates  # as in the public registry, it has no dates
            document = {key: value for key, value in self.documents[rest].items() if key != "time" or not short}
            return 200, json.dumps(document), {"Content-Type": "application/json", "ETag": '"same"'}
        if kind == "apt" and rest.split("/")[-1] in ("Release", "Packages"):
            return self.apt_index(rest.split("/")[0], rest.split("/")[-1])
        return (404,)
