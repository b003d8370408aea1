"""The network operators' own rules. Their webhooks are off by default, so a faulty object is accepted and ignored."""

import re
from collections.abc import Iterator
from ipaddress import ip_address, ip_network
from typing import Any

from gitops_gen.argocd import destinations
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import nodes, rdma
from gitops_gen.checks.hardware.rdma import SRIOV
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import find_fields, find_strings, get_int, get_list, get_map, get_str, get_strings
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

POLICY = Rule(
    "rdma-node-policy",
    "error",
    "The network operators pass over a policy with another name or namespace than they expect, and make no "
    "devices from one that selects no NIC, contradicts itself or overlaps another.",
    "Correct the policy as the message says.",
)
ADDRESSES = Rule(
    "rdma-address-pool",
    "error",
    "A pod whose address pool is missing or used up stays in ContainerCreating.",
    "Name an existing IPPool, with a block that covers one node's attachments and a subnet that holds a block for "
    "each.",
)
Faults = Iterator[tuple[FieldPath, str]]
_IPAM = "nv-ipam.nvidia.com"
_ONLY_NAMES = {("mellanox.com", "NicClusterPolicy"): "nic-cluster-policy", (SRIOV, "SriovOperatorConfig"): "default"}
_MAX_VFS = 128


@check(POLICY)
def policies(scope: Scope) -> Iterator[Finding]:
    for kind, name in _ONLY_NAMES.items():
        for each in (each for each in scope.judged(*kind) if each.id.name != name):
            yield POLICY.at(each, f'the operator heeds only the name "{name}". Rename it.', ("metadata", "name"))
    applications = fleets.of(scope).applications
    homes = {
        destinations.namespace_of(each.manifest)
        for each in applications
        if any("network-operator" in c.name for c in each.charts)
    }
    for resource in scope.resources if homes else ():
        is_heeded = resource.id.namespace in ("", *homes) or resource.id.kind in ("SriovNetwork", "SriovIBNetwork")
        if resource.id.group in (SRIOV, _IPAM) and not is_heeded:
            message = f'the operator reads only its own namespace. Move it to "{min(homes)}".'
            yield POLICY.at(resource, message, ("metadata", "namespace"))
    for policy in scope.judged(SRIOV, "SriovNetworkNodePolicy"):
        if policy.id.name != "default":
            yield from (
                POLICY.at(policy, fault, ("spec", *at)) for at, fault in _faults(get_map(policy.manifest, "spec"))
            )
    yield from _on_pools(scope)


def _faults(spec: Manifest) -> Faults:
    count = get_int(spec, "numVfs")
    if not re.fullmatch(r"\w*", name := get_str(spec, "resourceName"), re.ASCII):
        yield ("resourceName",), f'the resource name "{name}" may hold only letters, digits and _. Rename it.'
    if not any(get_map(spec, "nicSelector").values()):
        yield ("nicSelector",), "it selects no NIC. Give rootDevices or pfNames."
    if get_str(spec, "nicSelector", "vendor") == "15b3" and count > _MAX_VFS:
        yield ("numVfs",), f"a Mellanox port has at most {_MAX_VFS} virtual functions. Lower numVfs."
    if spec.get("isRdma") and spec.get("deviceType") == "vfio-pci":
        yield ("deviceType",), "vfio-pci excludes RDMA. Use netdevice."
    if spec.get("eSwitchMode") == "switchdev" and get_str(spec, "linkType").lower() == "ib":
        yield ("eSwitchMode",), "switchdev needs Ethernet. Remove it."
    for at, port in find_strings(spec, "nicSelector.pfNames[]"):
        found = re.fullmatch(r"[^#]+#(\d{1,9})-(\d{1,9})", port)
        if "#" in port and not (found and int(found[1]) <= int(found[2]) < count):
            yield at, f'the range in "{port}" must be first-last, and end below numVfs. Correct it.'


