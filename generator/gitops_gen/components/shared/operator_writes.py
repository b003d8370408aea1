"""Keeps a unit in sync although operators write to its objects, be they ours or the user's."""

from gitops_gen.argocd import ignored
from gitops_gen.kube import objects
from gitops_gen.model.units import Unit


def allow(unit: Unit) -> None:
    for group, kind in sorted({objects.group_kind(each) for each in unit.objects}):
        written_later = [field for field in unit.kinds.get(group, kind).operator_fields if not field.on_admission]
        if pointers := [field.pointer for field in written_later]:
            unit.ignore_differences.append({"group": group, "kind": kind, "jsonPointers": pointers})
    for rule in unit.ignore_differences if unit.is_mutated else ():
        rule["jsonPointers"] = [*rule.get("jsonPointers", ()), ignored.GENERATION]
