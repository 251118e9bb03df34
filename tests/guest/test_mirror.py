"""The upstream is a mirror whose credentials only the service has."""

from harness.mirror import PASSWORD, TOKEN


def test_pip_and_npm_install_from_it_without_seeing_the_credentials(guest, mirror):
    mirror.pip("lib", "1.0")
    mirror.pip("lib", "1.1", age=2)
    mirror.npm("left")
    guest.ok("sudo pip install lib && pip install --target a lib && python3 -m pip install --target b lib")
    guest.ok("sudo npm install -g left && npm install left")
    assert guest.ok("lib; a/bin/lib; ls -d b/lib-*; node_modules/.bin/left").out.split() == [
        *["lib", "1.0"] * 2,
        "b/lib-1.0.dist-info",
        *["left", "1.0.0"],
    ]
    secrets = f"-e {PASSWORD.split('@')[1]} -e {TOKEN}"
    assert guest.run(f"grep -rls {secrets} ~ /etc/pkgwicket /etc/pip.conf /var/l*/pkgwicket").out == ""
