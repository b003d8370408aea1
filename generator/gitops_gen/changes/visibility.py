"""Whether Argo CD can still see an object that is to go. It deletes nothing that the project does not permit."""

from gitops_gen.argocd import argoproj
from gitops_gen.argocd.projects import Destination, Permissions
from gitops_gen.changes import owned, protection
from gitops_gen.changes.owned import Owned
from gitops_gen.changes.protection import Fate
from gitops_gen.kube.fields import get_map, get_str, get_strings
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model import argo
from gitops_gen.model.built import Application, Build

_PROJECT = ("argoproj.io", "AppProject")


class Visibility:
    def __init__(self, old: list[Owned], head: Build) -> None:
        self._old_projects = [each for each in old if each.id[:2] == _PROJECT]
        self._projects: dict[str, list[tuple[Application, Manifest]]] = {}
        for holder in head.applications:
            for each in holder.resources:
                if each.id[:2] == _PROJECT:
                    self._projects.setdefault(each.id.name, []).append((holder, each.manifest))

    def corrected(self, fate: Fate, old: Owned, successor: Application | None) -> Fate:
        """`successor` is None if the object's Application goes too."""
        application = successor or old.application
        if not fate.deleted or not application.manifest:
            return fate
        name = _project_name(application)
        if project := self._project(application):
            return _refusal(old, successor, project) or fate
        if not successor and name not in self._projects and self._goes_too_early(application):
            reason = f"Left behind, unless {application.name} is quicker: AppProject {name} is pruned no later than it"
            return Fate(False, f"{reason}, and its deletion then hangs. Give the project a finalizer first.", "perhaps")
        if successor and name != "default" and _has_left_namespace(old, successor):
            caveat = f"That needs AppProject {name} to go on permitting {old.id.namespace}, or it stays."
            return fate._replace(reason=f"{fate.reason} {caveat}")
        return fate

    def _project(self, application: Application) -> Manifest | None:
        """Of namesakes, the one beside the Application; a repository may hold many clusters."""
        found = self._projects.get(_project_name(application), [])
        parent = application.parent and application.parent.name
        manifests = [manifest for holder, manifest in found if holder.name == parent] or [each for _, each in found]
        return manifests[0] if manifests and all(each == manifests[0] for each in manifests) else None

    def _goes_too_early(self, application: Application) -> bool:
        """Pruning takes the waves backwards, but PruneLast takes them all at once."""
        for project in self._old_projects:
            if project.id.name != _project_name(application) or project.application is not application.parent:
                continue
            if protection.cascades(project.manifest) or "pruning" in protection.guards(project):
                return False
            at_once = "PruneLast=true" in get_strings(project.application.manifest, "spec", "syncPolicy", "syncOptions")
            waves = [argo.named_wave(each or {}) or 0 for each in (project.manifest, application.manifest)]
            return at_once or waves[0] >= waves[1]
        return False


def _refusal(old: Owned, successor: Application | None, project: Manifest) -> Fate | None:
    application, permits = successor or old.application, Permissions(get_map(project, "spec"))
    if not permits.kind(old.id):
        what = f"the kind {old.id.kind}"
    elif old.id.namespace and permits.destination(_cluster(application), old.id.namespace) is False:
        what = f"the namespace {old.id.namespace}"
    else:
        return None
    cause = f"AppProject {_project_name(application)} does not permit {what}, so Argo CD cannot see it"
    remedy = "Keep that permitted until this change has synced."
    if successor and _destination(successor) != _destination(old.application):
        return Fate(False, f"Left behind: {cause}. {remedy}", "surely")
    return Fate(False, f"Left behind, unless {application.name} syncs before its project: {cause}. {remedy}", "perhaps")


def _has_left_namespace(old: Owned, successor: Application) -> bool:
    used = {"", dig(_destination(successor), "namespace"), *(each.id.namespace for each in successor.resources)}
    return bool(dig(_destination(successor), "namespace")) and old.id.namespace not in used


def _project_name(application: Application) -> str:
    return get_str(application.manifest, "spec", "project") or "default"


def _destination(application: Application) -> Manifest:
    return get_map(application.manifest, "spec", "destination")


def _cluster(application: Application) -> Destination:
    if not owned.cluster_of(application):
        return Destination(argoproj.IN_CLUSTER, "in-cluster")
    return Destination(*(get_str(_destination(application), key) for key in Destination._fields))
