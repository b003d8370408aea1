"""Restarts each workload when a value that it reads is rotated, and at no other time.

The operator restarts all targets of a VaultStaticSecret at any change of its spec, even if no value changed. So where
workloads come and go, the shared VaultStaticSecret has no targets, and each workload has one of its own.

That one must write the very Secret that the workload reads. Each polls Vault in its own time, so one that only watched
could restart the workload before the new value was there.
"""

import hashlib
from collections.abc import Collection

from gitops_gen.argocd import argoproj
from gitops_gen.components.vault import delivery
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.units import Entry, Unit


def add_trigger(unit: Unit, secret: str, workload: Manifest) -> None:
    """For a Secret whose keys never change: a second writer of the same content, which restarts one workload."""
    if not (shared := _find(unit, secret)):
        return
    destination = shared.manifest["spec"]["destination"] | {"create": False}
    name = f"{secret}-restarts-{workload['metadata']['name']}"
    note = f"Writes the same as {secret}, and restarts one workload. Editing a shared list would restart them all."
    _add(unit, shared, name, destination, [workload], note)


def add_copy(unit: Unit, secret: str, keys: Collection[str], workload: Manifest) -> str:
    """For a Secret whose keys change: a copy of some of them for one workload. Returns its name.

    Other keys make another name. Old pods thus keep their Secret until it is pruned, after the rollout.
    """
    if not (shared := _find(unit, secret)):
        return secret
    digest = hashlib.sha256(" ".join(sorted(keys)).encode()).hexdigest()[:8]
    name = f"{workload['metadata']['name']}-secrets-{digest}"
    destination = shared.manifest["spec"]["destination"]
    transformation = destination["transformation"] | {"includes": delivery.patterns(sorted(keys))}
    targets = [] if workload["kind"] == "CronJob" else [workload]
    note = "The name follows the keys, so that old pods keep their Secret until the rollout is over."
    _add(unit, shared, name, destination | {"name": name, "transformation": transformation}, targets, note)
    return name


def prune_last(unit: Unit, secret: str) -> None:
    """Keeps a Secret that leaves Git until the rollout is over, where the Application does not see to that."""
    if found := _find(unit, secret):
        found.manifest["metadata"].setdefault("annotations", {})[argoproj.SYNC_OPTIONS] = "PruneLast=true"


def _find(unit: Unit, secret: str) -> Entry | None:
    for entry in unit.entries:
        if not entry.source and objects.identity(entry.manifest)[1:] == ("VaultStaticSecret", unit.namespace, secret):
            return entry
    return None


def _add(unit: Unit, shared: Entry, name: str, destination: Manifest, targets: list[Manifest], note: str) -> None:
    spec = shared.manifest["spec"] | {"destination": destination, "rolloutRestartTargets": delivery.targets(targets)}
    made = objects.make(delivery.API_VERSION, "VaultStaticSecret", name, unit.namespace, spec=compact(spec))
    unit.entries.append(Entry(made, shared.at, note))
