"""The RDMA networks of an environment, with their defaults filled in.

Policies, attachments, quotas and pods must agree on names and counts, so they all take them from here.
"""

from dataclasses import dataclass
from ipaddress import IPv4Network

from gitops_gen.components.rdma.settings import Network, Rdma
from gitops_gen.model.pools import RDMA_FABRICS, Pool
from gitops_gen.model.site import Environment

SHARERS = 16
"""How many pods of a node can use its shared devices at once."""
_SUBNETS = ("192.168.0.0/16", "198.18.0.0/16", "198.19.0.0/16")
_RESOURCES = {"sriov": "nvidia.com/rdma_vf", "shared": "rdma/shared"}
# With one name for both fabrics, a pod could get a node whose ports are not on its network.
_ON_INFINIBAND = "nvidia.com/ib_vf"


@dataclass(frozen=True)
class RdmaNetwork:
    name: str
    settings: Network
    pools: dict[str, Pool]
    """Never empty."""
    subnet: IPv4Network

    @property
    def mode(self) -> str:
        return self.settings.mode

    @property
    def is_infiniband(self) -> bool:
        return any(pool.fabric == "infiniband" for pool in self.pools.values())

    @property
    def resource(self) -> str:
        """With its prefix; empty on the host's network."""
        default = _ON_INFINIBAND if self.mode == "sriov" and self.is_infiniband else _RESOURCES.get(self.mode, "")
        chosen = self.settings.resource or default
        return chosen if "/" in chosen or not default else f"{default.partition('/')[0]}/{chosen}"

    @property
    def mtu(self) -> int | None:
        return min((pool.nics.mtu for pool in self.pools.values() if pool.nics.mtu), default=None)

    @property
    def masters(self) -> dict[str, str]:
        """With shared devices: each attachment and its port. RoCE needs an address on every port, InfiniBand none."""
        ports = next(iter(self.pools.values())).nics.interfaces[: 1 if self.is_infiniband else None]
        return {f"{self.name}-{index}" if index else self.name: port for index, port in enumerate(ports)}

    def attachments(self, pool: Pool) -> list[str]:
        """What a pod that takes a whole node names in its annotation."""
        if self.mode == "sriov":
            return [self.name] * (pool.nics.count * self.settings.vfs)
        return list(self.masters) if self.mode == "shared" else []

    def request(self, pool: Pool) -> dict[str, int]:
        """What that pod asks for. It takes every virtual function, as the plugin cannot pick one of each port."""
        return {self.resource: 1} if self.mode == "shared" else self.capacity(pool)

    def capacity(self, pool: Pool) -> dict[str, int]:
        """What one node advertises."""
        count = SHARERS if self.mode == "shared" else len(self.attachments(pool))
        return {self.resource: count} if count else {}

    @property
    def block_size(self) -> int:
        """Addresses for one node: the next power of two above its attachments, so that it seldom has to move."""
        most = max(len(self.attachments(pool)) for pool in self.pools.values())
        return 1 << max((most * (SHARERS if self.mode == "shared" else 1)).bit_length(), 1)


def of(env: Environment) -> list[RdmaNetwork]:
    """Those that have pools here."""
    if not (rdma := env.component(Rdma)):
        return []
    capable = {name: pool for name, pool in env.pools.items() if pool.fabric in RDMA_FABRICS}
    written = rdma.networks or _network_for_each_fabric(capable)
    found = []
    for index, (name, network) in enumerate(written.items()):
        subnet = IPv4Network(network.subnet or _SUBNETS[index % len(_SUBNETS)])
        if pools := {pool: capable[pool] for pool in network.pools or capable if pool in capable}:
            found.append(RdmaNetwork(name, network, pools, subnet))
    return found


def _network_for_each_fabric(pools: dict[str, Pool]) -> dict[str, Network]:
    """The default, where site.yaml names no networks."""
    networks = {}
    for fabric in RDMA_FABRICS:
        if names := [name for name, pool in pools.items() if pool.fabric == fabric]:
            networks[str(fabric)] = Network(pools=names)
    return networks


def of_pool(env: Environment, pool_name: str) -> RdmaNetwork | None:
    return next((network for network in of(env) if pool_name in network.pools), None)