def _on_pools(scope: Scope) -> Iterator[Finding]:
    pools, claimed = nodes.of(scope), dict[tuple[str, str], Resource]()
    for policy in scope.judged(SRIOV, "SriovNetworkNodePolicy") if pools else ():
        spec = get_map(policy.manifest, "spec")
        selected = [node for node in pools if node.is_selected(spec) is not False]
        if not selected:
            message = "it selects no pool, so it makes no device. Correct the selector."
            yield POLICY.at(policy, message, ("spec", "nodeSelector"))
        nics = get_map(spec, "nicSelector")
        for node in (node for node in selected if node.is_selected(spec)):
            ports = get_strings(nics, "pfNames") or get_strings(nics, "rootDevices")
            others = {claimed.setdefault((node.name, port), policy).id for port in ports} - {policy.id}
            if others:
                message = f"{min(others)} takes the same ports of pool {node.name}. Keep one, or split them by range."
                yield POLICY.at(policy, message, ("spec", "nicSelector"))
            if node.pool.nics.device and get_str(nics, "deviceID") not in ("", node.pool.nics.device):
                message = f"the RDMA ports of pool {node.name} have the id {node.pool.nics.device}. Check deviceID."
                yield POLICY.at(policy, message, ("spec", "nicSelector", "deviceID"), severity="warning")
    for node in pools:
        configs = [
            each
            for each in scope.judged(SRIOV, "SriovNetworkPoolConfig")
            if (selector := dig(each.manifest, "spec", "nodeSelector")) and node.meets(selectors.requirements(selector))
        ]
        if len(configs) > 1:
            message = f"{configs[0].id} selects pool {node.name} too, and a node may be in only one. Narrow one."
            yield POLICY.at(configs[1], message, ("spec", "nodeSelector"))


@check(ADDRESSES)
def addresses(scope: Scope) -> Iterator[Finding]:
    known = {each.id.name: each for kind in ("IPPool", "CIDRPool") for each in scope.in_cluster(_IPAM, kind)}
    for pool in scope.judged(_IPAM, "IPPool"):
        yield from (
            ADDRESSES.at(pool, fault, ("spec", *at)) for at, fault in _sizes(scope, get_map(pool.manifest, "spec"))
        )
    for network in scope.resources:
        if network.id.group not in (SRIOV, "mellanox.com", "k8s.cni.cncf.io"):
            continue
        # An attachment alone may use a pool that the cluster's admin keeps.
        if not known and network.id.group == "k8s.cni.cncf.io":
            continue
        for at, name in _pool_names(network):
            if name not in known:
                message = f'there is no IPPool "{name}". {suggest(name, known, "Add it.")}'
                yield ADDRESSES.at(network, message, at, severity="warning" if scope.fragment else None)
            elif 0 < (block := get_int(known[name].manifest, "spec", "perNodeBlockSize")) < _devices(scope, network):
                message = (
                    f"a node can attach it {_devices(scope, network)} times, and {known[name].id} gives it {block}"
                )
                yield ADDRESSES.at(network, f"{message} addresses. Raise perNodeBlockSize.", at)


def _pool_names(network: Resource) -> Faults:
    for at, written in (*find_strings(network.manifest, "spec.ipam"), *find_strings(network.manifest, "spec.config")):
        config = rdma.parsed(written)
        for ipam in (config, dig(config, "ipam"), *(each for _, each in find_fields(config, "plugins[].ipam"))):
            if get_str(ipam, "type") == "nv-ipam":
                yield from ((at, name.strip()) for name in get_str(ipam, "poolName").split(",") if name.strip())


def _devices(scope: Scope, network: Resource) -> int:
    """The most that one node has of the network's resource."""
    ending = f"/{get_str(network.manifest, 'spec', 'resourceName')}"
    counts = [count for node in nodes.of(scope) for name, count in node.allocatable.items() if name.endswith(ending)]
    return int(max(counts, default=0))


def _sizes(scope: Scope, spec: Any) -> Faults:
    try:
        subnet = ip_network(get_str(spec, "subnet"), strict=False)
        gateway = ip_address(get_str(spec, "gateway") or subnet.network_address)
    except ValueError as error:
        yield ("subnet",), f"{error}. Write the subnet as in 192.168.0.0/16, and the gateway as one address."
        return
    if gateway not in subnet:
        yield ("gateway",), f"the gateway is outside {subnet}. Choose an address within it."
    terms = get_list(spec, "nodeSelector", "nodeSelectorTerms")
    count = sum(node.pool.count or 1 for node in nodes.of(scope) if node.meets_any(terms)) or 1
    if (needed := count * get_int(spec, "perNodeBlockSize")) > subnet.num_addresses:
        yield ("subnet",), f"{count} nodes need {needed} addresses, and {subnet} has fewer. Use a larger subnet."
