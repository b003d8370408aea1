"""Each pod against each pool, in the scheduler's order and close to its words.

A pod is judged on an empty cluster: what fails here can never run, while what passes may still have to queue.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitops_gen.checks.hardware import demands, nodes, queues, rdma
from gitops_gen.checks.hardware.nodes import REQUIRED, Node
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references import claims
from gitops_gen.checks.references.inventory import inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import closest
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import get_int, get_labels, get_list, get_map, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.findings import Finding, Unchecked

UNSCHEDULABLE = Rule(
    "pod-fits-no-pool",
    "error",
    "A pod whose selector, tolerations, requests and volumes no pool can meet is accepted, and stays Pending for ever.",
    "Change what the message names for the pool that you meant, or describe the missing nodes under `pools`.",
)
TOO_FEW = Rule(
    "too-few-nodes",
    "error",
    "Pods are placed one by one. A job with more pods than there is room for starts in part, and holds those "
    "nodes idle.",
    "Ask for fewer or smaller pods, or raise the pool's `count`.",
)
NO_ROOM = Rule(
    "no-room-to-roll",
    "warning",
    "A rolling update starts a new pod before it stops an old one, so it never starts if the old ones fill the nodes.",
    "Set `maxUnavailable: 1` in the Deployment's strategy, or add a node.",
)
_HOST = "kubernetes.io/hostname"
_UNKNOWN_LABELS = "it selects nodes by a label that the site does not describe. Add it to a pool's `labels`"
_NO_POOL = "the site describes no pool that such a pod could run on"
_UNMEASURED = ("ephemeral-storage", "hugepages-")


class Fit(NamedTuple):
    """How a pod fares on one pool."""

    node: Node
    stage: int
    """How far it got. The pool that it came closest to is the one that the user meant."""
    refusal: str = ""
    field: FieldPath = ()
    remedy: str = ""
    is_sure: bool = True


@check(UNSCHEDULABLE, TOO_FEW, NO_ROOM)
def scheduling(scope: Scope) -> Iterator[Finding | Unchecked]:
    pools = nodes.of(scope)
    for pod in demands.with_operators(scope) if scope.environment else ():
        if pod.count is None or get_str(pod.spec, "nodeName") or not pod.containers:
            continue
        fits = [_fit(scope, pod, node) for node in pools]
        if usable := [fit for fit in fits if not fit.refusal]:
            if not any(fit.is_sure for fit in usable):
                yield Unchecked(str(pod.owner.id), _UNKNOWN_LABELS)
            yield from _room(pod, fits)
        elif _describes_its_nodes(pod, pools):
            nearest = max(fits, key=lambda fit: fit.stage)
            reasons = "; ".join(f"{fit.node.name}: {fit.refusal}" for fit in sorted(fits, key=lambda fit: -fit.stage))
            yield UNSCHEDULABLE.at(pod.owner, f"no pool can run its pods ({reasons}). {nearest.remedy}", nearest.field)
        elif _devices(pod):
            yield Unchecked(str(pod.owner.id), _NO_POOL)


def _devices(pod: Pod) -> list[str]:
    return [name for name in demands.total(pod) if "/" in name]


def _describes_its_nodes(pod: Pod, pools: list[Node]) -> bool:
    """A site that lists only its GPU pools has other nodes too, where its ordinary pods run."""
    placement = str([pod.spec.get("nodeSelector"), dig(pod.spec, "affinity", "nodeAffinity", REQUIRED)])
    aims_at_a_pool = any(key in placement for node in pools for key in node.pool.node_selector)
    return bool(pools) and (bool(_devices(pod)) or aims_at_a_pool or any(not node.pool.gpus for node in pools))


def _fit(scope: Scope, pod: Pod, node: Node) -> Fit:
    spec, wanted = (*pod.path, "spec"), demands.total(pod)
    flavors = queues.flavors(scope, pod)
    flavored = [each for each in flavors if node.meets(selectors.equalities(get_map(each, "nodeLabels"))) is not False]
    if (selected := node.is_selected(pod.spec)) is False or (flavors and not flavored):
        at = (*spec, "nodeSelector" if get_map(pod.spec, "nodeSelector") else "affinity")
        return Fit(node, 0, "didn't match Pod's node affinity/selector", at, _selector_remedy(pod, nodes.of(scope)))
    tolerations = [
        *get_list(pod.spec, "tolerations"),
        *(each for one in flavored for each in get_list(one, "tolerations")),
    ]
    if scope.environment and scope.environment.cluster.extended_resource_toleration:
        tolerations += [{"key": name, "operator": "Exists", "effect": "NoSchedule"} for name in _devices(pod)]
    offered = rdma.advertised(scope, node) | node.allocatable
    short = [name for name in wanted if wanted[name] > offered.get(name, 0) and not name.startswith(_UNMEASURED)]
    if taint := node.untolerated(tolerations):
        is_unlikely = short or (node.pool.gpus and not _devices(pod))
        return Fit(node, 1 if is_unlikely else 4, taint, (*spec, "tolerations"), "Add a toleration for that taint.")
    if short:
        return _insufficient(pod, node, short, offered)
    if node.pool.count == 0 or (node.pool.scheduler == "slurm" and _devices(pod)):
        refusal = "it has no nodes" if node.pool.count == 0 else f"Insufficient {_devices(pod)[0]}, as Slurm holds them"
        return Fit(node, 3, refusal, (*spec, "nodeSelector"), "Choose another pool.")
    for at, claim, volume in claims.mounted(inventory_of(scope), pod):
        terms = get_list(volume and volume.manifest, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
        if node.meets_any(terms) is False:
            refusal = f"didn't match PersistentVolume's node affinity for the claim \"{claim.id.name}\""
            return Fit(node, 5, refusal, at, "Run it on a pool that can mount the volume, or do without the volume.")
    for constraint in _hard_spreads(pod):
        if node.meets([{"key": get_str(constraint, "topologyKey"), "operator": "Exists"}]) is False:
            refusal = "didn't match pod topology spread constraints (missing required label)"
            return Fit(node, 5, refusal, (*spec, "topologySpreadConstraints"), "Correct the topologyKey.")
    return Fit(node, 6, is_sure=selected is True)


def _selector_remedy(pod: Pod, pools: list[Node]) -> str:
    known = {f"{key}={value}" for node in pools for key, value in node.labels.items()}
    for key, value in get_map(pod.spec, "nodeSelector").items():
        if f"{key}={value}" not in known and (meant := closest(f"{key}={value}", known)):
            return f"Did you mean {meant}?"
    return "Select labels that a pool has, or add them to the pool's `labels`."


def _insufficient(pod: Pod, node: Node, short: list[str], offered: demands.Amounts) -> Fit:
    def compare(name: str) -> str:
        asked, has = demands.shown(name, demands.total(pod)[name]), offered.get(name)
        return f"Insufficient {name}, {asked} asked of a node with {demands.shown(name, has) if has else 'none'}"

    lacking = next((name for name in short if name not in offered), None)
    meant = lacking and closest(lacking, (name for name in offered if "/" in name))
    remedy = f'Did you mean "{meant}"?' if meant else "Ask for no more than one node has."
    stage = 3 if not lacking else 2 if meant else 1
    return Fit(node, stage, ", ".join(map(compare, short)), demands.field(pod, lacking or short[0]), remedy)


def _hard_spreads(pod: Pod) -> list[Any]:
    constraints = get_list(pod.spec, "topologySpreadConstraints")
    return [each for each in constraints if get_str(each, "whenUnsatisfiable") == "DoNotSchedule"]


def _room(pod: Pod, fits: list[Fit]) -> Iterator[Finding]:
    usable = [fit.node for fit in fits if not fit.refusal]
    if not pod.count or any(node.pool.count is None for node in usable):
        return
    bounds = [min(_bounds(pod, node, fits)) for node in usable]
    room = sum((node.pool.count or 0) * most for node, (most, _) in zip(usable, bounds, strict=True))
    if not _describes_its_nodes(pod, [fit.node for fit in fits]):
        return
    if pod.count > room:
        where = ", ".join(f"{node.name} has {node.pool.count} nodes" for node in usable)
        message = f"only {room} of its {pod.count} pods can be placed ({bounds[0][1]}; {where}). Ask for fewer."
        can_take_turns = demands.is_batch(pod) and not _devices(pod)
        yield TOO_FEW.at(pod.owner, message, _count_field(pod), severity="warning" if can_take_turns else None)
    elif pod.count == room and pod.owner.id.kind == "Deployment" and not pod.owner.chart and _must_surge(pod):
        message = f"its pods leave no room for one more ({bounds[0][1]}), so an update would never start."
        yield NO_ROOM.at(pod.owner, f"{message} Let the strategy stop a pod first.", ("spec", "replicas"))


def _bounds(pod: Pod, node: Node, fits: list[Fit]) -> Iterator[tuple[int, str]]:
    """Each thing that limits how many of these pods one node takes."""
    yield int(node.allocatable.get("pods", 110)), "Too many pods"
    for name, amount in demands.total(pod).items():
        if name in node.allocatable:
            yield math.floor(node.allocatable[name] / amount), f"Insufficient {name}"
    for term in get_list(pod.spec, "affinity", "podAntiAffinity", REQUIRED):
        if get_str(term, "topologyKey") == _HOST and _selects_itself(pod, term):
            yield 1, "didn't match pod anti-affinity rules"
    ports = [port for _, container in pod.containers for port in get_list(container, "ports")]
    if any(dig(port, "hostPort") or pod.spec.get("hostNetwork") for port in ports):
        yield 1, "didn't have free ports for the requested pod ports"
    for spread in (each for each in _hard_spreads(pod) if get_str(each, "topologyKey") == _HOST):
        # A node that the pod selects and cannot use still counts as an empty domain.
        honours_taints = get_str(spread, "nodeTaintsPolicy") == "Honor"
        closed = [fit for fit in fits if fit.refusal and fit.stage and fit.node.pool.count]
        has_empty = any(not (honours_taints and "taint" in fit.refusal) for fit in closed)
        has_few = get_int(spread, "minDomains") > sum(fit.node.pool.count or 0 for fit in fits if fit.stage)
        if (has_empty or has_few) and _selects_itself(pod, spread):
            yield get_int(spread, "maxSkew", default=1), "didn't match pod topology spread constraints"


def _selects_itself(pod: Pod, term: Any) -> bool:
    selector = dig(term, "labelSelector")
    return selector is not None and selectors.matches(selector, get_labels(pod.manifest))


def _count_field(pod: Pod) -> FieldPath:
    places = ((*pod.path[:-1], "parallelism"), (*pod.path[:-1], "replicas"), (*pod.path, "numNodes"))
    return next((at for at in places if dig(pod.owner.manifest, *at)), pod.path)


def _must_surge(pod: Pod) -> bool:
    strategy = get_map(pod.owner.manifest, "spec", "strategy")
    allowed = str(dig(strategy, "rollingUpdate", "maxUnavailable", default="25%"))
    if not allowed.removesuffix("%").isdecimal() or dig(strategy, "rollingUpdate", "maxSurge") in (0, "0%"):
        return False
    may_stop = int(allowed[:-1]) * (pod.count or 0) // 100 if allowed.endswith("%") else int(allowed)
    tells_versions_apart = "matchLabelKeys" in str(pod.spec)
    return strategy.get("type") != "Recreate" and not may_stop and not tells_versions_apart
