"""A real Vault on loopback."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import hvac

from gitops_gen.clients import loopback, process, tools
from gitops_gen.rehearsal.servers.vault import QUIET

ROOT_TOKEN = "root-token-of-the-test"


@dataclass
class VaultServer:
    url: str

    @property
    def root(self):
        return self.client(ROOT_TOKEN)

    def client(self, token=""):
        return hvac.Client(self.url, token=token)

    def values(self, path, mount="secret"):
        return self.root.read(f"{mount}/data/{path}")["data"]["data"]

    def token(self, policy):
        self.root.sys.create_or_update_policy("of-the-test", policy)
        return self.root.auth.token.create(policies=["of-the-test"])["auth"]["client_token"]

    def empty(self):
        root = self.root
        for name, mount in root.read("sys/mounts")["data"].items():
            if mount["type"] == "kv":
                root.sys.disable_secrets_engine(name)
        for name in root.read("sys/auth")["data"].keys() - {"token/"}:
            root.sys.disable_auth_method(name)
        for name in set(root.list("sys/policies/acl")["data"]["keys"]) - {"default", "default-ceiling", "root"}:
            root.sys.delete_acl_policy(name)


@contextmanager
def start(folder: Path, configuration: str = 'storage "inmem" {}', *, unsealed=True):
    (port,) = loopback.free_ports(1)
    server, log = VaultServer(f"http://{loopback.HOST}:{port}"), folder / "vault.log"
    listener = f'listener "tcp" {{\naddress = "{loopback.HOST}:{port}"\ntls_disable = 1\n}}'
    (folder / "vault.hcl").write_text(f"disable_mlock = true\ndisable_clustering = true\n{listener}\n{configuration}")
    command = [tools.require("vault"), "server", f"-config={folder / 'vault.hcl'}"]
    with process.serve(command, log=log, env=QUIET | {"HOME": str(folder)}) as running:
        loopback.wait_until(lambda: loopback.listens(port), running, log)
        if unsealed:
            keys = server.client().sys.initialize(1, 1)
            server.client().sys.submit_unseal_key(keys["keys"][0])
            server.client(keys["root_token"]).auth.token.create(id=ROOT_TOKEN, policies=["root"])
        yield server
