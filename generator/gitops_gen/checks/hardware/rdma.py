"""The RDMA chain: a node policy names a resource, a network uses it, and a pod names the network once a device."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from gitops_gen.checks import pods
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import demands
from gitops_gen.checks.hardware.nodes import Node
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references import collecting
from gitops_gen.checks.references.inventory import Inventory, inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import suggest
from gitops_gen.kube.fields import (
    find_fields,
    find_strings,
    get_annotation,
    get_int,
    get_list,
    get_map,
    get_str,
    get_strings,
)
from gitops_gen.kube.objects import Identity, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

NO_RESOURCE = Rule(
    "rdma-resource",
    "error",
    "A network whose resource no node policy makes gives its pods no device.",
    "Use the same `resourceName` in the policy and the network, and the operator's prefix in pods and attachments.",
)
COUNT = Rule(
    "rdma-attachments",
    "error",
    "Each entry of the networks annotation takes one virtual function. With too few requested the pod never "
    "starts; with too few entries it starts, and NCCL runs on a part of the fabric or on none.",
    "Name the network once for each device that the pod requests, on the pod template.",
)
SETUP = Rule(
    "rdma-pod-setup",
    "warning",
    "RDMA pins memory, which needs the capability IPC_LOCK, and NCCL needs more than the default 64 MiB of /dev/shm.",
    "Add IPC_LOCK, and mount an emptyDir with `medium: Memory` at /dev/shm.",
)
SRIOV = "sriovnetwork.openshift.io"
RESOURCE_NAME = "k8s.v1.cni.cncf.io/resourceName"


def parsed(written: str) -> Any:
    """JSON that is broken is reported by another check."""
    with suppress(ValueError, RecursionError):
        return json.loads(written)
    return None


@lru_cache(maxsize=1)
def prefix(scope: Scope) -> str:
    """What the SR-IOV operator puts before a resource's name; empty if the repository does not install it."""
    for chart in (chart for application in fleets.of(scope).applications for chart in application.charts):
        if chart.name == "network-operator" and dig(chart.values, "sriovNetworkOperator", "enabled"):
            return get_str(chart.values, "sriov-network-operator", "operator", "resourcePrefix") or "nvidia.com"
        if chart.name.startswith("sriov-network-operator"):
            return get_str(chart.values, "operator", "resourcePrefix") or "openshift.io"
    return ""


@lru_cache(maxsize=256)
def advertised(scope: Scope, node: Node) -> demands.Amounts:
    """What policies in Git add to a node, the user's own among them. An upper bound where they do not list ports."""
    found = []
    for policy in scope.in_cluster(SRIOV, "SriovNetworkNodePolicy"):
        spec = get_map(policy.manifest, "spec")
        if node.is_selected(spec) is not False:
            ports = len(get_list(spec, "nicSelector", "rootDevices") or get_list(spec, "nicSelector", "pfNames")) or 64
            for start in [prefix(scope)] if prefix(scope) else ["nvidia.com", "openshift.io"]:
                found.append({f"{start}/{get_str(spec, 'resourceName')}": Fraction(ports * get_int(spec, "numVfs"))})
    found += [{name: Fraction(most)} for name, most in _of_device_plugins(scope).items() if node.pool.nics.count]
    return demands.added(found)


def _of_device_plugins(scope: Scope) -> dict[str, int]:
    found = {}
    for policy in (
        each for kind in ("NicClusterPolicy", "NicNodePolicy") for each in scope.in_cluster("mellanox.com", kind)
    ):
        for _, config in find_strings(policy.manifest, "spec.*.config"):
            for key, default in (("configList", "rdma"), ("resourceList", "nvidia.com")):
                for entry in get_list(parsed(config), key):
                    name = f"{get_str(entry, 'resourcePrefix') or default}/{get_str(entry, 'resourceName')}"
                    found[name] = get_int(entry, "rdmaHcaMax", default=1024)
    return found


def _resource_of(scope: Scope, network: Resource) -> str:
    """With its prefix where that is known."""
    name = get_str(network.manifest, "spec", "resourceName")
    if network.id.group == SRIOV:
        return f"{prefix(scope)}/{name}".lstrip("/") if name else ""
    if network.id.kind == "HostDeviceNetwork":
        return f"nvidia.com/{name.removeprefix('nvidia.com/')}"
    return get_annotation(network.manifest, RESOURCE_NAME)


def _same(one: str, other: str) -> bool:
    return one == other or (one.rpartition("/")[2] == other or other.rpartition("/")[2] == one)


