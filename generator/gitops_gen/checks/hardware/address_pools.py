"""nv-ipam's address pools. One that is missing or too small shows only when a pod on a full node cannot start."""

from collections.abc import Iterator
from ipaddress import ip_address, ip_network

from gitops_gen.checks.hardware import nodes
from gitops_gen.checks.hardware.rdma_resources import MELLANOX, MULTUS, SRIOV, parse_json
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube.fields import comma_separated, find_strings, get_int, get_list, get_map, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

ADDRESSES = Rule(
    "rdma-address-pool",
    "error",
    "A pod whose address pool is missing or used up stays in ContainerCreating.",
    "Name an existing IPPool, with a block that covers one node's attachments and a subnet that holds a block for "
    "each.",
)
NV_IPAM = "nv-ipam.nvidia.com"


@check(ADDRESSES)
def subnets(scope: Scope) -> Iterator[Finding]:
    for ip_pool in scope.judged(NV_IPAM, "IPPool"):
        yield from _check_subnet(scope, ip_pool)


def _check_subnet(scope: Scope, ip_pool: Resource) -> Iterator[Finding]:
    spec = get_map(ip_pool.manifest, "spec")
    try:
        subnet = ip_network(get_str(spec, "subnet"), strict=False)
        gateway = ip_address(get_str(spec, "gateway") or subnet.network_address)
    except ValueError as error:
        message = f"{error}. Write the subnet as in 192.168.0.0/16, and the gateway as one address."
        yield ADDRESSES.at(ip_pool, message, ("spec", "subnet"))
        return
    if gateway not in subnet:
        message = f"the gateway is outside {subnet}. Choose an address within it."
        yield ADDRESSES.at(ip_pool, message, ("spec", "gateway"))
    terms = get_list(spec, "nodeSelector", "nodeSelectorTerms")
    # Where the number of nodes is not known, there is still one.
    node_count = sum(node.pool.count or 1 for node in nodes.of(scope) if node.matches_any_term(terms)) or 1
    needed = node_count * get_int(spec, "perNodeBlockSize")
    if needed > subnet.num_addresses:
        message = f"{node_count} nodes need {needed} addresses, and {subnet} has fewer. Use a larger subnet."
        yield ADDRESSES.at(ip_pool, message, ("spec", "subnet"))


@check(ADDRESSES)
def pools_of_networks(scope: Scope) -> Iterator[Finding]:
    ip_pools = {pool.id.name: pool for kind in ("IPPool", "CIDRPool") for pool in scope.in_cluster(NV_IPAM, kind)}
    # Where Git holds no pool at all, an attachment may use one that the cluster's admin keeps.
    groups = (SRIOV, MELLANOX, MULTUS) if ip_pools else (SRIOV, MELLANOX)
    for network in scope.resources:
        if network.id.group not in groups:
            continue
        for field, name in _named_pools(network):
            if name in ip_pools:
                yield from _check_block_size(scope, network, ip_pools[name], field)
            else:
                message = f'there is no IPPool "{name}". {suggest(name, ip_pools, "Add it.")}'
                yield ADDRESSES.at(network, message, field, severity="warning" if scope.fragment else None)


def _named_pools(network: Resource) -> Iterator[tuple[FieldPath, str]]:
    """An operator's network has only the IPAM part of a CNI configuration. An attachment has one plugin, or a list."""
    for field, text in [*find_strings(network.manifest, "spec.ipam"), *find_strings(network.manifest, "spec.config")]:
        config = parse_json(text)
        plugins = [config, *get_list(config, "plugins")]
        for ipam in [config, *(dig(plugin, "ipam") for plugin in plugins)]:
            if get_str(ipam, "type") == "nv-ipam":
                for name in comma_separated(get_str(ipam, "poolName")):
                    yield field, name


def _check_block_size(scope: Scope, network: Resource, ip_pool: Resource, field: FieldPath) -> Iterator[Finding]:
    block_size = get_int(ip_pool.manifest, "spec", "perNodeBlockSize")  # a CIDRPool has none
    devices = _most_devices_on_a_node(scope, get_str(network.manifest, "spec", "resourceName"))
    if block_size and block_size < devices:
        message = f"a node can attach it {devices} times, and {ip_pool.id} gives it {block_size} addresses."
        yield ADDRESSES.at(network, f"{message} Raise perNodeBlockSize.", field)


def _most_devices_on_a_node(scope: Scope, resource_name: str) -> int:
    most = 0
    for node in nodes.of(scope):
        for name, count in node.allocatable.items():
            if name.endswith(f"/{resource_name}"):
                most = max(most, int(count))
    return most
