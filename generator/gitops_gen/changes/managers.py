"""Who set a field of a live object, from its `managedFields`."""

import json
from typing import Any

from gitops_gen.changes import fields
from gitops_gen.changes.fields import Steps
from gitops_gen.kube.objects import Manifest, dig

# kubectl-rollout only restarts pods, and kubectl's own apply owns every default.
_BY_HAND = frozenset(("kubectl-annotate", "kubectl-edit", "kubectl-label", "kubectl-patch", "kubectl-set"))


def of(live: Manifest, path: Steps) -> list[str]:
    """The latest first. Nobody owns a field that was deleted."""
    entries = sorted(dig(live, "metadata", "managedFields", default=[]), key=lambda each: each.get("time", ""))
    return [entry.get("manager", "") for entry in reversed(entries) if _owns(entry.get("fieldsV1"), live, path)]


def is_person(managers: list[str]) -> bool:
    return bool(managers) and _BY_HAND.issuperset(managers)


def _owns(owned: Any, value: Any, path: Steps) -> bool:
    for step in path:
        if owned is None or value is None:
            return False
        if not owned:  # an atomic value, owned whole
            return True
        if isinstance(value, list):
            value = fields.entry(value, step)
            owned = next((below for key, below in owned.items() if _names(key, value)), None)
        else:
            value, owned = dig(value, step), owned.get(f"f:{step}")
    return owned is not None


def _names(key: str, entry: Any) -> bool:
    return key.startswith("k:") and all(dig(entry, name) == value for name, value in json.loads(key[2:]).items())