def _made(scope: Scope) -> set[str]:
    return {_resource_of(scope, each) for each in scope.in_cluster(SRIOV, "SriovNetworkNodePolicy")} - {""}


@check(NO_RESOURCE)
def networks(scope: Scope) -> Iterator[Finding]:
    made = _made(scope) | _of_device_plugins(scope).keys()
    kinds = [(SRIOV, "SriovNetwork"), (SRIOV, "SriovIBNetwork"), ("mellanox.com", "HostDeviceNetwork")]
    # Where Git holds no policy at all, somebody else looks after the nodes.
    for kind in [*kinds, ("k8s.cni.cncf.io", "NetworkAttachmentDefinition")] if made else kinds:
        for network in scope.judged(*kind):
            name = _resource_of(scope, network)
            if name and not any(_same(name, each) for each in made):
                at = ("spec", "resourceName") if kind in kinds else ("metadata", "annotations", RESOURCE_NAME)
                message = f'no node policy makes the resource "{name}". {suggest(name, made, "Add one.")}'
                yield NO_RESOURCE.at(network, message, at, severity="warning" if scope.fragment else None)


@check(COUNT, SETUP)
def attachments(scope: Scope) -> Iterator[Finding]:
    inventory, policies = inventory_of(scope), scope.in_cluster(SRIOV, "SriovNetworkNodePolicy")
    of_interfaces = {
        _resource_of(scope, each) for each in policies if get_str(each.manifest, "spec", "deviceType") != "vfio-pci"
    }
    of_rdma = {_resource_of(scope, each) for each in policies if dig(each.manifest, "spec", "isRdma")}
    for pod in pods.of(scope):
        wanted, named = demands.total(pod), Counter(collecting.attachments(pod))
        if pod.path and get_annotation(pod.owner.manifest, collecting.NETWORKS) and not named:
            message = "Multus reads only pods, and this annotation is not on the pod template. Move it there."
            yield COUNT.at(pod.owner, message, ("metadata", "annotations", collecting.NETWORKS))
            continue
        sources = {name: _source(inventory, pod, name) for name in named}
        attached: Counter[str] = Counter()
        for name, source in sources.items():
            if resource := source and _resource_of(scope, source):
                attached[next((each for each in wanted if _same(resource, each)), resource)] += named[name]
        if all(sources.values()):  # an unknown network may take any of the devices
            attached.update({name: 0 for name in wanted if any(_same(name, each) for each in of_interfaces)})
        for resource, count in attached.items():
            yield from _count(scope, pod, resource, count, is_complete=all(sources.values()))
        if any(name.startswith("rdma/") or any(_same(name, each) for each in of_rdma) for name in wanted):
            yield from _setup(pod)


def _source(inventory: Inventory, pod: Pod, network: Identity) -> Resource | None:
    return next((each.resource for each in inventory.providers_seen_by(pod.owner, network) if each.resource), None)


def _count(scope: Scope, pod: Pod, resource: str, count: int, *, is_complete: bool) -> Iterator[Finding]:
    asked = demands.total(pod).get(resource, 0)
    if resource.startswith("rdma/"):  # one shared device serves every interface
        count, asked = min(count, 1), min(asked, Fraction(1))
    if asked == count or (asked > count and not is_complete):
        return
    # OpenShift's resource injector writes the request from the annotation.
    may_be_injected = not asked and (not scope.environment or scope.environment.cluster.distribution == "openshift")
    message = f"it requests {asked} of {resource}, and its networks annotation attaches {count}. Make the two equal."
    at = (*pod.path, "metadata", "annotations", collecting.NETWORKS) if count else demands.field(pod, resource)
    yield COUNT.at(pod.owner, message, at, severity="warning" if may_be_injected else None)


def _setup(pod: Pod) -> Iterator[Finding]:
    for at, container in pod.containers:
        if not any("/" in name for name in get_map(container, "resources", "limits")):
            continue
        context = get_map(container, "securityContext")
        if not context.get("privileged") and not {"IPC_LOCK", "ALL"} & set(get_strings(context, "capabilities", "add")):
            yield SETUP.at(pod.owner, "RDMA cannot pin memory here. Add the capability IPC_LOCK.", at)
        mounts = [path for _, path in find_fields(container, "volumeMounts[].mountPath")]
        if "/dev/shm" not in mounts and not pod.spec.get("hostIPC"):
            message = "/dev/shm has only 64 MiB, too little for NCCL. Mount an emptyDir with medium: Memory there."
            yield SETUP.at(pod.owner, message, at)
