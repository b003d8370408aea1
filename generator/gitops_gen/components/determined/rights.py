"""What Determined's master may do, and the priority classes that it names in its pods."""

from gitops_gen.components.shared import rbac
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.units import Unit

MASTER = "determined-master"
SYSTEM_PRIORITY = "determined-system-priority"
_PRIORITIES = {SYSTEM_PRIORITY: 1_000_000, "determined-medium-priority": 50}
_MANAGE = [*rbac.READ, "create", "patch", "delete"]


def _rule(group: str, resources: str, verbs: list[str]) -> Manifest:
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs}


# It starts pods only in its own namespace, but counts the free GPUs of the whole cluster.
_RULES = {
    "Role": [_rule("", "pods pods/status pods/log configmaps", _MANAGE), _rule("batch", "jobs", _MANAGE)],
    "ClusterRole": [
        _rule("", "pods events services namespaces resourcequotas", rbac.READ),
        _rule("", "nodes", [*rbac.READ, "patch"]),
        _rule("batch", "jobs", rbac.READ),
        _rule("scheduling.k8s.io", "priorityclasses", ["get", "list", "create", "delete"]),
    ],
}


def add(unit: Unit) -> None:
    unit.add(objects.make("v1", "ServiceAccount", MASTER, unit.namespace))
    for kind, namespace in (("Role", unit.namespace), ("ClusterRole", None)):
        unit.add(rbac.role(MASTER, namespace, _RULES[kind]))
        unit.add(rbac.binding(MASTER, namespace, kind, MASTER, [rbac.account(MASTER, unit.namespace)]))
    for name, value in _PRIORITIES.items():
        unit.add(objects.make("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy="Never"))
