"""The operator that runs MinIO's Tenant."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.units import CRDS_AND_ROLES, Chart

_SIDECAR = Image("quay.io/minio/operator-sidecar", "v7.0.1")


class MinioOperator(PlatformSettings):
    """The MinIO operator. It comes with `minio`."""


def build(settings: MinioOperator, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("the MinIO operator")
        return
    unit = ctx.unit(pod_security="restricted")
    # Its CRDs are ordinary templates, and deleting one deletes every Tenant.
    unit.never_prune = settings.on_remove == "keep"
    # The chart's two replicas must be on different nodes, and only one of them works.
    operator: Manifest = {"replicaCount": 1}
    if (mirrored := ctx.env.header.mirrors.image(_SIDECAR.name)) != _SIDECAR.name:
        operator["sidecarImage"] = {"repository": mirrored, "tag": _SIDECAR.tag}
    ctx.install(unit, {"operator": operator})


COMPONENT = Component(
    "minio-operator", MinioOperator, build, chart=Chart("https://operator.min.io", "operator", "7.1.1", CRDS_AND_ROLES)
)
