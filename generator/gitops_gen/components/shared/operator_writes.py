"""Keeps a unit in sync although operators write to its objects, be they ours or the user's."""

from gitops_gen.kube import objects
from gitops_gen.model import operator_fields
from gitops_gen.model.units import Unit


def allow(unit: Unit) -> None:
    for group, kind in sorted({objects.group_kind(each) for each in unit.objects}):
        if pointers := [field.pointer for field in operator_fields.of(group, kind) if not field.on_admission]:
            unit.ignore_differences.append({"group": group, "kind": kind, "jsonPointers": pointers})
    for rule in unit.ignore_differences if unit.is_mutated else ():
        rule["jsonPointers"] = [*rule.get("jsonPointers", ()), operator_fields.GENERATION]
