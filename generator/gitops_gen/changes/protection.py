"""Whether Argo CD deletes an object that its Application no longer holds.

Pruning and cascade deletion are separate paths with separate options. Argo CD reads both from the live object, so
only what the base had counts.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from gitops_gen.argocd import argoproj
from gitops_gen.changes.owned import Owned, cluster_of
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.built import Application

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")


class Fate(NamedTuple):
    deleted: bool
    reason: str
    orphaned: Literal["", "perhaps", "surely"] = ""
    """It was meant to go, and stays because Argo CD has lost sight of it; "perhaps" if that is a race."""


def automation(application: Manifest | None) -> Any:
    """The settings of automatic sync; None if a person syncs."""
    automated = dig(application, "spec", "syncPolicy", "automated")
    return None if dig(automated, "enabled") is False else automated


def cascades(application: Manifest | None) -> bool:
    """Whether deleting an Application, or an ApplicationSet, deletes what it syncs."""
    if dig(application, "kind") == "ApplicationSet":
        return not dig(application, "spec", "syncPolicy", "preserveResourcesOnDeletion")
    return argoproj.FINALIZER in str(dig(application, "metadata", "finalizers"))


def option(owned: Owned, name: str) -> str | None:
    """A sync option of the object, or else of its Application."""
    shared = dig(owned.application.manifest, "spec", "syncPolicy", "syncOptions")
    written = [
        *owned.annotation(argoproj.SYNC_OPTIONS).split(","),
        *(map(str, shared) if isinstance(shared, list) else ()),
    ]
    pairs = (each.strip().partition("=") for each in written)
    return next((value for key, _, value in pairs if key == name), None)


def guards(owned: Owned) -> set[str]:
    """The ways of deletion that the object is safe from."""
    kept = option(owned, "Delete") == "false" or owned.annotation("helm.sh/resource-policy") == "keep"
    return {way for way, safe in (("pruning", option(owned, "Prune") == "false"), ("cascade deletion", kept)) if safe}


def pruning(owned: Owned, successor: Application) -> Fate:
    """The fate of an object whose Application lives on."""
    # What the Application sets for all its objects may change before or after the sync starts.
    if "pruning" in guards(owned) & guards(replace(owned, application=successor)):
        return Fate(False, "Left behind: it is protected from pruning.")
    if owned.is_hook:
        return Fate(False, "This hook no longer runs.")
    if not successor.manifest:
        return Fate(True, "It is deleted, assuming that its Application prunes.")
    if cluster_of(successor) != cluster_of(owned.application):
        return Fate(False, f"Left behind: {successor.name} no longer looks at this cluster.")
    policies = [automation(each.manifest) for each in (owned.application, successor)]
    if not any(dig(policy, "prune") for policy in policies):
        if policies[-1] is not None:
            return Fate(False, f"Left behind: {successor.name} does not prune.")
        return Fate(True, f"It is deleted once a person syncs {successor.name} with pruning.")
    if option(owned, "Prune") == "confirm":
        return Fate(True, "It is pruned once a person confirms; until then the sync waits.")
    if owned.id[:2] == CRD:
        return Fate(True, "It is no longer in Git. Argo CD prunes a CRD only if it tracks it, which is rare.")
    return Fate(True, "It is pruned.")


def cascade(owned: Owned, application: Fate, *, finalized: bool) -> Fate:
    """The fate of an object whose Application leaves Git, and meets this fate."""
    owner = owned.application
    if not application.deleted:
        return Fate(False, f"Left behind with its Application, {owner.name}.")
    if not finalized:
        return Fate(False, f"Left behind: {owner.name} has no finalizer, so its objects outlive it.")
    if "cascade deletion" in guards(owned):
        return Fate(False, "Left behind: it is protected from cascade deletion.")
    if owned.id[:2] == CRD:
        return Fate(False, "Left behind: cascade deletion skips CRDs.")
    confirmed = ", once a person confirms" if option(owned, "Delete") == "confirm" else ""
    futile = " Prune=false does not stop that; Delete=false would have." if guards(owned) else ""
    return Fate(True, f"It is deleted with its Application, {owner.name}{confirmed}.{futile}")
