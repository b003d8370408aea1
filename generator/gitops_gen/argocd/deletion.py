"""What Argo CD does with an object that leaves Git.

There are two ways to go, each with its own options: pruning, when the Application lives on, and cascade deletion,
when it is deleted too. Both read the live object, so only what was synced before the change protects it.
"""

from enum import Enum, auto

from gitops_gen.argocd import argoproj, automation, destinations, hooks
from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.kube import objects
from gitops_gen.kube.fields import comma_separated, get_annotation, get_strings
from gitops_gen.kube.objects import Manifest, dig

CASCADE_FINALIZERS = (argoproj.FINALIZER, f"{argoproj.FINALIZER}/background", f"{argoproj.FINALIZER}/foreground")
_CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")


class Pruning(Enum):
    """The outcome for an object whose Application lives on."""

    PRUNED = auto()
    AFTER_CONFIRMATION = auto()
    AT_MANUAL_SYNC = auto()
    IF_TRACKED = auto()
    """Argo CD does not mark CRDs as its own, but an older one or a person may have."""
    ASSUMED = auto()
    """The Application is not known."""

    PROTECTED = auto()
    HOOK = auto()
    OTHER_CLUSTER = auto()
    SWITCHED_OFF = auto()

    @property
    def deletes(self) -> bool:
        return self not in (Pruning.PROTECTED, Pruning.HOOK, Pruning.OTHER_CLUSTER, Pruning.SWITCHED_OFF)


class Cascade(Enum):
    """The outcome for an object whose Application is deleted."""

    DELETED = auto()
    AFTER_CONFIRMATION = auto()

    NO_FINALIZER = auto()
    PROTECTED = auto()
    CRD = auto()

    @property
    def deletes(self) -> bool:
        return self in (Cascade.DELETED, Cascade.AFTER_CONFIRMATION)


def is_safe_from_pruning(application: object, live: object) -> bool:
    """Helm's `resource-policy: keep` does not stop pruning."""
    return SyncOptions(application, live).prune == "false"


def is_safe_from_cascade(application: object, live: object) -> bool:
    is_kept_by_helm = "keep" in comma_separated(get_annotation(live, argoproj.HELM_RESOURCE_POLICY))
    return is_kept_by_helm or SyncOptions(application, live).delete == "false"


def cascades(owner: object) -> bool:
    """Whether deleting an Application, or an ApplicationSet, deletes what it syncs."""
    if dig(owner, "kind") == "ApplicationSet":  # it gives its Applications the finalizer
        return not dig(owner, "spec", "syncPolicy", "preserveResourcesOnDeletion")
    return any(finalizer in CASCADE_FINALIZERS for finalizer in get_strings(owner, "metadata", "finalizers"))


def outlives_its_applications(project: object) -> bool:
    """With the finalizer, the deletion of an AppProject waits until no Application uses it."""
    return argoproj.FINALIZER in get_strings(project, "metadata", "finalizers")


def pruning(live: Manifest, before: Manifest | None, after: Manifest | None) -> Pruning:
    """`before` and `after` are its Application on the two sides of the change.

    The parent may update the Application before or after its sync starts, so an object is safe only if both spare it.
    """
    if is_safe_from_pruning(before, live) and is_safe_from_pruning(after, live):
        return Pruning.PROTECTED
    if hooks.is_hook(live):
        return Pruning.HOOK
    if not after:
        return Pruning.ASSUMED
    if destinations.cluster_of(before).key != destinations.cluster_of(after).key:
        return Pruning.OTHER_CLUSTER
    if not automation.prunes(before) and not automation.prunes(after):
        return Pruning.SWITCHED_OFF if automation.is_automated(after) else Pruning.AT_MANUAL_SYNC
    if {SyncOptions(before, live).prune, SyncOptions(after, live).prune} <= {"confirm", "false"}:
        return Pruning.AFTER_CONFIRMATION
    return Pruning.IF_TRACKED if objects.group_kind(live) == _CRD else Pruning.PRUNED


def cascade(live: Manifest, application: Manifest | None, application_set: Manifest | None = None) -> Cascade:
    """`application_set` is the one that made the Application, if any."""
    if not cascades(application) and not cascades(application_set):
        return Cascade.NO_FINALIZER
    if is_safe_from_cascade(application, live):
        return Cascade.PROTECTED
    if objects.group_kind(live) == _CRD:
        return Cascade.CRD
    return Cascade.AFTER_CONFIRMATION if SyncOptions(application, live).delete == "confirm" else Cascade.DELETED
