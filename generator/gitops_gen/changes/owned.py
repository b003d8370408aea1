"""The objects of a build, each with the Application that owns it, in the form in which they are compared."""

import base64
import copy
from dataclasses import dataclass
from typing import NamedTuple

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity, Manifest, dig
from gitops_gen.model import argo
from gitops_gen.model.built import Application, Build

_HELM_VALUES = ("values", "valuesObject", "parameters")


class Key(NamedTuple):
    cluster: str
    id: Identity


@dataclass(eq=False)
class Owned:
    id: Identity
    manifest: Manifest
    application: Application
    chart: str | None = None
    child: Application | None = None
    """For an Application or ApplicationSet, what it syncs."""

    def annotation(self, name: str) -> str:
        return str(dig(self.manifest, "metadata", "annotations", name, default=""))

    @property
    def is_hook(self) -> bool:
        return self.annotation(argo.HOOK) not in ("", "Skip") or bool(self.annotation("helm.sh/hook"))


def index(build: Build) -> dict[Key, Owned]:
    """Of an object that several Applications hold, the first is kept."""
    children = {definition(each): each for each in build.applications if each.manifest}
    found: dict[Key, Owned] = {}
    for application in build.applications:
        for resource in application.resources:
            child = children.pop(resource.id, None) if resource.id.group == "argoproj.io" else None
            owned = Owned(resource.id, comparable(resource.manifest, child), application, resource.chart, child)
            found.setdefault(Key(cluster_of(application), resource.id), owned)
    for identity, root in children.items():
        if root.manifest and not root.parent:
            found.setdefault(Key("", identity), Owned(identity, comparable(root.manifest, root), root, child=root))
    return found


def definition(application: Application) -> Identity:
    """The object that makes an Application exist: itself, or its ApplicationSet."""
    held = application.parent.resources if application.parent else []
    makers = [each.id for each in held if each.origin == application.origin and each.id.group == "argoproj.io"]
    named = [each for each in makers if (each.kind, each.name) == ("Application", application.name)]
    sets = [each for each in makers if each.kind == "ApplicationSet"]
    return next(iter(named + sets), objects.identity(application.manifest or {}))


def cluster_of(application: Application) -> str:
    """Empty for the cluster that Argo CD runs in."""
    destination = dig(application.manifest, "spec", "destination")
    cluster = str(dig(destination, "server") or dig(destination, "name") or "").rstrip("/")
    return "" if cluster in (argo.IN_CLUSTER, "in-cluster") else cluster


def comparable(manifest: Manifest, child: Application | None = None) -> Manifest:
    """A Secret as the server stores it; an Application with its charts' versions and values in one place."""
    if objects.group_kind(manifest) == ("", "Secret") and isinstance(plain := manifest.get("stringData"), dict):
        encoded = {key: base64.b64encode(str(value).encode()).decode() for key, value in plain.items()}
        data = manifest.get("data")
        return manifest | {"stringData": None, "data": (data if isinstance(data, dict) else {}) | encoded}
    if not child or not child.charts:
        return manifest
    manifest = copy.deepcopy(manifest)
    spec = dig(manifest, "spec", "template", "spec") or manifest.get("spec")
    charts = {use.name: {"version": use.version, "values": use.values} for use in child.charts}
    for source in sources(spec):
        if source.get("chart"):
            source.pop("targetRevision", None)
        if isinstance(helm := source.get("helm"), dict):
            if isinstance(parameters := helm.get("parameters"), list):
                chart = charts.get(str(source.get("chart")), charts[child.charts[0].name])
                chart["parameters"] = {str(dig(each, "name")): dig(each, "value") for each in parameters}
            source["helm"] = {key: value for key, value in helm.items() if key not in _HELM_VALUES} or None
    return manifest | {"charts": charts}


def sources(spec: object) -> list[Manifest]:
    listed = dig(spec, "sources") or [dig(spec, "source")]
    return [source for source in listed if isinstance(source, dict)] if isinstance(listed, list) else []
