"""What the charts of KubeDB, KubeStash and Stash have in common."""

from typing import Any

from gitops_gen.components.context import Context
from gitops_gen.components.vault import delivery
from gitops_gen.model.secrets import SecretKey
from gitops_gen.model.units import Unit

REPOSITORY = "oci://ghcr.io/appscode-charts"
CERT_MANAGER_CRDS = ("certificates.cert-manager.io", "issuers.cert-manager.io")
# Without this, each render makes new certificates.
STABLE_CERTIFICATES = {"servingCerts": {"certManager": {"enabled": True}}}


def install(ctx: Context, product: str, values: dict[str, Any], *, needs: list[str]) -> Unit:
    """The component's chart, with its licence from Vault."""
    unit, secret = ctx.unit(pod_security="restricted", needs=needs), f"{ctx.name}-license"
    purpose = f"a {product} licence from AppsCode, issued for the UID of this cluster's kube-system namespace"
    key = SecretKey("LICENSE", "provided", purpose)
    delivery.deliver(ctx, unit, secret, [key], templates={"key.txt": delivery.value(key.name)})
    shared = {"licenseSecretName": secret, **values.get("global", {})}
    # All three charts bundle these roles for AppsCode's console, as hooks.
    ctx.install(unit, values | {"global": shared, "ace-user-roles": {"enabled": False}})
    return unit


def for_distribution(ctx: Context) -> dict[str, Any]:
    return {"distro": {"openshift": True}} if ctx.env.cluster.is_openshift else {}


def disown(unit: Unit, *crds: str) -> None:
    """The chart ships copies of another's CRDs. Left alone, the two Applications would overwrite each other."""
    unit.ignore_differences += [
        {
            "group": "apiextensions.k8s.io",
            "kind": "CustomResourceDefinition",
            "name": name,
            "jsonPointers": ["/spec", "/metadata/labels", "/metadata/annotations"],
        }
        for name in crds
    ]
