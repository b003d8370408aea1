"""Stash, the predecessor of KubeStash. The objects for one database are in `kubedb`."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.shared import appscode
from gitops_gen.model.units import CRDS_AND_ROLES, WEBHOOKS, Chart

_API_SERVICES = ("v1alpha1.admission", "v1beta1.admission", "v1alpha1.repositories")


class Stash(PlatformSettings):
    """Stash. It comes with `kubedb` when that says `backups: stash`."""


def build(settings: Stash, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("Stash Enterprise")
        return
    values = {"features": {"enterprise": True}, "stash-enterprise": {"security": {"seccomp": {"enabled": True}}}}
    unit = appscode.install(ctx, "Stash", values, needs=[])
    # Its hook and its operator register these too, with descriptions that the chart's copies lack.
    appscode.disown(unit, "functions.stash.appscode.com", "tasks.stash.appscode.com")
    # The chart makes a new certificate at each render, and cannot take one from cert-manager.
    checksum = "/spec/template/metadata/annotations/checksum~1apiregistration.yaml"
    changing = [
        ("", "Secret", "stash-stash-enterprise-apiserver-cert", "/data"),
        ("apps", "Deployment", "stash-stash-enterprise", checksum),
        *(
            ("apiregistration.k8s.io", "APIService", f"{name}.stash.appscode.com", "/spec/caBundle")
            for name in _API_SERVICES
        ),
    ]
    unit.ignore_differences += [
        {"group": group, "kind": kind, "name": name, "jsonPointers": [field]} for group, kind, name, field in changing
    ]


_KINDS = (
    "apiregistration.k8s.io/APIService",
    "metrics.appscode.com/MetricsConfiguration",
    "stash.appscode.com/Function",
    "stash.appscode.com/Task",
)
COMPONENT = Component(
    "stash",
    Stash,
    build,
    chart=Chart(appscode.REPOSITORY, "stash", "v2025.10.17", (*CRDS_AND_ROLES, *WEBHOOKS, *_KINDS), ("kube-system",)),
    implies=lambda settings, env: [appscode.ROLES] if settings.managed and env.is_admin else [],
    health_groups=("stash.appscode.com",),
)
