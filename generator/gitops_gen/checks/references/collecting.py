"""Every reference that the judged objects make."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gitops_gen.checks import pods
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references import catalogue
from gitops_gen.checks.references.inventory import ISSUER_ANNOTATIONS
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import (
    comma_separated,
    find_fields,
    find_strings,
    get_annotation,
    get_labels,
    get_list,
    get_map,
    get_str,
)
from gitops_gen.kube.objects import FieldPath, Identity, Manifest, dig
from gitops_gen.model.built import Resource

NETWORKS = "k8s.v1.cni.cncf.io/networks"
GKE_INTERFACES = "networking.gke.io/interfaces"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
_LABELS = {
    QUEUE_LABEL: "kueue.x-k8s.io/LocalQueue",
    "kueue.x-k8s.io/priority-class": "kueue.x-k8s.io/WorkloadPriorityClass",
}


class Reference(NamedTuple):
    referrer: Resource
    field: FieldPath
    target: Identity
    keys: tuple[tuple[FieldPath, str], ...] = ()
    """Of a Secret or ConfigMap, each with the field that asks for it."""
    soft: bool = False
    blocks: bool = True
    """The user cannot get ready without it."""
    in_charts: bool = False
    """It counts even where a chart refers to something of its own choosing."""


@lru_cache(maxsize=1)
def references_in(scope: Scope) -> list[Reference]:
    tables, found = catalogue.uses(), list[Reference]()
    for resource in scope.resources:
        found += _by_table(resource, resource.manifest, (), tables.get(resource.id[:2], []))
        found += _by_marks(resource)
    for pod in pods.of(scope):
        found += _by_table(pod.owner, _without_replaced_volumes(pod), (*pod.path, "spec"), tables["", "pod"])
        for at, container in pod.containers:
            found += _by_table(pod.owner, container, at, tables["", "container"])
        found += _networks(pod)
    # A dollar sign or a brace is a placeholder that a later step fills in.
    return [
        reference for reference in found if not set(reference.target.namespace + reference.target.name) & set("${<")
    ]


def attachments(pod: Pod) -> list[Identity]:
    """The Multus networks of a pod, one for each interface."""
    written = get_annotation(pod.manifest, NETWORKS).strip()
    names = [(get_str(each, "namespace"), get_str(each, "name")) for each in _json_list(written)]
    if not written.startswith(("[", "{")):
        names = [each.partition("@")[0].rpartition("/")[::2] for each in comma_separated(written)]
    kind = "k8s.cni.cncf.io/NetworkAttachmentDefinition"
    return [catalogue.target(kind, namespace or pod.owner.id.namespace, name) for namespace, name in names if name]


def _by_table(referrer: Resource, data: Any, start: FieldPath, entries: list[Manifest]) -> Iterator[Reference]:
    for entry in entries:
        for at, value in find_fields(data, entry["at"], start):
            name_key = entry.get("name", "name")
            name, field = (value, at) if isinstance(value, str) else (get_str(value, name_key), (*at, name_key))
            applies = all(dig(value, key) in wanted for key, wanted in entry.get("when", {}).items())
            if not name or not applies or dig(value, "optional") is True:
                continue
            namespace = get_str(value, "namespace") or referrer.id.namespace
            if entry.get("qualified") and "/" in name:
                namespace, _, name = name.partition("/")
            keys = [(field, key) for key in entry.get("needs", ())]
            keys += find_strings(value, entry["keys"], at) if "keys" in entry else []
            target = catalogue.target(entry["to"], namespace, name)
            soft, blocks = entry.get("soft", False), entry.get("blocks", True)
            yield Reference(referrer, field, target, tuple(keys), soft, blocks, entry.get("inCharts", False))


def _by_marks(resource: Resource) -> Iterator[Reference]:
    manifest, namespace = resource.manifest, resource.id.namespace
    for key in sorted(_LABELS.keys() & get_labels(manifest)):
        if name := get_str(get_labels(manifest), key):
            yield Reference(resource, ("metadata", "labels", key), catalogue.target(_LABELS[key], namespace, name))
    if resource.id.kind == "Ingress" and not get_annotation(manifest, "cert-manager.io/issuer-kind"):
        for key, kind in ISSUER_ANNOTATIONS.items():
            if name := get_annotation(manifest, key):
                issuer = catalogue.target(f"cert-manager.io/{kind}", namespace, name)
                yield Reference(resource, ("metadata", "annotations", key), issuer)
    elif resource.id.kind == "StorageClass":
        parameters = get_map(manifest, "parameters")
        for key in (key for key in parameters if key.endswith("-secret-name")):
            secret = Identity("", "Secret", get_str(parameters, f"{key}space"), get_str(parameters, key))
            yield Reference(resource, ("parameters", key), secret)


def _networks(pod: Pod) -> Iterator[Reference]:
    at = (*pod.path, "metadata", "annotations")
    yield from (Reference(pod.owner, (*at, NETWORKS), network) for network in dict.fromkeys(attachments(pod)))
    for interface in _json_list(get_annotation(pod.manifest, GKE_INTERFACES)):
        if (name := get_str(interface, "network")) not in ("", "default"):
            yield Reference(pod.owner, (*at, GKE_INTERFACES), Identity("networking.gke.io", "Network", "", name))


def _without_replaced_volumes(pod: Pod) -> Manifest:
    """A StatefulSet's claim templates take the place of volumes with their names."""
    replaced = {name for _, name in find_strings(pod.owner.manifest, "spec.volumeClaimTemplates[].metadata.name")}
    volumes: list[Any] = [{} if get_str(each, "name") in replaced else each for each in get_list(pod.spec, "volumes")]
    return pod.spec | {"volumes": volumes}


def _json_list(written: str) -> list[Any]:
    try:
        return get_list(json.loads(written)) if written.lstrip().startswith("[") else []
    except (ValueError, RecursionError):
        return []
