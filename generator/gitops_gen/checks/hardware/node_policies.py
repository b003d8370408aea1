"""The network operators' own rules. Their webhooks are off by default, so a faulty object is accepted and ignored."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from gitops_gen.argocd import destinations
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import nodes
from gitops_gen.checks.hardware.address_pools import NV_IPAM
from gitops_gen.checks.hardware.nodes import PoolNode
from gitops_gen.checks.hardware.rdma_resources import MELLANOX, SRIOV
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import find_strings, get_int, get_map, get_str, get_strings
from gitops_gen.kube.objects import dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

POLICY = Rule(
    "rdma-node-policy",
    "error",
    "The network operators pass over a policy with another name or namespace than they expect, and make no "
    "devices from one that selects no NIC, contradicts itself or overlaps another.",
    "Correct the policy as the message says.",
)
_SINGLETON_NAMES = {(MELLANOX, "NicClusterPolicy"): "nic-cluster-policy", (SRIOV, "SriovOperatorConfig"): "default"}
_READ_IN_ANY_NAMESPACE = ("SriovNetwork", "SriovIBNetwork")
_MELLANOX_PCI_VENDOR = "15b3"
_MOST_MELLANOX_VFS = 128
_PORT_WITH_RANGE = re.compile(r"([^#]+)#(\d{1,9})-(\d{1,9})")


class VfRange(NamedTuple):
    """Some of a port's virtual functions, written as in `ens1f0#0-3`."""

    port: str
    first: int
    last: int

    @classmethod
    def parse(cls, text: str) -> "VfRange | None":
        match = _PORT_WITH_RANGE.fullmatch(text)
        return cls(match[1], int(match[2]), int(match[3])) if match else None

    def overlaps(self, other: "VfRange") -> bool:
        return self.port == other.port and self.first <= other.last and other.first <= self.last


@check(POLICY)
def singleton_names(scope: Scope) -> Iterator[Finding]:
    for kind, name in _SINGLETON_NAMES.items():
        for resource in scope.judged(*kind):
            if resource.id.name != name:
                message = f'the operator heeds only the name "{name}". Rename it.'
                yield POLICY.at(resource, message, ("metadata", "name"))


@check(POLICY)
def operator_namespace(scope: Scope) -> Iterator[Finding]:
    watched = set()
    for application in fleets.of(scope).applications:
        if any("network-operator" in chart.name for chart in application.charts):
            watched.add(destinations.namespace_of(application.manifest))
    if not watched:
        return
    for resource in scope.resources:
        if resource.id.group not in (SRIOV, NV_IPAM) or resource.id.kind in _READ_IN_ANY_NAMESPACE:
            continue
        if resource.id.namespace and resource.id.namespace not in watched:
            message = f'the operator reads only its own namespace. Move it to "{min(watched)}".'
            yield POLICY.at(resource, message, ("metadata", "namespace"))


@check(POLICY)
def policy_fields(scope: Scope) -> Iterator[Finding]:
    for policy in scope.judged(SRIOV, "SriovNetworkNodePolicy"):
        if policy.id.name != "default":  # the operator's own, which is empty
            yield from _check_fields(policy)


def _check_fields(policy: Resource) -> Iterator[Finding]:
    spec = get_map(policy.manifest, "spec")
    resource_name, num_vfs = get_str(spec, "resourceName"), get_int(spec, "numVfs")
    if not re.fullmatch(r"\w*", resource_name, re.ASCII):
        message = f'the resource name "{resource_name}" may hold only letters, digits and _. Rename it.'
        yield POLICY.at(policy, message, ("spec", "resourceName"))
    if not any(get_map(spec, "nicSelector").values()):
        yield POLICY.at(policy, "it selects no NIC. Give rootDevices or pfNames.", ("spec", "nicSelector"))
    if get_str(spec, "nicSelector", "vendor") == _MELLANOX_PCI_VENDOR and num_vfs > _MOST_MELLANOX_VFS:
        message = f"a Mellanox port has at most {_MOST_MELLANOX_VFS} virtual functions. Lower numVfs."
        yield POLICY.at(policy, message, ("spec", "numVfs"))
    if spec.get("isRdma") and spec.get("deviceType") == "vfio-pci":
        yield POLICY.at(policy, "vfio-pci excludes RDMA. Use netdevice.", ("spec", "deviceType"))
    if spec.get("eSwitchMode") == "switchdev" and get_str(spec, "linkType").lower() == "ib":
        yield POLICY.at(policy, "switchdev needs Ethernet. Remove it.", ("spec", "eSwitchMode"))
    for field, port in find_strings(policy.manifest, "spec.nicSelector.pfNames[]"):
        vfs = VfRange.parse(port)
        if "#" in port and not (vfs and vfs.first <= vfs.last < num_vfs):
            message = f'the range in "{port}" must be first-last, and end below numVfs. Correct it.'
            yield POLICY.at(policy, message, field)


@check(POLICY)
def policies_on_pools(scope: Scope) -> Iterator[Finding]:
    all_nodes = nodes.of(scope)
    if not all_nodes:
        return
    policies = scope.judged(SRIOV, "SriovNetworkNodePolicy")
    for policy in policies:
        if all(node.is_selected_by(policy.manifest.get("spec")) is False for node in all_nodes):
            message = "it selects no pool, so it makes no device. Correct the selector."
            yield POLICY.at(policy, message, ("spec", "nodeSelector"))
    for node in all_nodes:
        selecting = [policy for policy in policies if node.is_selected_by(policy.manifest.get("spec"))]
        for index, policy in enumerate(selecting):
            yield from _check_ports(policy, node, earlier=selecting[:index])


def _check_ports(policy: Resource, node: PoolNode, earlier: list[Resource]) -> Iterator[Finding]:
    rivals = [other.id for other in earlier if other.id != policy.id and _take_the_same_vfs(other, policy)]
    if rivals:
        message = f"{min(rivals)} takes the same ports of pool {node.pool_name}. Keep one, or split them by range."
        yield POLICY.at(policy, message, ("spec", "nicSelector"))
    field = ("spec", "nicSelector", "deviceID")
    selected_id, real_id = get_str(policy.manifest, *field), node.pool.nics.device
    if selected_id and real_id and selected_id != real_id:
        # Only a warning, since the policy may be for the node's other NICs.
        message = f"the RDMA ports of pool {node.pool_name} have the id {real_id}. Check deviceID."
        yield POLICY.at(policy, message, field, severity="warning")


def _take_the_same_vfs(one: Resource, other: Resource) -> bool:
    for port, other_port in product(_ports(one), _ports(other)):
        vfs, other_vfs = VfRange.parse(port), VfRange.parse(other_port)
        if port == other_port or (vfs and other_vfs and vfs.overlaps(other_vfs)):
            return True
    return False


def _ports(policy: Resource) -> list[str]:
    nic_selector = get_map(policy.manifest, "spec", "nicSelector")
    return get_strings(nic_selector, "pfNames") or get_strings(nic_selector, "rootDevices")


@check(POLICY)
def pool_configs(scope: Scope) -> Iterator[Finding]:
    for node in nodes.of(scope):
        selecting = []
        for config in scope.judged(SRIOV, "SriovNetworkPoolConfig"):
            selector = dig(config.manifest, "spec", "nodeSelector")
            if selector and node.matches(selectors.requirements(selector)):
                selecting.append(config)
        if len(selecting) > 1:
            message = f"{selecting[0].id} selects pool {node.pool_name} too, and a node may be in only one. Narrow one."
            yield POLICY.at(selecting[1], message, ("spec", "nodeSelector"))
