"""Machines and the pools made of them."""

from collections.abc import Collection, Iterable
from typing import Literal

from pydantic import NonNegativeInt

from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.settings import Labels, LabelValue, QualifiedName, Quantity, Settings, Size, Variables

GPU = "nvidia.com/gpu"


class Taint(Settings):
    key: QualifiedName
    value: LabelValue = ""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] = "NoSchedule"


class Machine(Settings):
    """A kind of node."""

    cpu: Quantity
    """Virtual CPUs of one node."""
    memory: Size
    """Memory of one node."""
    gpus: NonNegativeInt = 0
    """GPUs in one node."""
    gpu_type: str | None = None
    """The model of GPU."""
    node_selector: Labels = {}
    """Labels that the nodes carry, and no others do."""
    taints: list[Taint] = []
    """Taints that the nodes carry."""
    env: Variables = {}
    """Variables for jobs on these nodes, such as NCCL's."""


class Pool(Machine):
    """Nodes that are alike. What the pool leaves out comes from its machine."""

    machine: str | None = None
    """A name from the catalogue, or from the site's `machines`."""
    count: NonNegativeInt | None = None
    """How many nodes. Leave it out if the pool autoscales."""
    scheduler: Literal["kubernetes", "slurm"] = "kubernetes"
    """Who places jobs on these nodes."""


def tolerations(pools: Iterable[Pool]) -> list[Manifest]:
    """What a pod needs to run on all of these pools. Values are ignored, as clouds differ in them."""
    taints = {(taint.key, taint.effect) for pool in pools for taint in pool.taints}
    return [{"key": key, "operator": "Exists", "effect": effect} for key, effect in sorted(taints)]


def node_selector_terms(pools: Iterable[Pool]) -> list[Manifest]:
    """Node affinity for any of these pools."""
    return [
        {
            "matchExpressions": [
                {"key": key, "operator": "In", "values": [value]} for key, value in pool.node_selector.items()
            ]
        }
        for pool in pools
    ]


def affinity(pools: Iterable[Pool]) -> Manifest:
    terms = {"nodeSelectorTerms": node_selector_terms(pools)}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}


def placement(pools: Collection[Pool]) -> Manifest:
    """The fields of a pod's spec that keep it on these pools."""
    selectors = [pool.node_selector for pool in pools]
    return compact(
        {
            "nodeSelector": dict(selectors[0]) if len(selectors) == 1 else None,
            "affinity": affinity(pools) if len(selectors) > 1 else None,
            "tolerations": tolerations(pools),
        }
    )
