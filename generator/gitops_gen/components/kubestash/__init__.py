"""KubeStash, which backs up KubeDB's databases. The objects for one database are in `kubedb`."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.shared import appscode
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart


class KubeStash(PlatformSettings):
    """KubeStash. It comes with `kubedb`."""


def build(settings: KubeStash, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("KubeStash")
        return
    values = {
        "global": appscode.for_distribution(ctx),
        "kubestash-operator": {"apiserver": appscode.STABLE_CERTIFICATES},
        "kubestash-metrics": {"enabled": False},  # only AppsCode's own exporter reads them
    }
    unit = appscode.install(ctx, "KubeStash", values, needs=["cert-manager"])
    if ctx.env.cluster.is_openshift:
        unit.cluster_kinds.add("security.openshift.io/SecurityContextConstraints")
    appscode.allow_ca_injection(ctx, unit, "kubestash-operator")
    appscode.disown(unit, *appscode.CERT_MANAGER_CRDS)


COMPONENT = Component(
    "kubestash",
    KubeStash,
    build,
    chart=Chart(
        appscode.REPOSITORY,
        "kubestash",
        "v2026.7.10",
        (
            *CRDS_AND_ROLES,
            *WEBHOOKS,
            "addons.kubestash.com/Addon",
            "addons.kubestash.com/Function",
            "metrics.appscode.com/MetricsConfiguration",
        ),
    ),
    implies=lambda settings, env: [appscode.ROLES, "cert-manager"] if settings.managed and env.is_admin else [],
    health_groups=("core.kubestash.com",),
)
