"""Objects that hold data: what deleting them loses, and the updates that their operators refuse or act on."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gitops_gen.changes.effects import Edit, Effect, deleted, updated
from gitops_gen.changes.rules.immutable import refusal
from gitops_gen.kube import quantity
from gitops_gen.kube.objects import Identity, dig
from gitops_gen.model.changes import Risk

_CLAIM, _VOLUME, _STATEFUL_SET = ("", "PersistentVolumeClaim"), ("", "PersistentVolume"), ("apps", "StatefulSet")
_TENANT = ("minio.min.io", "Tenant")
_KUBEDB = (("kubedb.com", "*"), ("gitops.kubedb.com", "*"))
_DATABASE = "The database is lost."
_LOSSES = {
    ("", "Namespace"): "Everything in the namespace is lost, protected or not.",
    _CLAIM: "The data on its volume is lost, unless the volume is retained.",
    _TENANT: "The object store and its buckets go with it.",
    ("acid.zalan.do", "postgresql"): _DATABASE,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "Every object of its kind is lost.",
    ("objectbucket.io", "ObjectBucketClaim"): "The bucket is lost.",
    ("postgres-operator.crunchydata.com", "PostgresCluster"): _DATABASE,
    ("postgresql.cnpg.io", "Cluster"): _DATABASE,
    ("snapshot.storage.k8s.io", "VolumeSnapshot"): "The snapshot is lost.",
}
_BACKUPS = (("storage.kubestash.com", "*"), ("stash.appscode.com", "Repository"))
_RETENTIONS = {
    ("storage.kubestash.com", "RetentionPolicy"): "spec.successfulSnapshots",
    ("stash.appscode.com", "BackupConfiguration"): "spec.retentionPolicy",
}
_VERSIONS = {
    **dict.fromkeys(_KUBEDB, "spec.version"),
    ("acid.zalan.do", "postgresql"): "spec.postgresql.version",
    ("postgres-operator.crunchydata.com", "PostgresCluster"): "spec.postgresVersion",
    ("postgresql.cnpg.io", "Cluster"): "spec.imageName",
}


@deleted(*_LOSSES)
def _loss(edit: Edit) -> Iterator[Effect]:
    yield Effect(Risk.DESTRUCTIVE, _LOSSES[edit.id.group, edit.id.kind])


@deleted(_VOLUME)
def _volume(edit: Edit) -> Iterator[Effect]:
    if dig(edit.before, "spec", "persistentVolumeReclaimPolicy") == "Delete":
        yield Effect(Risk.DESTRUCTIVE, "Its reclaim policy is Delete, so the storage behind it is erased.")
    else:
        yield Effect(Risk.DISRUPTIVE, "Pods can no longer mount it. The storage behind it is retained.")


@deleted(*_KUBEDB)
def _database(edit: Edit) -> Iterator[Effect]:
    policy = dig(edit.before, "spec", "deletionPolicy") or dig(edit.before, "spec", "terminationPolicy") or "Delete"
    if policy == "DoNotTerminate":
        yield Effect(Risk.BLOCKED, "KubeDB's webhook will refuse that, as its deletionPolicy is DoNotTerminate.")
    elif policy == "Halt":
        yield Effect(Risk.DISRUPTIVE, "The database stops. Its deletionPolicy is Halt, so its volumes stay.")
    else:
        yield Effect(Risk.DESTRUCTIVE, f"The database and its volumes are lost: its deletionPolicy is {policy}.")


@deleted(*_BACKUPS)
def _backups(edit: Edit) -> Iterator[Effect]:
    if dig(edit.before, "spec", "deletionPolicy") == "WipeOut" or dig(edit.before, "spec", "wipeOut") is True:
        yield Effect(Risk.DESTRUCTIVE, "It is set to wipe out, so the backups in it are erased.")


@updated(*_RETENTIONS)
def _retention(edit: Edit) -> Iterator[Effect]:
    for delta in edit.touches(_RETENTIONS[edit.id.group, edit.id.kind]):
        if _shrinks(delta.before, delta.after):
            fewer = f"{delta.path[-1]} falls from {delta.before} to {delta.after}"
            yield Effect(Risk.DESTRUCTIVE, f"Older backups are erased after the next one: {fewer}.")


@deleted(_STATEFUL_SET)
@updated(_STATEFUL_SET)
def _claims_of_replicas(edit: Edit) -> Iterator[Effect]:
    when = "whenScaled" if edit.after else "whenDeleted"
    policy = dig(edit.after or edit.before, "spec", "persistentVolumeClaimRetentionPolicy", when)
    fewer = not edit.after or _shrinks(*edit.values("spec.replicas", 1))
    if fewer and policy == "Delete" and dig(edit.before, "spec", "volumeClaimTemplates"):
        yield Effect(Risk.DESTRUCTIVE, f"The claims of the replicas that go are lost: {when} is Delete.")


@updated(_CLAIM)
def _claim_size(edit: Edit) -> Iterator[Effect]:
    old, new = edit.values("spec.resources.requests.storage")
    was, name = edit.values("spec.storageClassName")
    known = edit.cluster.objects.get(Identity("storage.k8s.io", "StorageClass", "", str(name)))
    if was is None and name is not None:
        yield Effect(Risk.BLOCKED, f'The API server will refuse it, unless "{name}" is the class that the claim got.')
    if _shrinks(old, new):
        yield Effect(Risk.BLOCKED, f"The API server will refuse it: a claim cannot shrink ({old} to {new}).")
    elif _shrinks(new, old) and (name == "" or (known and not known.get("allowVolumeExpansion"))):
        reason = "a claim can grow only if it has a StorageClass that allows expansion."
        yield Effect(Risk.BLOCKED, f"The API server will refuse it: {reason}")
    elif _shrinks(new, old):
        yield Effect(Risk.NONE, f"The volume grows{'' if known else ', if its StorageClass allows expansion'}.")


@updated(*_VERSIONS)
def _database_version(edit: Edit) -> Iterator[Effect]:
    if edit.alters(field := _VERSIONS.get((edit.id.group, edit.id.kind)) or _VERSIONS[edit.id.group, "*"]):
        old, new = edit.values(field)
        yield Effect(Risk.DISRUPTIVE, f"The database goes down to move from {old} to {new}. Take a backup first.")


@updated(*_KUBEDB)
def _database_update(edit: Edit) -> Iterator[Effect]:
    if edit.values("spec.halted", False) == (False, True):
        yield Effect(Risk.DISRUPTIVE, "The database is halted.")
    for field, default in {"spec.storageType": "Durable", "spec.replicaSet.name": None}.items():
        if edit.alters(field, default):
            yield refusal(field, "KubeDB's webhook")
    if edit.values("spec.init")[0] and edit.alters("spec.init"):
        yield refusal("once the database is initialised, spec.init", "KubeDB's webhook")
    old, new = edit.values("spec.storage.resources.requests.storage")
    if _shrinks(old, new):
        yield Effect(Risk.BLOCKED, f"Its claims cannot shrink ({old} to {new}).")
    elif _shrinks(new, old):
        yield Effect(Risk.NONE, "Its existing volumes grow only through an OpsRequest.", always_said=True)
    for field in ("spec.storage.storageClassName", "spec.storage.accessModes"):
        if edit.alters(field):
            yield Effect(Risk.BLOCKED, f"Its claims exist already, and {field} is immutable in them.")
    if edit.touches("spec.configuration", "spec.configSecret", "spec.tls", "spec.monitor"):
        yield Effect(Risk.RESTART, "The database restarts with the new settings.")
    if edit.alters("spec.topology.mode") or edit.alters("spec.mode", "Standalone"):
        yield Effect(Risk.DISRUPTIVE, "The database goes down to change its topology.")
    old, new = edit.values("spec.deletionPolicy", "Delete")
    if old in ("DoNotTerminate", "Halt") and new in ("Delete", "WipeOut"):
        yield Effect(Risk.NONE, f"With deletionPolicy {new}, deleting it will erase its volumes.", always_said=True)


@updated(_VOLUME)
def _reclaim_policy(edit: Edit) -> Iterator[Effect]:
    if edit.values("spec.persistentVolumeReclaimPolicy", "Retain") == ("Retain", "Delete"):
        yield Effect(Risk.NONE, "From now on, deleting its claim erases the storage.", always_said=True)


@updated(_TENANT)
def _tenant_pools(edit: Edit) -> Iterator[Effect]:
    for delta in edit.touches("spec.pools.*"):
        pool, field = delta.path[2:3], delta.path[3:4]
        if not field and delta.after is None:
            yield Effect(Risk.DESTRUCTIVE, f"Pool {''.join(pool)} goes, with its objects. Decommission it first.")
        elif not field:
            yield Effect(Risk.RESTART, "Every MinIO server restarts to take in the new pool.")
        elif field[0] in ("servers", "volumesPerServer", "volumeClaimTemplate"):
            yield Effect(Risk.BLOCKED, f"A MinIO pool cannot be resized: {field[0]} is immutable. Add a pool instead.")
        else:
            yield Effect(Risk.RESTART, f"The servers of pool {pool[0]} restart.")


def _shrinks(old: Any, new: Any) -> bool:
    with suppress(ValueError):
        return quantity.parse(str(new)) < quantity.parse(str(old))
    return False
