"""cert-manager. Charts that would otherwise make new certificates at each render take theirs from it."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart


class CertManager(PlatformSettings):
    """cert-manager. It comes with the components that need it."""


def build(settings: CertManager, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("cert-manager")
        return
    # By default its leader election takes Roles in kube-system.
    values = {"crds": {"enabled": True}, "global": {"leaderElection": {"namespace": ctx.namespace}}}
    ctx.install(ctx.unit(pod_security="restricted"), values)


COMPONENT = Component(
    "cert-manager",
    CertManager,
    build,
    chart=Chart("oci://quay.io/jetstack/charts", "cert-manager", "v1.21.1", (*CRDS_AND_ROLES, *WEBHOOKS)),
)
