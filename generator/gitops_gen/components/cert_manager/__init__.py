"""cert-manager. Charts that would otherwise make new certificates at each render take theirs from it."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart

CHART = Chart("oci://quay.io/jetstack/charts", "cert-manager", "v1.21.1", (*CRDS_AND_ROLES, *WEBHOOKS))
SOLVER_LABELS = {"acme.cert-manager.io/http01-solver": "true"}
SOLVER_PORT = 8089


class CertManager(PlatformSettings):
    """cert-manager. It comes with the components that need it."""


def build(settings: CertManager, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("cert-manager")
        return
    # By default its leader election takes Roles in kube-system.
    values: Manifest = {"crds": {"enabled": True}, "global": {"leaderElection": {"namespace": ctx.namespace}}}
    # An HTTP-01 solver runs beside the Ingress. By default it asks for a tenth of its limit, which policies refuse.
    values["extraArgs"] = ["--acme-http01-solver-resource-request-cpu=100m"]
    ctx.install(ctx.unit(pod_security="restricted"), values)


COMPONENT = Component("cert-manager", CertManager, build, chart=CHART, health_groups=("cert-manager.io",))
