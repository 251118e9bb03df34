"""A registry as a company runs one: a host name, TLS with a certificate of its own, and a login."""

import base64
from urllib.parse import quote

from harness.image import AUTHORITIES
from harness.registry import Registry, self_signed

USER, PASSWORD, TOKEN = "bot", "h@rse-battery", "t0ken-of-the-bot"
# The guest's /etc/hosts puts each of these on its own loopback.
ADDRESSES = {"mirror.example.org": "127.0.0.3", "private.example.org": "127.0.0.4", "blobs.example.org": "127.0.0.5"}
OTHER_ADDRESS = "127.0.0.7"


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class Mirror(Registry):
    """It takes USER with PASSWORD, or TOKEN. Set `authorization` to other headers, or to () for none."""

    def __init__(self, guest, name="mirror.example.org"):
        tls, certificate = self_signed(name)
        address = ADDRESSES.get(name, OTHER_ADDRESS)
        super().__init__(guest, 443, tls, address)
        self.guest, self.name = guest, name
        self.url = f"https://{name}"
        self.url_with_login = f"https://{USER}:{quote(PASSWORD)}@{name}"
        self.authorization = (basic(USER, PASSWORD), f"Bearer {TOKEN}")
        guest.write("/etc/hosts", guest.read("/etc/hosts") + f"{address} {name}\n")
        guest.write(AUTHORITIES, guest.read(AUTHORITIES) + certificate)
        guest.env |= dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"), AUTHORITIES)

    def become_upstream(self):
        """Set-up finds the mirror in the image's configuration, and moves its credentials to network.conf."""
        index = f"{self.url_with_login}/simple/"
        self.guest.write("/etc/pip.conf", f"[global]\nindex-url = {index}\ncert = {AUTHORITIES}\n")
        for path in ("/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc"):
            self.guest.write(path, f"registry={self.url}/npm/\nfund=false\naudit=false\n")
        self.guest.write("/root/.npmrc", f"//{self.name}/npm/:_authToken={TOKEN}\n", 0o600)
        self.guest.root("pkgwicket setup --user agent")
