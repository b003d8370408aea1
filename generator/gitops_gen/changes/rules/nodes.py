"""Changes that drain or reboot nodes, and how many nodes and GPUs they reach.

In a diff these look like any other one-line edit, yet the operator that reads them stops every job on a pool.
"""

import re
from collections.abc import Iterator, Mapping

from gitops_gen.changes.effects import Edit, Effect, counted, created, deleted, updated
from gitops_gen.kube.fields import get_list, get_str
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model import mig
from gitops_gen.model.changes import Risk
from gitops_gen.model.pools import Pool

MIG_LABEL = "nvidia.com/mig.config"

_SRIOV = "sriovnetwork.openshift.io"
_CONFIG_MAP = ("", "ConfigMap")
_NODE_FEATURE_RULE = ("nfd.k8s-sigs.io", "NodeFeatureRule")
_MACHINE_CONFIGS = [
    ("machineconfiguration.openshift.io", "MachineConfig"),
    ("machineconfiguration.openshift.io", "KubeletConfig"),
    ("machineconfiguration.openshift.io", "ContainerRuntimeConfig"),
]
_DRIVER_DAEMON_SET = re.compile(r"(nvidia|gpu|ofed|doca)(-\w+)?-driver(-installer|-daemonset|$)")
_NODE_OPERATOR = re.compile(r"(gpu|network)-operator")

_GPU_DRIVER_RELOADS = "GPU pods are evicted from each node while the GPU driver reloads."
_NIC_DRIVER_RELOADS = "The NIC driver reloads on each node, so its RDMA links drop."
_NEW_MIG_LAYOUT = "A new MIG layout stops the GPU pods on each node, and may reboot it."
# For each kind that configures nodes: the fields that disrupt them, and how.
_DISRUPTIVE_FIELDS: dict[tuple[str, str], dict[str, str]] = {
    ("nvidia.com", "ClusterPolicy"): {
        "spec.driver": _GPU_DRIVER_RELOADS,
        "spec.gds": _GPU_DRIVER_RELOADS,
        "spec.gdrcopy": _GPU_DRIVER_RELOADS,
        "spec.daemonsets": _GPU_DRIVER_RELOADS,
        "spec.mig": _NEW_MIG_LAYOUT,
        "spec.migManager": _NEW_MIG_LAYOUT,
        "spec.toolkit": "The container runtime restarts on each node.",
    },
    ("nvidia.com", "NVIDIADriver"): {"spec": _GPU_DRIVER_RELOADS},
    ("mellanox.com", "NicClusterPolicy"): {"spec.ofedDriver": _NIC_DRIVER_RELOADS},
    ("mellanox.com", "NicNodePolicy"): {"spec.ofedDriver": _NIC_DRIVER_RELOADS},
    (_SRIOV, "SriovNetworkNodePolicy"): {
        "spec": "An SR-IOV policy drains each node, and reboots it if the number of VFs or the link type changes."
    },
    (_SRIOV, "SriovNetworkPoolConfig"): {"spec.rdmaMode": "A new RDMA mode reboots each node."},
}


def disturbance(edit: Edit, reason: str, *node_selectors: object) -> Effect:
    """A disruptive effect that counts the GPU pools which any of the selectors can match; without any, all of them."""
    # A side that has no selector reaches every node.
    selectors = [selector if isinstance(selector, dict) else {} for selector in node_selectors] or [{}]
    reached = {}
    for name, pool in edit.cluster.pools.items():
        if pool.gpus and any(_may_select(selector, pool) for selector in selectors):
            reached[name] = pool
    return Effect(Risk.DISRUPTIVE, f"{reason} {_describe_reach(reached)}")


def _may_select(selector: Manifest, pool: Pool) -> bool:
    """Nodes have more labels than their pool names, so only a contradiction rules a pool out."""
    return all(pool.node_selector.get(key, value) == value for key, value in selector.items())


def _describe_reach(pools: Mapping[str, Pool]) -> str:
    if not pools:
        return "No known pool matches, so nodes and GPUs are not counted."
    sizes = ", ".join(f"{name} ({_describe_size(pool)})" for name, pool in pools.items())
    if len(pools) == 1:
        return f"It reaches pool {sizes}."
    nodes = sum(pool.count or 0 for pool in pools.values())
    gpus = sum((pool.count or 0) * pool.gpus for pool in pools.values())
    at_least = "at least " if any(pool.count is None for pool in pools.values()) else ""
    return f"It reaches pools {sizes}: {at_least}{counted(nodes, 'node')} and {gpus} GPUs in all."


def _describe_size(pool: Pool) -> str:
    if pool.count is None:
        return f"autoscaled, {counted(pool.gpus, 'GPU')} a node"
    return f"{counted(pool.count, 'node')}, {counted(pool.count * pool.gpus, 'GPU')}"


