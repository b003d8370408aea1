"""Puts into words what Argo CD does with an object that its Application no longer holds. `argocd.deletion` decides."""

from typing import Literal, NamedTuple

from gitops_gen.argocd import deletion
from gitops_gen.argocd.deletion import Cascade, Pruning
from gitops_gen.changes.owned import Owned
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.built import Application

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")

_PRUNING = {
    Pruning.PRUNED: "It is pruned.",
    Pruning.AFTER_CONFIRMATION: "It is pruned once a person confirms; until then the sync waits.",
    Pruning.AT_MANUAL_SYNC: "It is deleted once a person syncs {application} with pruning.",
    Pruning.IF_TRACKED: "It is no longer in Git. Argo CD prunes a CRD only if it tracks it, which is rare.",
    Pruning.ASSUMED: "It is deleted, assuming that its Application prunes.",
    Pruning.PROTECTED: "Left behind: it is protected from pruning.",
    Pruning.HOOK: "This hook no longer runs.",
    Pruning.OTHER_CLUSTER: "Left behind: {application} no longer looks at this cluster.",
    Pruning.SWITCHED_OFF: "Left behind: {application} does not prune.",
}
_CASCADE = {
    Cascade.DELETED: "It is deleted with its Application, {application}.",
    Cascade.AFTER_CONFIRMATION: "It is deleted with its Application, {application}, once a person confirms.",
    Cascade.NO_FINALIZER: "Left behind: {application} has no finalizer, so its objects outlive it.",
    Cascade.PROTECTED: "Left behind: it is protected from cascade deletion.",
    Cascade.CRD: "Left behind: cascade deletion skips CRDs.",
}


class Fate(NamedTuple):
    deleted: bool
    reason: str
    orphaned: Literal["", "perhaps", "surely"] = ""
    """It was meant to go, and stays because Argo CD has lost sight of it; "perhaps" if that is a race."""


def is_safe_from_pruning(owned: Owned) -> bool:
    return deletion.is_safe_from_pruning(owned.application.manifest, owned.manifest)


def guards(owned: Owned) -> set[str]:
    """The ways of deletion that the object is safe from, as messages name them."""
    ways = set()
    if is_safe_from_pruning(owned):
        ways.add("pruning")
    if deletion.is_safe_from_cascade(owned.application.manifest, owned.manifest):
        ways.add("cascade deletion")
    return ways


def pruning(owned: Owned, successor: Application) -> Fate:
    """The fate of an object whose Application lives on."""
    if successor.leaves_alone(owned.id):
        return Fate(False, "Left as it is: with the hook type Skip, Argo CD neither applies nor prunes it.")
    outcome = deletion.pruning(owned.manifest, owned.application.manifest, successor.manifest)
    return Fate(outcome.deletes, _PRUNING[outcome].format(application=successor.name))


def cascade(owned: Owned, application: Fate, application_set: Manifest | None = None) -> Fate:
    """The fate of an object whose Application leaves Git, and meets this fate."""
    owner = owned.application
    if not application.deleted:
        return Fate(False, f"Left behind with its Application, {owner.name}.")
    outcome = deletion.cascade(owned.manifest, owner.manifest, application_set)
    reason = _CASCADE[outcome].format(application=owner.name)
    if outcome.deletes and is_safe_from_pruning(owned):
        reason += " Prune=false does not stop that; Delete=false would have."
    return Fate(outcome.deletes, reason)
