"""The CSI driver for WEKA. It runs only where the nodes have the WEKA client."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.storage import drivers
from gitops_gen.components.storage.settings import Storage
from gitops_gen.kube.objects import compact
from gitops_gen.model import pools
from gitops_gen.model.units import CLUSTER_ROLES, Chart, HelmValues


class CsiWeka(PlatformSettings):
    """The WEKA driver. It comes with `storage`."""


def build(settings: CsiWeka, ctx: Context) -> None:
    if not ctx.managed:
        ctx.requires("the WEKA CSI driver", "CSIDriver/csi.weka.io")
        return
    sources = [source for source in (ctx.env.component(Storage) or Storage()).sources().values() if source.weka]
    everywhere = not sources or not all(source.pools for source in sources)
    named: set[str] = set()
    for source in sources:
        named.update(source.pools)
    clients = [pool for name, pool in ctx.env.pools.items() if everywhere or name in named]
    values: HelmValues = {
        # With the default, a pod that sets fsGroup makes the kubelet change the owner of the whole share.
        "pluginConfig": {"fsGroupPolicy": "None"},
        # The chart ties these to its global tolerations by a YAML anchor, which values do not follow.
        "nodePluginTolerations": pools.tolerations(clients),
        "controllerPluginTolerations": pools.tolerations(clients),
        "kubeletPath": drivers.kubelet_folder(ctx.env),
    }
    if not everywhere and clients and all(pool.node_selector for pool in clients):
        values |= {plugin: {"affinity": pools.affinity(clients)} for plugin in ("node", "controller")}
    ctx.install(ctx.unit(pod_security="privileged"), compact(values))


COMPONENT = Component(
    "csi-weka",
    CsiWeka,
    build,
    namespace="csi-wekafs",
    chart=Chart(
        "https://weka.github.io/csi-wekafs", "csi-wekafsplugin", "2.8.8", (*CLUSTER_ROLES, "storage.k8s.io/CSIDriver")
    ),
)
