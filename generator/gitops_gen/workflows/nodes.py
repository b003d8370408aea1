"""Pools from the output of `kubectl get nodes -o json`."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, Self

from pydantic import AliasPath, BaseModel, Field, ValidationError

from gitops_gen.errors import UserError
from gitops_gen.kube import quantity
from gitops_gen.kube.objects import compact
from gitops_gen.model.pools import GKE_ACCELERATOR, GPU, RDMA_FABRICS
from gitops_gen.model.settings import Quantity
from gitops_gen.site import pools

_INSTANCE_TYPE = "node.kubernetes.io/instance-type"
_CONTROL_PLANE = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_PASSING_TAINTS = re.compile(r"node(\.cloudprovider)?\.kubernetes\.io/|.*(ClusterAutoscaler|agent-not-ready)$")
_BEST_LABELS = re.compile(r"instance-type|pool|node-role|gpu\.product|accelerator")
_POOR_LABELS = re.compile(
    r"hostname|beta\.|topology\.|feature\.node|nvidia\.com/(?!gpu\.(product|machine)$)|version|id$"
)
_DISTRIBUTIONS = {
    "gke": "-gke.",
    "k3s": "+k3s",
    "rke2": "+rke2",
    "oke": "oke.oraclecloud.com",
    "openshift": "node.openshift.io",
    "microk8s": "microk8s.io",
}


class _Node(BaseModel):
    name: str = Field(validation_alias=AliasPath("metadata", "name"), pattern=r"^[\w.-]+$")
    labels: dict[str, str] = Field({}, validation_alias=AliasPath("metadata", "labels"))
    all_taints: list[dict[str, str | None]] = Field([], validation_alias=AliasPath("spec", "taints"))
    cpu: Quantity = Field(validation_alias=AliasPath("status", "capacity", "cpu"))
    memory: Quantity = Field(validation_alias=AliasPath("status", "capacity", "memory"))
    advertised_gpus: int = Field(0, validation_alias=AliasPath("status", "capacity", GPU))
    kubelet: str = Field(
        "v1.34", validation_alias=AliasPath("status", "nodeInfo", "kubeletVersion"), pattern=r"^v?1\.\d\d"
    )

    @property
    def taints(self) -> list[dict[str, Any]]:
        lasting = (taint for taint in self.all_taints if not _PASSING_TAINTS.match(taint.get("key") or ""))
        return sorted(
            (compact({key: taint.get(key) or None for key in ("key", "value", "effect")}) for taint in lasting), key=str
        )

    @property
    def gibibytes(self) -> int:
        return int(quantity.parse(self.memory) / 2**30)

    def number(self, label: str) -> int:
        return int(text) if (text := self.labels.get(label, "")).isdecimal() else 0


class _NodeList(BaseModel):
    items: list[_Node]


@dataclass
class Nodes:
    version: str
    distribution: str
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As site.yaml has them."""
    gpus: dict[str, int] = field(default_factory=dict)
    """How many each GPU pool has."""
    unlabelled: dict[str, list[str]] = field(default_factory=dict)
    """The nodes of each pool whose selector is a label that they have yet to get."""
    has_rdma: bool = False

    @classmethod
    def read(cls, source: bytes) -> Self:
        workers = [
            node for node in _parse(source) if not any(taint.get("key") in _CONTROL_PLANE for taint in node.taints)
        ]
        if not workers:
            raise UserError(
                "--nodes: there is no node that takes workloads. Add one to the cluster, or leave out --nodes."
            )
        traits = " ".join(text for node in workers for text in (node.kubelet, *node.labels))
        found = cls(
            max(node.kubelet.removeprefix("v")[:4] for node in workers),
            next((name for name, trait in _DISTRIBUTIONS.items() if trait in traits), "kubernetes"),
        )
        for group in _groups(workers):
            found._add(group, [node for node in workers if node.name not in {each.name for each in group}])
        return found

    def _add(self, group: list[_Node], others: list[_Node]) -> None:
        settings: dict[str, Any] = _settings(group[0]) | {"count": len(group)}
        if "machine" not in settings or "memory" not in pools.catalogue()[settings["machine"]]:
            settings |= {"memory": f"{group[0].gibibytes}Gi"}
        whole = pools.catalogue().get(settings.get("machine", ""), {}) | settings
        gpus = int(whole.get("gpus", 0))
        stem = re.sub(r"[^a-z0-9]+", "-", whole.get("gpuType", "gpu")).strip("-") if gpus else "services"
        name = next(
            name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(self.pools) + 2))) if name not in self.pools
        )
        selector = _selector(group, others, whole.get("nodeSelector", {}))
        if selector is None:
            selector, self.unlabelled[name] = {"pool": name}, sorted(node.name for node in group)
        self.pools[name] = settings | compact({"nodeSelector": selector})
        self.gpus |= {name: gpus * len(group)} if gpus else {}
        self.has_rdma |= whole.get("fabric") in RDMA_FABRICS


