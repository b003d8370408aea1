"""Writes each namespace once in a cluster, in the first unit that asks for it."""

from typing import get_args

from gitops_gen.kube import objects
from gitops_gen.model import argo
from gitops_gen.model.settings import PodSecurity
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Entry, Prerequisite, Unit

_BUILT_IN = ("default", "kube-node-lease", "kube-public", "kube-system")


def add(env: Environment) -> None:
    earlier = [] if env.host is env else [env.host, *env.host.guests[: env.host.guests.index(env)]]
    written = {unit.namespace for other in earlier for unit in other.units.values() if unit.pod_security}
    sharing: dict[str, list[Unit]] = {}
    for unit in env.units.values():
        if unit.pod_security and unit.namespace not in _BUILT_IN and unit.namespace not in written:
            sharing.setdefault(unit.namespace, []).append(unit)
    if not env.is_admin:
        for namespace, (unit, *_) in sharing.items():
            env.prerequisites.append(Prerequisite(f"the namespace of {unit.name}", f"Namespace/{namespace}"))
        return
    owners = {namespace: _first(units) for namespace, units in sharing.items()}
    for namespace, owner in owners.items():
        _write(owner, sharing[namespace])
        if owner.review:
            _write(owner.review.template, [owner.review.template])
    for unit in env.units.values():
        if owners.get(unit.namespace, unit) is not unit:
            unit.needs.add(owners[unit.namespace].name)


def _first(units: list[Unit]) -> Unit:
    """The earliest that waits for none of the others, as they will all wait for it."""
    names = {unit.name for unit in units}
    return next((unit for unit in units if not unit.needs & names), units[0])


def _write(owner: Unit, units: list[Unit]) -> None:
    levels = [unit.pod_security for unit in units if unit.role == owner.role]
    level = max(levels, key=get_args(PodSecurity).index)
    labels = {argo.ROLE_LABEL: owner.role, **owner.namespace_labels}
    labels |= {f"pod-security.kubernetes.io/{mode}": str(level) for mode in ("enforce", "warn")}
    on_remove = "keep" if any(unit.on_remove == "keep" for unit in units) else owner.on_remove
    annotations = {**argo.protection(on_remove), **owner.namespace_annotations}
    namespace = objects.make("v1", "Namespace", owner.namespace, labels=labels, annotations=annotations)
    owner.entries.insert(0, Entry(namespace, owner.at))
