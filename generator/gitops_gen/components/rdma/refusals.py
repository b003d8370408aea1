"""What the operators would accept and then fail to do. Their webhooks are off, and no CRD checks any of this."""

from itertools import combinations

from gitops_gen.components.context import Context
from gitops_gen.components.rdma.networks import RdmaNetwork
from gitops_gen.components.rdma.settings import Rdma
from gitops_gen.model.pools import RDMA_FABRICS


def check(settings: Rdma, ctx: Context, networks: list[RdmaNetwork]) -> None:
    for name, written in settings.networks.items():
        at = ("networks", name, "pools")
        for pool_name, pool in ctx.pools(written.pools, at).items():
            if pool.fabric not in RDMA_FABRICS and not ctx.env.is_faulty(("pools", pool_name)):
                remedy = "Use the component tcpx." if pool.fabric == "tcpx" else 'Give it "fabric" and "nics".'
                ctx.refuse(at, f'pool "{pool_name}" has neither RoCE nor InfiniBand. {remedy}')
    for network in networks:
        if not any(ctx.env.is_faulty(("pools", name)) for name in network.pools):
            _check_ports(ctx, network)
            _check_addresses(ctx, network)
    for one, other in combinations(networks, 2):
        _check_pair(ctx, one, other)


def _check_ports(ctx: Context, network: RdmaNetwork) -> None:
    at, pools = ("networks", network.name), network.pools.values()
    if len({pool.fabric for pool in pools}) > 1:
        ctx.refuse((*at, "pools"), "a network cannot join RoCE and InfiniBand. Give each fabric's pools their own.")
    if network.settings.vlan and (network.is_infiniband or network.mode != "sriov"):
        ctx.refuse((*at, "vlan"), 'only RoCE with SR-IOV takes a VLAN. Remove "vlan".')
    if network.settings.vfs > 1 and network.mode != "sriov":
        ctx.refuse((*at, "vfs"), 'only SR-IOV has virtual functions. Remove "vfs".')
    for name, pool in network.pools.items():
        if network.mode == "sriov" and not pool.nics.count:
            ctx.refuse(at, f'SR-IOV must know the ports of pool "{name}". List them in its nics.addresses.')
        if network.mode == "shared" and not pool.nics.interfaces:
            ctx.refuse(at, f'shared devices are picked by name. List those of pool "{name}" in its nics.interfaces.')
        if network.mode != "hostNetwork" and not pool.node_selector:
            ctx.refuse(at, f'nothing selects the nodes of pool "{name}". Give it a nodeSelector.')
    if network.mode == "shared" and len({tuple(pool.nics.interfaces) for pool in pools} - {()}) > 1:
        ctx.refuse((*at, "pools"), "these pools name their ports differently. Give each a network of its own.")


def _check_addresses(ctx: Context, network: RdmaNetwork) -> None:
    nodes = sum(1 if pool.count is None else pool.count for pool in network.pools.values())
    needed = max(nodes, 1) * network.block_size + 2
    if network.mode != "hostNetwork" and needed > network.subnet.num_addresses:
        message = f"{network.subnet} cannot give {nodes} nodes {network.block_size} addresses each."
        ctx.refuse(("networks", network.name, "subnet"), f"{message} Make it a /{32 - (needed - 1).bit_length()}.")


def _check_pair(ctx: Context, one: RdmaNetwork, other: RdmaNetwork) -> None:
    at = ("networks", other.name)
    if common := sorted(one.pools.keys() & other.pools.keys()):
        message = f'pool "{common[0]}" is in the network "{one.name}" too, and its ports can serve only one.'
        ctx.refuse((*at, "pools"), f"{message} List each pool once.")
    elif "hostNetwork" not in (one.mode, other.mode) and one.subnet.overlaps(other.subnet):
        ctx.refuse((*at, "subnet"), f'{other.subnet} overlaps the subnet of "{one.name}". Give it its own.')
    elif one.resource and one.resource == other.resource:
        ctx.refuse((*at, "resource"), f'"{one.name}" has the resource {one.resource} too. Give each its own.')
    elif one.mode == other.mode == "sriov" and one.resource.split("/")[0] != other.resource.split("/")[0]:
        ctx.refuse((*at, "resource"), f"SR-IOV resources share one prefix. Use that of {one.resource}.")
