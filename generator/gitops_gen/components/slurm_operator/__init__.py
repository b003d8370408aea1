"""Slinky's operator, which runs Slurm's daemons as pods."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart

REPOSITORY = "oci://ghcr.io/slinkyproject/charts"


class SlurmOperator(PlatformSettings):
    """Slinky's operator. It comes with `slurm`."""


def build(settings: SlurmOperator, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("Slinky's slurm-operator, with its CRDs")
        return
    unit = ctx.unit(pod_security="baseline", needs=["cert-manager"])
    unit.never_prune = True  # its CRDs hold the cluster
    # Without cert-manager, each render would make a new authority.
    ctx.install(unit, {"crds": {"enabled": True}, "certManager": {"enabled": True}})


COMPONENT = Component(
    "slurm-operator",
    SlurmOperator,
    build,
    namespace="slinky",
    chart=Chart(REPOSITORY, "slurm-operator", "1.2.1", (*CRDS_AND_ROLES, *WEBHOOKS), kubernetes=("1.29", None)),
    implies=lambda settings, env: ["cert-manager"] if settings.managed else [],
)
