"""The CSI driver for NFS."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.storage import drivers
from gitops_gen.kube.objects import compact
from gitops_gen.model.units import CLUSTER_ROLES, Chart


class CsiNfs(PlatformSettings):
    """The NFS driver. It comes with `storage`."""


def build(settings: CsiNfs, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("the NFS CSI driver", "CSIDriver/nfs.csi.k8s.io")
        return
    values = {
        # With the policy on, a pod that sets fsGroup makes the kubelet change the owner of the whole share.
        "feature": {"enableFSGroupPolicy": False},
        # The sidecar needs the snapshot CRDs, which a cluster may lack.
        "controller": {"enableSnapshotter": False},
        "kubeletDir": drivers.kubelet_folder(ctx.env),
    }
    ctx.install(ctx.unit(pod_security="privileged"), compact(values))


COMPONENT = Component(
    "csi-nfs",
    CsiNfs,
    build,
    namespace="kube-system",  # its pods have a system priority, which GKE allows nowhere else
    chart=Chart(
        "https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/master/charts",
        "csi-driver-nfs",
        "4.13.4",
        (*CLUSTER_ROLES, "storage.k8s.io/CSIDriver"),
    ),
)
