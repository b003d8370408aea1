"""Writes each namespace once in a cluster, in the first unit that asks for it."""

from typing import get_args

from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import Manifest, compact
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
    # Removing its owner must not take a namespace from under the others.
    is_kept = len({unit.at for unit in units}) > 1 or any(unit.on_remove == "keep" for unit in units)
    annotations = {**argo.protection("keep" if is_kept else "delete"), **owner.namespace_annotations}
    namespace = objects.make("v1", "Namespace", owner.namespace, labels=labels, annotations=annotations)
    identity = objects.identity(namespace)
    if owner.own_namespace:
        patch = yaml.dump(namespace | {"metadata": _completed(owner.own_namespace, namespace)})
        target = {"kind": "Namespace", "name": objects.identity(owner.own_namespace).name}
        owner.kustomize.setdefault("patches", []).append({"target": target, "patch": patch})
        owner.cluster_kinds.add("Namespace")
    elif theirs := next(
        (each for each, *_, source in owner.entries if source and objects.identity(each) == identity), None
    ):
        theirs["metadata"] = _completed(theirs, namespace)
    else:
        owner.entries.insert(0, Entry(namespace, owner.at))


def _completed(theirs: Manifest, ours: Manifest) -> Manifest:
    """The metadata of a Namespace that the user wrote, with those of our labels and annotations that it lacks."""
    metadata = dict(theirs["metadata"])
    for key in ("labels", "annotations"):
        written = metadata.get(key) or {}
        if isinstance(written, dict):
            metadata[key] = ours["metadata"].get(key, {}) | written
    return compact(metadata)
