"""What must run on every node of a pool. A DaemonSet that reaches no node is Healthy, so nothing else would tell."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gitops_gen.checks import pods
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import nodes
from gitops_gen.checks.hardware.nodes import Node
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_fields, get_list, get_map, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import ChartUse
from gitops_gen.model.findings import Finding
from gitops_gen.model.pools import GPU

UNREACHED = Rule(
    "agent-misses-pool",
    "error",
    "Where the GPU, NIC or storage agent does not run, nodes offer no devices and mount no volumes, and all looks "
    "healthy.",
    "Tolerate the pool's taints and select its nodes. Helm replaces lists, so repeat the chart's own tolerations.",
)
TWICE = Rule(
    "agent-runs-twice",
    "error",
    "Two Node Feature Discoveries fight over the nodes' labels, and two NVIDIADrivers cannot share a node.",
    "Keep the GPU Operator's discovery and set `nfd.enabled: false` elsewhere; give drivers selectors that do not "
    "overlap.",
)
_GPU_TAINT = [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}]
_WITH_NFD = ("gpu-operator", "network-operator", "node-feature-discovery")


def _has_gpus(_: Scope, node: Node) -> bool:
    return bool(node.pool.gpus)


def _has_rdma(_: Scope, node: Node) -> bool:
    return any(
        "/" in name and "gpu" not in name and "mig" not in name and "gke" not in name for name in node.allocatable
    )


def _mounts(driver: str) -> Callable[[Scope, Node], bool]:
    def mounts(scope: Scope, node: Node) -> bool:
        return any(
            node.meets_any(get_list(volume.manifest, "spec", "nodeAffinity", "required", "nodeSelectorTerms"))
            for volume in scope.in_cluster("", "PersistentVolume")
            if get_str(volume.manifest, "spec", "csi", "driver") == driver
        )

    return mounts


class Agent(NamedTuple):
    """Judged from values, as its chart may not be at hand, and an operator may make the DaemonSet."""

    name: str
    is_needed: Callable[[Scope, Node], bool]
    placement: FieldPath
    """Of the values that hold its `nodeSelector`, `affinity` and `tolerations`."""
    tolerates: list[Any]
    """By default."""
    tolerations: FieldPath = ()
    """Where those are, if elsewhere."""


_NFD = ("node-feature-discovery", "worker")
_AGENTS = {
    "gpu-operator": [
        Agent("the GPU driver and device plugin", _has_gpus, ("daemonsets",), _GPU_TAINT),
        Agent("Node Feature Discovery", _has_gpus, _NFD, _GPU_TAINT),
    ],
    "network-operator": [Agent("Node Feature Discovery", _has_rdma, _NFD, _GPU_TAINT)],
    "node-feature-discovery": [Agent("Node Feature Discovery", _has_gpus, ("worker",), [])],
    "csi-wekafsplugin": [Agent("the WEKA driver", _mounts("csi.weka.io"), ("node",), [], ("nodePluginTolerations",))],
    "csi-driver-nfs": [Agent("the NFS driver", _mounts("nfs.csi.k8s.io"), ("node",), [{"operator": "Exists"}])],
}


@check(UNREACHED)
def charts(scope: Scope) -> Iterator[Finding]:
    for application in scope.build.applications:
        for chart, agent in ((used, each) for used in application.charts for each in _AGENTS.get(used.name, ())):
            if agent.placement == _NFD and not _has_nfd(chart):
                continue
            at = agent.tolerations or (*agent.placement, "tolerations")
            spec = get_map(chart.values, *agent.placement) | {
                "tolerations": dig(chart.values, *at, default=agent.tolerates)
            }
            for node in (node for node in nodes.of(scope) if agent.is_needed(scope, node)):
                if fault := _miss(node, spec):
                    field = at if "taint" in fault else agent.placement
                    message = f"{agent.name} would not run on pool {node.name}: {fault}. Correct {_dotted(field)}."
                    yield UNREACHED.in_values(application, chart, message, field)


@check(UNREACHED)
def daemons(scope: Scope) -> Iterator[Finding]:
    pools = nodes.of(scope)
    for pod in (pod for pod in pods.of(scope) if pod.count is None and not pod.owner.chart and pools):
        selected = [node for node in pools if node.is_selected(pod.spec) is not False]
        aims = len(selected) < len(pools) or bool(get_map(pod.spec, "nodeSelector").keys() - {"kubernetes.io/os"})
        if not selected:
            message = "it didn't match any pool's labels, so it runs nowhere and looks healthy. Correct its selector."
            yield UNREACHED.at(pod.owner, message, (*pod.path, "spec", "nodeSelector"), severity="warning")
        for node in selected:
            if node.is_selected(pod.spec) and (taint := node.untolerated(get_list(pod.spec, "tolerations"))):
                message = f"it would not run on pool {node.name}: {taint}. Tolerate that, or select other nodes."
                at = (*pod.path, "spec", "tolerations")
                yield UNREACHED.at(pod.owner, message, at, severity=None if aims else "warning")
    for policy in scope.judged("mellanox.com", "NicClusterPolicy"):
        spec = {
            "tolerations": [*_GPU_TAINT, *get_list(policy.manifest, "spec", "tolerations")],
            "affinity": {"nodeAffinity": get_map(policy.manifest, "spec", "nodeAffinity")},
        }
        for node in (node for node in pools if _has_rdma(scope, node)):
            if fault := _miss(node, spec):
                message = f"Multus and the NIC agents would not run on pool {node.name}: {fault}. Correct that."
                yield UNREACHED.at(policy, message, ("spec", "tolerations"))


@check(TWICE)
def twice(scope: Scope) -> Iterator[Finding]:
    fleet, firsts = fleets.of(scope), dict[Any, str]()
    for application in fleet.applications:
        for chart in (chart for chart in application.charts if chart.name in _WITH_NFD and _has_nfd(chart)):
            first = firsts.setdefault(fleet.home(application), application.name)
            if first != application.name and application in scope.build.applications:
                message = f'"{first}" runs Node Feature Discovery too. Set nfd.enabled to false in one of them.'
                yield TWICE.in_values(application, chart, message, ("nfd", "enabled"))
    drivers = scope.judged("nvidia.com", "NVIDIADriver")
    for node in (node for node in nodes.of(scope) if node.pool.gpus):
        own = [
            each
            for each in drivers
            if not find_fields(each.manifest, "spec.default") and node.is_selected(each.manifest.get("spec"))
        ]
        if len(own) > 1:
            message = f"{own[0].id} selects pool {node.name} too. Give them selectors that do not overlap."
            yield TWICE.at(own[1], message, ("spec", "nodeSelector"))


def _has_nfd(chart: ChartUse) -> bool:
    return dig(chart.values, "nfd", "enabled") is not False


def _miss(node: Node, spec: Any) -> str:
    if node.is_selected(spec) is False:
        return "didn't match its node affinity/selector"
    return node.untolerated(get_list(spec, "tolerations"))


def _dotted(path: FieldPath) -> str:
    return ".".join(map(str, path))
