"""What Determined's master may do, and the priority classes that it names in its pods."""

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.units import Unit

MASTER = "determined-master"
SYSTEM_PRIORITY = "determined-system-priority"
_PRIORITIES = {SYSTEM_PRIORITY: 1_000_000, "determined-medium-priority": 50}
_RBAC = "rbac.authorization.k8s.io"
_READ, _MANAGE = ["get", "list", "watch"], ["get", "list", "watch", "create", "patch", "delete"]


def _rule(group: str, resources: str, verbs: list[str]) -> Manifest:
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs}


# It starts pods only in its own namespace, but counts the free GPUs of the whole cluster.
_RULES = {
    "Role": [_rule("", "pods pods/status pods/log configmaps", _MANAGE), _rule("batch", "jobs", _MANAGE)],
    "ClusterRole": [
        _rule("", "pods events services namespaces resourcequotas", _READ),
        _rule("", "nodes", [*_READ, "patch"]),
        _rule("batch", "jobs", _READ),
        _rule("scheduling.k8s.io", "priorityclasses", ["get", "list", "create", "delete"]),
    ],
}


def add(unit: Unit) -> None:
    unit.add(objects.make("v1", "ServiceAccount", MASTER, unit.namespace))
    subjects = [{"kind": "ServiceAccount", "name": MASTER, "namespace": unit.namespace}]
    for kind, namespace in (("Role", unit.namespace), ("ClusterRole", None)):
        role = {"apiGroup": _RBAC, "kind": kind, "name": MASTER}
        unit.add(objects.make(f"{_RBAC}/v1", kind, MASTER, namespace, rules=_RULES[kind]))
        unit.add(objects.make(f"{_RBAC}/v1", f"{kind}Binding", MASTER, namespace, roleRef=role, subjects=subjects))
    for name, value in _PRIORITIES.items():
        unit.add(objects.make("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy="Never"))
