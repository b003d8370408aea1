"""How Argo CD knows its own objects in a cluster: by an annotation that names the Application and the object."""

import re

from gitops_gen.argocd import argoproj
from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_annotation
from gitops_gen.kube.objects import Identity, Manifest

ANNOTATIONS = (argoproj.TRACKING_ID, argoproj.INSTALLATION_ID)
"""What Argo CD adds to each object that it applies."""
LABEL = "app.kubernetes.io/instance"
"""It adds this too, where it is set to track by label."""

EXCLUDED_KINDS = (("", "Endpoints"), ("discovery.k8s.io", "EndpointSlice"), ("coordination.k8s.io", "Lease"))
"""By default Argo CD neither watches nor applies these."""
NEVER_TRACKED = {
    "ComponentStatus": "componentstatuses",
    "ControllerRevision": "controllerrevisions",
    "Endpoints": "endpoints",
    "EndpointSlice": "endpointslices",
    "Event": "events",
    "Lease": "leases",
    "Node": "nodes",
}
"""Kinds, with their plurals, that a search for tracked objects can leave out. They are the bulk of a cluster."""

_TRACKING_ID = re.compile(r"(?P<owner>[^:]*):(?P<group>[^:/]*)/(?P<kind>[^:/]*):(?P<namespace>[^/]*)/(?P<name>[^/]*)")


def owner(manifest: Manifest) -> str:
    """The name of the Application that tracks a live object. Empty if none does."""
    return owner_by_id(objects.identity(manifest), get_annotation(manifest, argoproj.TRACKING_ID))


def owner_by_id(identity: Identity, tracking_id: str) -> str:
    """Controllers copy annotations to what they make. Such a copy names another object, and does not count."""
    parts = _TRACKING_ID.fullmatch(tracking_id)
    if not parts:
        return ""
    # The id of a cluster-scoped object holds the namespace of the Application's destination.
    namespace = parts["namespace"] if identity.namespace else ""
    if Identity(parts["group"], parts["kind"], namespace, parts["name"]) != identity:
        return ""
    # An Application outside Argo CD's own namespace is written as namespace_name.
    return parts["owner"].rpartition("_")[2]
