"""Vault itself, on raft. Its pods are not ready until a person has unsealed them."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.storage import claims
from gitops_gen.components.vault.settings import Server, Vault
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.units import CLUSTER_ROLES, Chart

CHART = Chart("https://helm.releases.hashicorp.com", "vault", "0.34.1", CLUSTER_ROLES)
TLS_FOLDER = "/vault/tls"


class VaultServer(PlatformSettings):
    """The chart of Vault in the cluster. It comes with `vault.server`."""


def build(_: VaultServer, ctx: Context) -> None:
    vault = ctx.env.component(Vault)
    if not (vault and (settings := vault.server)):
        if not ctx.env.is_faulty(("platform", "vault")):
            ctx.refuse((), '"vault-server" comes with a setting. Add `server: {}` to "vault".')
        return
    if not ctx.managed:
        ctx.requires(f"Vault in the namespace {ctx.namespace}")
        return
    unit = ctx.unit(pod_security="baseline")
    claim = claims.block_claim(ctx, unit, settings.size, settings.storage_class)
    raft = {"enabled": True, "setNodeId": True, "config": _configuration(settings)}
    server: Manifest = {
        "ha": {"enabled": True, "replicas": settings.replicas, "raft": raft},
        "dataStorage": compact({"size": settings.size, "storageClass": claim.get("storageClassName")}),
        "resources": {"requests": {"cpu": "250m", "memory": "512Mi"}},
    }
    if settings.replicas < 3:
        # The chart's budget would allow no eviction, and so no drain.
        server["ha"]["disruptionBudget"] = {"enabled": False}
    if secret := settings.tls_secret:
        names = f"vault-active.{ctx.namespace}.svc, *.vault-internal and 127.0.0.1"
        ctx.requires(f"Vault's certificate, for {names}", f"Secret/{ctx.namespace}/{secret}")
        server["volumes"] = [{"name": "tls", "secret": {"secretName": secret}}]
        server["volumeMounts"] = [{"name": "tls", "mountPath": TLS_FOLDER, "readOnly": True}]
        server["extraEnvironmentVars"] = {"VAULT_CACERT": f"{TLS_FOLDER}/ca.crt"}
    everywhere = {"tlsDisable": not secret, "openshift": ctx.env.cluster.is_openshift}
    ctx.install(unit, {"global": everywhere, "injector": {"enabled": False}, "server": server}, release="vault")


def _configuration(settings: Server) -> str:
    """The chart's own has no retry_join, so a new replica would wait for a person to join it."""
    scheme, listener, trust = "http", ["tls_disable = 1"], []
    if settings.tls_secret:
        scheme, trust = "https", [f'leader_ca_cert_file = "{TLS_FOLDER}/ca.crt"']
        listener = [f'tls_cert_file = "{TLS_FOLDER}/tls.crt"', f'tls_key_file = "{TLS_FOLDER}/tls.key"']
    joins: list[str] = []
    for index in range(settings.replicas):
        joins += _block("retry_join", f'leader_api_addr = "{scheme}://vault-{index}.vault-internal:8200"', *trust)
    lines = [
        "ui = true",
        "disable_mlock = true",
        *_block('listener "tcp"', 'address = "[::]:8200"', 'cluster_address = "[::]:8201"', *listener),
        *_block('storage "raft"', 'path = "/vault/data"', *joins),
        'service_registration "kubernetes" {}',
        # The chart runs the whole as a template.
        *settings.seal.replace("{{", '{{ "{{" }}').splitlines(),
    ]
    return "\n".join(lines) + "\n"


def _block(head: str, *lines: str) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"]


COMPONENT = Component("vault-server", VaultServer, build, namespace="vault", chart=CHART)
