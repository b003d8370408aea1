"""Whether Argo CD can still see an object that is to go. It deletes nothing that the project does not permit."""

from gitops_gen.argocd import argoproj, deletion, destinations, waves
from gitops_gen.argocd.projects import DEFAULT_PROJECT, Permissions, project_of
from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.changes import protection
from gitops_gen.changes.owned import Owned
from gitops_gen.changes.protection import Fate
from gitops_gen.kube.fields import get_map
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.built import Application, Build


class Visibility:
    def __init__(self, old: list[Owned], head: Build) -> None:
        self._old_projects = [each for each in old if each.id[:2] == argoproj.APP_PROJECT]
        self._projects: dict[str, list[tuple[Application, Manifest]]] = {}
        for holder in head.applications:
            for each in holder.resources:
                if each.id[:2] == argoproj.APP_PROJECT:
                    self._projects.setdefault(each.id.name, []).append((holder, each.manifest))

    def corrected(self, fate: Fate, old: Owned, successor: Application | None) -> Fate:
        """`successor` is None if the object's Application goes too."""
        application = successor or old.application
        if not fate.deleted or not application.manifest:
            return fate
        name = project_of(application.manifest)
        if project := self._project(application):
            return _refusal(old, successor, project) or fate
        if not successor and name not in self._projects and self._goes_too_early(application):
            reason = f"Left behind, unless {application.name} is quicker: AppProject {name} is pruned no later than it"
            return Fate(False, f"{reason}, and its deletion then hangs. Give the project a finalizer first.", "perhaps")
        if successor and name != DEFAULT_PROJECT and _has_left_namespace(old, successor):
            caveat = f"That needs AppProject {name} to go on permitting {old.id.namespace}, or it stays."
            return fate._replace(reason=f"{fate.reason} {caveat}")
        return fate

    def _project(self, application: Application) -> Manifest | None:
        """Of namesakes, the one beside the Application; a repository may hold many clusters."""
        found = self._projects.get(project_of(application.manifest), [])
        parent = application.parent and application.parent.name
        manifests = [manifest for holder, manifest in found if holder.name == parent] or [each for _, each in found]
        return manifests[0] if manifests and all(each == manifests[0] for each in manifests) else None

    def _goes_too_early(self, application: Application) -> bool:
        """Pruning takes the waves backwards, and then all that has PruneLast at once."""
        for project in self._old_projects:
            if project.id.name != project_of(application.manifest) or project.application is not application.parent:
                continue
            if deletion.outlives_its_applications(project.manifest) or protection.is_safe_from_pruning(project):
                return False
            if SyncOptions(project.application.manifest, application.manifest).prune_last:
                return True
            if SyncOptions(project.application.manifest, project.manifest).prune_last:
                return False
            return waves.wave_of(project.manifest) >= waves.wave_of(application.manifest)
        return False


def _refusal(old: Owned, successor: Application | None, project: Manifest) -> Fate | None:
    application, permissions = successor or old.application, Permissions(get_map(project, "spec"))
    cluster = destinations.cluster_of(application.manifest)
    if not cluster.key:
        cluster = destinations.OWN_CLUSTER
    if not permissions.permits_kind(old.id):
        what = f"the kind {old.id.kind}"
    elif old.id.namespace and permissions.permits_destination(cluster, old.id.namespace) is False:
        what = f"the namespace {old.id.namespace}"
    else:
        return None
    cause = f"AppProject {project_of(application.manifest)} does not permit {what}, so Argo CD cannot see it"
    remedy = "Keep that permitted until this change has synced."
    if successor and _destination(successor) != _destination(old.application):
        return Fate(False, f"Left behind: {cause}. {remedy}", "surely")
    return Fate(False, f"Left behind, unless {application.name} syncs before its project: {cause}. {remedy}", "perhaps")


def _has_left_namespace(old: Owned, successor: Application) -> bool:
    namespace = destinations.namespace_of(successor.manifest)
    used = {"", namespace, *(each.id.namespace for each in successor.resources)}
    return bool(namespace) and old.id.namespace not in used


def _destination(application: Application) -> Manifest:
    return get_map(application.manifest, "spec", "destination")
