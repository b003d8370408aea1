"""Changes that drain or reboot nodes, and how many nodes and GPUs they reach."""

import re
from collections.abc import Iterator
from typing import Any

from gitops_gen.changes.effects import Edit, Effect, counted, created, deleted, updated
from gitops_gen.kube.objects import dig
from gitops_gen.model import mig
from gitops_gen.model.changes import Risk

MIG_LABEL = "nvidia.com/mig.config"

_SRIOV = "sriovnetwork.openshift.io"
_GPU_POLICY = ("nvidia.com", "ClusterPolicy")
_GPU_DRIVER = "GPU pods are evicted from each node while the GPU driver reloads."
_NIC_DRIVER = "The NIC driver reloads on each node, so its RDMA links drop."
_DRIVER_PODS = re.compile(r"(nvidia|gpu|ofed|doca)(-\w+)?-driver(-installer|-daemonset|$)")
_OPENSHIFT_NODES = [
    ("machineconfiguration.openshift.io", kind) for kind in ("MachineConfig", "KubeletConfig", "ContainerRuntimeConfig")
]
_MIG = "A new MIG layout stops the GPU pods on each node, and may reboot it."
# For each kind, the fields that disturb nodes and how.
_DISTURBING: dict[tuple[str, str], dict[str, str]] = {
    _GPU_POLICY: {
        "spec.driver": _GPU_DRIVER,
        "spec.gds": _GPU_DRIVER,
        "spec.gdrcopy": _GPU_DRIVER,
        "spec.daemonsets": _GPU_DRIVER,
        "spec.mig": _MIG,
        "spec.migManager": _MIG,
        "spec.toolkit": "The container runtime restarts on each node.",
    },
    ("nvidia.com", "NVIDIADriver"): {"spec": _GPU_DRIVER},
    ("mellanox.com", "NicClusterPolicy"): {"spec.ofedDriver": _NIC_DRIVER},
    ("mellanox.com", "NicNodePolicy"): {"spec.ofedDriver": _NIC_DRIVER},
    (_SRIOV, "SriovNetworkNodePolicy"): {
        "spec": "An SR-IOV policy drains each node, and reboots it if the number of VFs or the link type changes."
    },
    (_SRIOV, "SriovNetworkPoolConfig"): {"spec.rdmaMode": "A new RDMA mode reboots each node."},
}


def disturbance(edit: Edit, reason: str, *selectors: Any) -> Effect:
    """Counts the GPU pools that any of the selectors can match. A label that no pool is known by rules none out."""
    pools = {
        name: pool
        for name, pool in edit.cluster.pools.items()
        if pool.gpus
        and any(
            all(pool.node_selector.get(key, value) == value for key, value in selector.items())
            for selector in [each for each in selectors if isinstance(each, dict)] or [{}]
        )
    }
    if not pools:
        return Effect(Risk.DISRUPTIVE, f"{reason} No known pool matches, so nodes and GPUs are not counted.")
    sizes = [
        f"{name} ({counted(pool.count, 'node')}, {counted(pool.count * pool.gpus, 'GPU')})"
        if pool.count is not None
        else f"{name} (autoscaled, {counted(pool.gpus, 'GPU')} a node)"
        for name, pool in pools.items()
    ]
    reach = f"It reaches pool {sizes[0]}."
    if len(pools) > 1:
        nodes = sum(pool.count or 0 for pool in pools.values())
        gpus = sum((pool.count or 0) * pool.gpus for pool in pools.values())
        least = "at least " if any(pool.count is None for pool in pools.values()) else ""
        reach = f"It reaches pools {', '.join(sizes)}: {least}{counted(nodes, 'node')} and {gpus} GPUs in all."
    return Effect(Risk.DISRUPTIVE, f"{reason} {reach}")


