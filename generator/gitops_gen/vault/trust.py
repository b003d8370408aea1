"""How Vault comes to believe a token: the configuration of the two auth mounts."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from gitops_gen.argocd import argoproj
from gitops_gen.clients.kubeconfig import connect
from gitops_gen.clients.vault import Fields
from gitops_gen.components import argocd
from gitops_gen.components.vault import reviewer
from gitops_gen.errors import UserError
from gitops_gen.kube import objects
from gitops_gen.kube.objects import dig
from gitops_gen.vault import session
from gitops_gen.vault.layout import Layout


@dataclass(frozen=True)
class ApiServerAccess:
    """How Vault reaches the API server. What is empty is not known."""

    host: str = ""
    authority: str = ""
    reviewer_token: str = field(default="", repr=False)

    @property
    def fingerprint(self) -> str:
        """Vault never shows the reviewer's token, so this is how a later run knows whether it is the same."""
        return hashlib.sha256(self.reviewer_token.encode()).hexdigest()[:12] if self.reviewer_token else ""


def api_server_access(
    layout: Layout, kubeconfig: Path | None, host: str | None, authority: Path | None, token: Path | None
) -> ApiServerAccess:
    """The options come before what the kubeconfig's cluster says."""
    found = _read_from_cluster(layout, kubeconfig) if kubeconfig else ApiServerAccess()
    given = ApiServerAccess(
        host or found.host or (token and layout.env.cluster.server) or "",
        "".join(_pems(authority, "CERTIFICATE")) if authority else found.authority,
        token.read_text(errors="replace").strip() if token else found.reviewer_token,
    )
    if (host or authority or token) and not (given.host and given.reviewer_token):
        raise UserError("Vault needs both --kubernetes-host and a token in --reviewer-token-file. Or use --kubeconfig.")
    return given


def kubernetes_auth_config(layout: Layout, cluster: ApiServerAccess) -> Fields | None:
    """None if we have not been told."""
    if cluster.host:
        known = {"kubernetes_host": cluster.host, "kubernetes_ca_cert": cluster.authority}
        return known | {"disable_local_ca_jwt": True}
    if layout.settings.server:
        return {"kubernetes_host": argoproj.IN_CLUSTER, "disable_local_ca_jwt": False}
    return None


def gitlab_auth_config(layout: Layout) -> Fields | None:
    """None unless the site asks, since Vault calls GitLab as soon as it is told of it."""
    if not (gitlab := layout.settings.gitlab):
        return None
    issuer = (gitlab.url or layout.env.site.header.gitlab).rstrip("/")
    keys = _pems(session.file_of(layout, gitlab.keys), "PUBLIC KEY|CERTIFICATE") if gitlab.keys else []
    ca = gitlab.ca or argocd.repo_ca(layout.env, issuer)
    authority = _pems(session.file_of(layout, ca), "CERTIFICATE") if ca and not keys else []
    return {
        "bound_issuer": issuer,
        "jwt_validation_pubkeys": [key.strip() for key in keys],
        "oidc_discovery_url": "" if keys else issuer,
        "oidc_discovery_ca_pem": "".join(authority),
    }


def _read_from_cluster(layout: Layout, kubeconfig: Path) -> ApiServerAccess:
    if layout.settings.server:
        return ApiServerAccess()
    if not reviewer.is_written(layout.env, layout.settings):
        raise UserError(f"{layout.env.name} has no reviewer of ours. Use --kubernetes-host and --reviewer-token-file.")
    namespace = layout.env.host.units["vault"].namespace
    with connect(kubeconfig) as cluster:
        secret = cluster.api.get(objects.make("v1", "Secret", reviewer.NAME, namespace))
    token, authority = dig(secret, "data", "token"), dig(secret, "data", "ca.crt", default="")
    if not token:
        steps = f"gitops-gen bootstrap {layout.env.host.name}"
        raise UserError(f"The cluster has no token in the Secret {namespace}/{reviewer.NAME} yet. See `{steps}`.")
    return ApiServerAccess(cluster.server, base64.b64decode(authority).decode(), base64.b64decode(token).decode())


def _pems(file: Path, kinds: str) -> list[str]:
    """Only blocks of these kinds, so that a private key beside them is never sent."""
    text = file.read_text(errors="replace") if file.is_file() else ""
    if blocks := re.findall(rf"-----BEGIN (?:{kinds})-----[^-]+-----END [A-Z ]+-----", text):
        return [f"{block}\n" for block in blocks]
    raise UserError(f"{file} holds no {kinds.lower().replace('|', ' or ')} in PEM. Name a file that does.")
