"""GPUDirect-TCPX on GKE. It is not RDMA: GKE attaches the networks, and two DaemonSets prepare the nodes."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.tcpx import daemons
from gitops_gen.components.tcpx.settings import PINS, GpuNetwork, Tcpx, networks_of
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model import argo
from gitops_gen.model.site import Environment

_GROUP = "networking.gke.io"


def build(settings: Tcpx, ctx: Context) -> None:
    pools = {name: pool for name, pool in ctx.env.pools.items() if pool.fabric == "tcpx"}
    if not pools:
        return
    plugin = ctx.pin("plugin", settings.plugin_version)
    ctx.pin("daemon", settings.daemon_version)
    ctx.requires("a GKE cluster with Dataplane V2 and multi-networking")
    for name, pool in pools.items():
        if pool.reservation:
            ctx.requires(f"the reservation {pool.reservation}, for pool {name}")
    # Removing a Network takes the NICs from running jobs.
    unit = ctx.unit(pod_security="privileged")
    unit.never_prune = True
    for name, network in networks_of(ctx.env, next(iter(pools))).items():
        if ctx.env.is_admin:
            ctx.requires(f"the VPC {network.vpc} with the subnet {network.subnet} and MTU 8244, attached to the nodes")
            for made in _network(name, network):
                unit.add(made, ("networks", name))
        else:
            ctx.requires("a GPU network for TCPX", f"Network/{name}")
    if ctx.managed:
        unit.add(daemons.installer(unit.namespace, pools.values(), plugin), ("pluginVersion",))
        unit.add(daemons.device_injector(unit.namespace, pools.values()))
    else:
        ctx.requires(f"the NCCL plug-in for TCPX {plugin} and the NRI device injector on the GPU nodes")


def _network(name: str, network: GpuNetwork) -> list[Manifest]:
    parameters = {"vpc": network.vpc, "vpcSubnet": network.subnet, "deviceMode": "NetDevice"}
    spec = {"type": "Device", "parametersRef": {"group": _GROUP, "kind": "GKENetworkParamSet", "name": name}}
    return [
        objects.make(f"{_GROUP}/v1", "GKENetworkParamSet", name, spec=parameters),
        objects.make(f"{_GROUP}/v1", "Network", name, annotations=argo.wave(1), spec=spec),
    ]


def is_needed(env: Environment) -> bool:
    return (
        env.is_admin and env.cluster.distribution == "gke" and any(pool.fabric == "tcpx" for pool in env.pools.values())
    )


COMPONENT = Component("tcpx", Tcpx, build, namespace="kube-system", pins=PINS)
