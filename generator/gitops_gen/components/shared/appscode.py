"""What the charts of KubeDB, KubeStash and Stash have in common."""

from gitops_gen.components.context import Context
from gitops_gen.components.shared import secrets
from gitops_gen.components.shared.customising import merge_values
from gitops_gen.kube import objects
from gitops_gen.kube.objects import dig
from gitops_gen.model.secrets import SecretKey
from gitops_gen.model.units import HelmValues, Unit

REPOSITORY = "oci://ghcr.io/appscode-charts"
ROLES = "appscode-roles"
CERT_MANAGER_CRDS = ("certificates.cert-manager.io", "issuers.cert-manager.io")
# Without this, each render makes new certificates.
STABLE_CERTIFICATES = {"servingCerts": {"certManager": {"enabled": True}}}


def install(ctx: Context, product: str, values: HelmValues, *, needs: list[str]) -> Unit:
    """The component's chart, with its licence from Vault."""
    unit, secret = ctx.unit(pod_security="restricted", needs=[ROLES, *needs]), f"{ctx.name}-license"
    purpose = f"a {product} licence from AppsCode, issued for the UID of this cluster's kube-system namespace"
    key = SecretKey("LICENSE", "provided", purpose)
    secrets.deliver(ctx, unit, secret, [key], templates={"key.txt": secrets.Value(key.name)})
    shared = {"licenseSecretName": secret, **values.get("global", {})}
    # Those of its roles that the operators need are in the component `appscode-roles`.
    ctx.install(unit, values | {"global": shared, "ace-user-roles": {"enabled": False}})
    return unit


def allow_ca_injection(ctx: Context, unit: Unit, *subcharts: str) -> None:
    """Lets cert-manager fill in the caBundle of these subcharts' webhooks.

    They ask for it with `inject-ca-from-secret`, which works only on a Secret that allows it, and their Certificates
    cannot be told to say so. So Git holds the Secret's annotation, and cert-manager its content.
    """
    values = merge_values(unit.values, ctx.settings.values)
    for subchart in subcharts:
        own = dig(values, subchart)
        # Otherwise the chart renders the Secret itself, and ours would replace it.
        if dig(own, "apiserver", "servingCerts", "certManager", "enabled") and dig(own, "enabled", default=True):
            name = dig(own, "fullnameOverride") or f"{unit.name}-{dig(own, 'nameOverride') or subchart}"
            allowed = {"cert-manager.io/allow-direct-injection": "true"}
            secret = objects.make("v1", "Secret", f"{name}-cert", unit.namespace, annotations=allowed)
            unit.add(
                secret, note="cert-manager fills it in. It has no type, since that of an existing one cannot change."
            )


def for_distribution(ctx: Context) -> HelmValues:
    return {"distro": {"openshift": True}} if ctx.env.cluster.is_openshift else {}


def disown(unit: Unit, *crds: str) -> None:
    """The chart ships copies of another's CRDs. Left alone, the two would overwrite each other."""
    unit.ignore_differences += [
        {
            "group": "apiextensions.k8s.io",
            "kind": "CustomResourceDefinition",
            "name": name,
            "jsonPointers": ["/spec", "/metadata/labels", "/metadata/annotations"],
        }
        for name in crds
    ]