def _parse(source: bytes) -> list[_Node]:
    remedy = "Give it the output of `kubectl get nodes -o json`."
    try:
        data = json.loads(source)  # it also reads the UTF-16 that PowerShell writes
        return _NodeList.model_validate(
            {"items": [data]} if isinstance(data, dict) and data.get("kind") == "Node" else data
        ).items
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--nodes: {'.'.join(map(str, fault['loc'])) or 'the top'}: {fault['msg']}. {remedy}") from None
    except (ValueError, RecursionError):
        raise UserError(f"--nodes: this is not JSON. {remedy}") from None


def _groups(nodes: list[_Node]) -> list[list[_Node]]:
    """Nodes that are alike, the one with the least memory first. Equal machines report slightly different amounts."""
    groups: dict[str, list[list[_Node]]] = {}
    for node in sorted(nodes, key=lambda node: (node.gibibytes, node.name)):
        alike = groups.setdefault(str((node.labels.get(_INSTANCE_TYPE), _settings(node))), [])
        if not alike or node.gibibytes > alike[-1][0].gibibytes * 1.1:
            alike.append([])
        alike[-1].append(node)
    return sorted((group for alike in groups.values() for group in alike), key=len, reverse=True)


def _settings(node: _Node) -> dict[str, Any]:
    """What the node shows and the catalogue does not say, memory aside."""
    catalogue = pools.catalogue()
    name = next((name for name in catalogue if catalogue[name]["nodeSelector"].items() <= node.labels.items()), None)
    machine = catalogue.get(name or "", {})
    # With MIG or time-slicing, a node advertises more GPUs than it has.
    gpus = node.number(f"{GPU}.count") or node.advertised_gpus
    model = re.search(
        r"(rtx-?\d+|\b[a-z]{1,2}\d+s?)\b",
        (node.labels.get(f"{GPU}.product") or node.labels.get(GKE_ACCELERATOR, "")).lower(),
    )
    seen = {
        "cpu": int(node.cpu) if node.cpu.isdecimal() else node.cpu,
        "gpus": gpus or None,
        "gpuType": model[0] if gpus and model else None,
        "gpuMemory": (round(node.number(f"{GPU}.memory") / 1024) or None) if gpus and not name else None,
    }
    layout = node.labels.get("nvidia.com/mig.config", "")
    state = {
        "mig": layout if layout.startswith("all-") and layout not in ("all-disabled", "all-enabled") else None,
        "timeSlicing": replicas if (replicas := node.number(f"{GPU}.replicas")) > 1 else None,
        "driver": {"managed": False} if node.labels.get(f"{GPU}.deploy.driver") == "pre-installed" else None,
    }
    settings = compact({"machine": name} | {key: value for key, value in seen.items() if key not in machine} | state)
    usual = [(taint["key"], taint.get("effect", "NoSchedule")) for taint in machine.get("taints", [])]
    if [(taint.get("key"), taint.get("effect")) for taint in node.taints] != usual or (
        gpus and "gpuOptions" in machine
    ):
        settings["taints"] = node.taints
    return settings


def _selector(group: list[_Node], others: list[_Node], given: dict[str, str]) -> dict[str, str] | None:
    """The fewest labels that, with the machine's, select these nodes and no others."""
    rivals = [node for node in others if given.items() <= node.labels.items()]
    if given and not rivals:
        return {}
    shared = [
        label
        for label, count in Counter(label for node in group for label in node.labels.items()).items()
        if count == len(group)
    ]
    usable = sorted(
        (label for label in shared if not _POOR_LABELS.search(label[0])),
        key=lambda label: (not _BEST_LABELS.search(label[0]), label),
    )
    choices = (set(choice) for size in (1, 2) for choice in combinations(usable, size))
    return next(
        (dict(sorted(choice)) for choice in choices if not any(choice <= node.labels.items() for node in rivals)), None
    )
