"""The gate finds an apt archive and dates its files however apt is told to reach it."""

import re
import select
import socket
import threading
from contextlib import closing, suppress

import pytest
from harness.mirror import PASSWORD, USER, basic


def use_source(guest, uri, suite="./"):
    guest.write("/etc/apt/sources.list", f"deb [trusted=yes] {uri} {suite}\n")


def expect_dated(guest, registry):
    """An old package installs, and a new one is held for its age."""
    registry.apt("settled+", "1.0~a", age=30, archive="vendor")
    registry.apt("fresh", age=2, archive="vendor")
    guest.ok("sudo apt-get update && sudo apt-get install settled+").expect(0, "installed settled+ 1.0~a")
    guest.run("sudo apt-get install fresh").expect(75, "(release-too-new)")
    assert not guest.path("/usr/share/fresh.version").exists()


def serve_vendor_at(registry, prefix):
    def answer(handler):
        handler.reply(*registry.answer(handler.decoded_path.replace(prefix, "/apt/vendor/"), ""))

    registry.special[prefix] = answer


@pytest.mark.parametrize(("origin", "status"), [("UbuntuESM", 0), ("UbuntuESMApps", 0), ("Ubuntuzilla", 75)])
def test_ubuntu_pros_security_updates_are_the_distributions(guest, registry, origin, status):
    registry.apt("security-fix", age=0.5, archive="vendor")
    release = registry.apt_index("vendor", "Release")[1].replace("Origin: Vendor", f"Origin: {origin}")
    registry.serve("/apt/vendor/Release", release)
    guest.write("/etc/dpkg/origins/ubuntu", "Vendor: Ubuntu\nParent: Debian\n")
    guest.run("sudo apt-get install security-fix").expect(status)
    assert guest.path("/usr/share/security-fix.version").exists() == (status == 0)


def test_a_source_may_name_the_architecture(guest, registry):
    serve_vendor_at(registry, f"/by/{guest.ok('dpkg --print-architecture').out.strip()}/a~b/")
    use_source(guest, f'"{registry.url}/by/$(ARCH)/a%7Eb"', "/")
    expect_dated(guest, registry)


@pytest.mark.parametrize("transport", ["mirror+file:", "mirror+file://", "mirror+http"])
def test_a_mirror_list_is_followed(guest, registry, transport):
    mirrors = f"# The first lacks it.\n{registry.url}/none/\tpriority:1\n\n{registry.url}/apt/vendor\tpriority:2\n"
    guest.write("/etc/apt/mirrors/vendor.list", mirrors)
    uri = f"{transport}/etc/apt/mirrors/vendor.list"
    if transport == "mirror+http":
        uri = f"mirror+{registry.serve('/mirrors.txt', mirrors)}"
    guest.write("/etc/apt/sources.list", "")
    guest.write("/etc/apt/sources.list.d/vendor.sources", f"Types: deb\nURIs: {uri}\nSuites: ./\nTrusted: yes\n")
    expect_dated(guest, registry)


@pytest.mark.parametrize("how", ["before set-up", "after set-up", "changed since set-up", "in the URI"])
def test_apts_logins_are_used(guest, private, how):
    def write_login(password):
        entry = f"machine {private.name}/apt/ login {USER} password {password}  # by a client\n"
        guest.write("/etc/apt/auth.conf.d/vendor.conf", f"# An odd comment\n{entry}", 0o600)

    private.authorization += (basic(USER, "plain"),)
    use_source(guest, f"{private.url_with_login if how == 'in the URI' else private.url}/apt/vendor")
    if how in ("before set-up", "changed since set-up"):
        write_login("plain" if how == "before set-up" else "expired")
        guest.root("pkgwicket setup --user agent")
    if how != "in the URI":
        write_login("plain")
    expect_dated(guest, private)
    if how == "before set-up":  # it cannot read auth.conf
        guest.run("pkgwicket check -- sudo apt-get install fresh").expect(75, "(release-too-new)")
    assert not any(secret in guest.read("/var/log/pkgwicket/log.jsonl") for secret in ("plain", PASSWORD))


def tunnel(guest, listener, address):
    """A proxy that takes every CONNECT to ADDRESS."""

    def relay(client):
        with client, guest._in_network(lambda: socket.create_connection(address)) as server, suppress(OSError):
            client.recv(65536)
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if ready is client else client).sendall(data)

    with suppress(OSError):
        while True:
            threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()


@pytest.mark.parametrize(
    "settings",
    [
        'Acquire::https::Proxy "PROXY"; // Acquire::https::Proxy "DIRECT";',
        'acquire {\n  http { Proxy "http://127.0.0.1:9"; /* ; */ Proxy::private.example.org "PROXY"; };\n};',
    ],
)
def test_apts_proxy_is_used_for_its_archives(guest, private, settings):
    private.authorization = ()
    guest.write("/etc/hosts", guest.read("/etc/hosts").replace(private.name, "only-the-proxy-knows.example.org"))
    guest.write("/etc/apt/apt.conf.d/95proxy", settings.replace("PROXY", "http://127.0.0.1:3128"))
    guest.write("/etc/apt/apt.conf.d/96proxy.dpkg-old", 'Acquire::https::Proxy::private.example.org "DIRECT";')
    use_source(guest, f"{private.url}/apt/vendor")
    with closing(guest.listen(3128)) as listener:
        threading.Thread(target=tunnel, args=(guest, listener, private.server.server_address), daemon=True).start()
        expect_dated(guest, private)
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("kind", ["no dates", "mirror list", "other transport", "unreadable source", "architecture"])
def test_the_line_that_an_undated_hold_suggests_loads_and_lets_the_package_in(guest, registry, kind):
    registry.dates = None
    registry.apt("tool", archive="vendor")
    serve_vendor_at(registry, f"/{guest.ok('dpkg --print-architecture').out.strip()}/")
    guest.write("/etc/apt/mirrors.txt", f"{registry.url}/apt/vendor\n")
    guest.write("/usr/lib/apt/methods/own+http", guest.path("/usr/lib/apt/methods/http").read_bytes(), 0o755)
    with_login = registry.url.replace("//", "//bot:hunter2@")
    uris = {
        "no dates": f"{with_login}/apt/vendor",
        "mirror list": "mirror+file:/etc/apt/mirrors.txt",
        "other transport": f"own+{with_login}/apt/vendor",
        "unreadable source": f"{with_login}/apt/vendor",
        "architecture": f"{registry.url}/$(ARCH)",
    }
    use_source(guest, uris[kind])
    if kind == "unreadable source":
        guest.root("chmod 600 /etc/apt/sources.list")

    said = guest.run("sudo apt-get install tool").expect(75, "(undated)").err
    assert "hunter2" not in said
    guest.policy(re.search(r"apt = \{.*\};", said)[0])
    guest.ok("sudo apt-get install tool").expect(0, "installed tool 1.0")