@created(*_DISTURBING)
@updated(*_DISTURBING)
@deleted(*_DISTURBING)
def _node_policy(edit: Edit) -> Iterator[Effect]:
    reasons = [reason for field, reason in _DISTURBING[edit.id.group, edit.id.kind].items() if _disturbs(edit, field)]
    sides = [side for side in (edit.before, edit.after) if side]
    selectors = [dig(side, "spec", "nodeSelector", default={}) for side in sides]
    if reasons:
        labels = [dig(selector, "matchLabels", default=selector) for selector in selectors]
        yield disturbance(edit, " ".join(dict.fromkeys(reasons)), *labels)
    elif edit.touches("spec") and edit.before and edit.after and edit.id.group != _SRIOV:
        yield Effect(Risk.RESTART, "The operator's pods on the nodes roll. No node drains.")


def _disturbs(edit: Edit, field: str) -> bool:
    if not edit.before or not edit.after:
        return any(value and dig(value, "enabled") is not False for value in edit.values(field))
    if all(dig(value, "enabled") is False for value in edit.values(field)):
        return False
    # How an upgrade is paced starts none.
    return any("upgradePolicy" not in delta.path for delta in edit.touches(field))


@updated(("", "ConfigMap"))
def _mig_profiles(edit: Edit) -> Iterator[Effect]:
    if any("mig-configs:" in f"{delta.before}{delta.after}" for delta in edit.touches("data")):
        yield disturbance(edit, _MIG)


@created(("", "ConfigMap"))
@updated(("", "ConfigMap"))
@deleted(("", "ConfigMap"))
def _mig_record(edit: Edit) -> Iterator[Effect]:
    if edit.id.name == mig.RECORD and (deltas := edit.touches("data")):
        pools = (edit.cluster.pools.get(delta.path[-1]) for delta in deltas)
        reason = f"{_MIG} That happens once you change the nodes' label {MIG_LABEL}."
        yield disturbance(edit, reason, *(pool.node_selector for pool in pools if pool))


@updated(("", "Node"))
def _mig_label(edit: Edit) -> Iterator[Effect]:
    if any(MIG_LABEL in delta.path for delta in edit.deltas):
        yield Effect(Risk.DISRUPTIVE, "A new MIG layout stops the GPU pods on this node, and may reboot it.")


@updated(("", "Node"))
def _evicting_taint(edit: Edit) -> Iterator[Effect]:
    if any("NoExecute" in str(delta.after) for delta in edit.touches("spec.taints")):
        yield Effect(Risk.DISRUPTIVE, "A NoExecute taint evicts the pods that do not tolerate it.")


@updated(("apps", "DaemonSet"))
def _driver_installer(edit: Edit) -> Iterator[Effect]:
    """Known by its name, as on GKE, where no operator installs the driver."""
    if _DRIVER_PODS.search(edit.id.name) and edit.touches("spec.template.spec"):
        selectors = edit.values("spec.template.spec.nodeSelector")
        yield disturbance(edit, "It installs a driver, and pods lose the devices while that reloads.", *selectors)


@created(*_OPENSHIFT_NODES)
@updated(*_OPENSHIFT_NODES)
@deleted(*_OPENSHIFT_NODES)
def _machine_config(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec"):
        yield Effect(Risk.DISRUPTIVE, "OpenShift drains and reboots the nodes of its MachineConfigPool in turn.")


@updated(("operators.coreos.com", "Subscription"))
def _operator_channel(edit: Edit) -> Iterator[Effect]:
    if edit.alters("spec.channel"):
        what = "The operator moves to another channel, and so to another version."
        on_nodes = re.search(r"(gpu|network)-operator", str(dig(edit.after, "spec", "name")))
        yield disturbance(edit, f"{what} It may drain nodes.") if on_nodes else Effect(Risk.RESTART, what)


@created(("nfd.k8s-sigs.io", "NodeFeatureRule"))
@updated(("nfd.k8s-sigs.io", "NodeFeatureRule"))
@deleted(("nfd.k8s-sigs.io", "NodeFeatureRule"))
def _mig_rule(edit: Edit) -> Iterator[Effect]:
    if MIG_LABEL in str(edit.deltas):
        yield disturbance(edit, _MIG)


@updated(("slinky.slurm.net", "NodeSet"))
def _slurm_nodes(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec.template", "spec.slurmd"):
        selectors = edit.values("spec.template.spec.nodeSelector")
        yield disturbance(edit, "Slurm's nodes are drained and replaced in turn.", *selectors)