@created(*_DISRUPTIVE_FIELDS)
@updated(*_DISRUPTIVE_FIELDS)
@deleted(*_DISRUPTIVE_FIELDS)
def _node_policy(edit: Edit) -> Iterator[Effect]:
    fields = _DISRUPTIVE_FIELDS[edit.id.group, edit.id.kind]
    reasons = [reason for field, reason in fields.items() if _takes_effect(edit, field)]
    if reasons:
        # Both sides count: the nodes that it lets go are configured again too.
        selectors = [_selected_labels(side) for side in (edit.before, edit.after) if side]
        yield disturbance(edit, " ".join(dict.fromkeys(reasons)), *selectors)
    elif edit.before and edit.after and edit.touches("spec") and edit.id.group != _SRIOV:
        yield Effect(Risk.RESTART, "The operator's pods on the nodes roll. No node drains.")


def _takes_effect(edit: Edit, field: str) -> bool:
    """Whether the operator acts on this field on some node."""
    is_on_either_side = any(value and dig(value, "enabled") is not False for value in edit.values(field))
    if not edit.before or not edit.after:
        return is_on_either_side
    # A node that the object comes to select, or lets go, gains or loses all of its settings.
    if is_on_either_side and edit.touches("spec.nodeSelector"):
        return True
    if all(dig(value, "enabled") is False for value in edit.values(field)):
        return False
    # `upgradePolicy` paces an upgrade, and starts none.
    return any("upgradePolicy" not in delta.path for delta in edit.touches(field))


def _selected_labels(policy: Manifest) -> object:
    """A SriovNetworkPoolConfig has a label selector where the other kinds have a plain map."""
    selector = dig(policy, "spec", "nodeSelector")
    return dig(selector, "matchLabels", default=selector)


@updated(_CONFIG_MAP)
def _mig_profiles(edit: Edit) -> Iterator[Effect]:
    """The MIG manager's own file, under whatever name."""
    if any("mig-configs:" in f"{delta.before}{delta.after}" for delta in edit.touches("data")):
        yield disturbance(edit, _NEW_MIG_LAYOUT)


@created(_CONFIG_MAP)
@updated(_CONFIG_MAP)
@deleted(_CONFIG_MAP)
def _recorded_mig_layouts(edit: Edit) -> Iterator[Effect]:
    """Node labels are not in Git, so `render` records the layout of each pool under the pool's name."""
    if edit.id.name != mig.RECORD or not edit.touches("data"):
        return
    changed = [delta.path[-1] for delta in edit.touches("data")]
    selectors = [pool.node_selector for name, pool in edit.cluster.pools.items() if name in changed]
    yield disturbance(edit, f"{_NEW_MIG_LAYOUT} That happens once you change the nodes' label {MIG_LABEL}.", *selectors)


@updated(("", "Node"))
def _mig_label(edit: Edit) -> Iterator[Effect]:
    if any(MIG_LABEL in delta.path for delta in edit.deltas):
        yield Effect(Risk.DISRUPTIVE, "A new MIG layout stops the GPU pods on this node, and may reboot it.")


@created(_NODE_FEATURE_RULE)
@updated(_NODE_FEATURE_RULE)
@deleted(_NODE_FEATURE_RULE)
def _rule_that_sets_mig_label(edit: Edit) -> Iterator[Effect]:
    # The label is in a delta's path if it alone changes, and in its value if a whole rule comes or goes.
    if MIG_LABEL in str(edit.deltas):
        yield disturbance(edit, _NEW_MIG_LAYOUT)


@updated(("", "Node"))
def _evicting_taint(edit: Edit) -> Iterator[Effect]:
    if _no_execute_taints(edit.after) - _no_execute_taints(edit.before):
        yield Effect(Risk.DISRUPTIVE, "A NoExecute taint evicts the pods that do not tolerate it.")


def _no_execute_taints(node: Manifest) -> set[tuple[str, str]]:
    """By key and value, since a toleration may name both."""
    taints = [taint for taint in get_list(node, "spec", "taints") if get_str(taint, "effect") == "NoExecute"]
    return {(get_str(taint, "key"), get_str(taint, "value")) for taint in taints}


@updated(("apps", "DaemonSet"))
def _driver_installer(edit: Edit) -> Iterator[Effect]:
    """Known by its name, as on GKE, where no operator installs the driver."""
    if _DRIVER_DAEMON_SET.search(edit.id.name) and edit.touches("spec.template.spec"):
        selectors = edit.values("spec.template.spec.nodeSelector")
        yield disturbance(edit, "It installs a driver, and pods lose the devices while that reloads.", *selectors)


@created(*_MACHINE_CONFIGS)
@updated(*_MACHINE_CONFIGS)
@deleted(*_MACHINE_CONFIGS)
def _machine_config(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec"):
        yield Effect(Risk.DISRUPTIVE, "OpenShift drains and reboots the nodes of its MachineConfigPool in turn.")


@updated(("operators.coreos.com", "Subscription"))
def _operator_channel(edit: Edit) -> Iterator[Effect]:
    if not edit.alters("spec.channel"):
        return
    reason = "The operator moves to another channel, and so to another version."
    if _NODE_OPERATOR.search(get_str(edit.after, "spec", "name")):
        yield disturbance(edit, f"{reason} It may drain nodes.")
    else:
        yield Effect(Risk.RESTART, reason)


@updated(("slinky.slurm.net", "NodeSet"))
def _slurm_nodes(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec.template", "spec.slurmd"):
        selectors = edit.values("spec.template.spec.nodeSelector")
        yield disturbance(edit, "Slurm's nodes are drained and replaced in turn.", *selectors)
