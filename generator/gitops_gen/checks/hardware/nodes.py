"""One node of each pool, and whether a pod's selectors and tolerations let it in."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gitops_gen.checks.hardware.demands import Amounts
from gitops_gen.checks.scope import Scope
from gitops_gen.components.shared import nodes
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import get_list, get_map, get_quantities, get_str
from gitops_gen.model.pools import Pool

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# Labels that the kubelet, a cloud or an operator sets, so that a node may have them although the site does not say so.
_SET_BY_OTHERS = re.compile(
    r"([^/]+\.)?(kubernetes\.io|k8s\.io|nvidia\.com|google\.com|gke\.io|oraclecloud\.com|weka\.io|amazonaws\.com"
    r"|azure\.com|openshift\.io|karpenter\.sh)/.*"
)


@dataclass(eq=False)
class Node:
    name: str
    pool: Pool
    labels: dict[str, str]
    allocatable: Amounts
    settled: set[str]
    """Label keys that tell the site's pools apart, so that a pool without one is known not to have it."""

    def may_have(self, key: str) -> bool:
        if key in self.labels or key in self.settled or (key.startswith("nvidia.com/") and not self.pool.gpus):
            return False
        return bool(_SET_BY_OTHERS.fullmatch(key))

    def meets(self, requirements: list[Any]) -> bool | None:
        """None if it depends on a label that we cannot know."""
        unknown = [each for each in requirements if self.may_have(get_str(each, "key"))]
        if not all(selectors.satisfies(each, self.labels) for each in requirements if each not in unknown):
            return False
        return None if any(get_str(each, "operator") not in ("NotIn", "DoesNotExist") for each in unknown) else True

    def meets_any(self, terms: list[Any]) -> bool | None:
        """For `nodeSelectorTerms`. With none, every node does."""
        verdicts = {
            self.meets(get_list(term, "matchExpressions")) and (None if get_list(term, "matchFields") else True)
            for term in terms
        }
        return True if not terms or True in verdicts else None if None in verdicts else False

    def is_selected(self, spec: Any) -> bool | None:
        """By the `nodeSelector` and `affinity` of a pod's spec."""
        terms = get_list(spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
        verdicts = (self.meets(selectors.equalities(get_map(spec, "nodeSelector"))), self.meets_any(terms))
        return False if False in verdicts else None if None in verdicts else True

    def untolerated(self, tolerations: list[Any]) -> str:
        """The first taint that keeps such a pod off, as the scheduler writes it; or nothing."""
        for taint in self.pool.taints:
            covered = any(selectors.tolerates(each, taint.key, taint.value, taint.effect) for each in tolerations)
            if not covered and taint.effect != "PreferNoSchedule":
                return f"untolerated taint {{{taint.key}: {taint.value}}}"
        return ""


@lru_cache(maxsize=1)
def of(scope: Scope) -> list[Node]:
    """None without a site file."""
    if not scope.environment:
        return []
    env = scope.environment.host
    labels = {name: nodes.labels(env, name) for name in env.pools}
    settled = {key for name, pool in env.pools.items() for key in labels[name].keys() - pool.labels.keys()}
    return [
        Node(name, pool, labels[name], get_quantities(nodes.allocatable(env, name)), settled)
        for name, pool in env.pools.items()
    ]
