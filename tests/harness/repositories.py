"""A git repository on the registry's host."""

from harness.npm import COMMIT


class Repository:
    def __init__(self, guest, registry, name, files):
        self.guest, self.registry, self.name = guest, registry, name
        self.url = f"git+{registry.url}/git/{name}.git"
        for path, text in files.items():
            guest.write(f"/srv/{name}/{path}", text)
        guest.root(f"cd /srv/{name} && git init -q && git add .")
        self.commit()

    def commit(self):
        self.guest.root(f"cd /srv/{self.name} && {COMMIT} --allow-empty && git update-server-info")
        folder = self.guest.path(f"/srv/{self.name}/.git")
        for path in folder.rglob("*"):
            if path.is_file():
                self.registry.serve(f"/git/{self.name}.git/{path.relative_to(folder)}", path.read_bytes())
