"""What Argo CD does to an object between rendering and applying it: hooks, namespaces and repeats."""

from collections.abc import Iterable

from gitops_gen.argocd import argoproj, hooks, waves
from gitops_gen.kinds.catalogue import KindCatalogue
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, dig

_NAMESPACED_DESPITE_NAME = ("Cluster", "ClusterClass", "ClusterServiceVersion", "ClusterDeployment", "ClusterPool")


def with_helm_hook_translated(manifest: Manifest) -> Manifest | None:
    """Adds to a Helm hook the Argo CD annotations that it counts as. None for one that never runs, such as a test."""
    if not hooks.is_helm_hook(manifest):
        return manifest
    if not hooks.phases(manifest):
        return None
    added = {argoproj.HOOK: ",".join(hooks.phases(manifest))}
    if policies := hooks.helm_delete_policies(manifest):
        added[argoproj.HOOK_DELETE_POLICY] = ",".join(policies)
    if (wave := waves.named_wave(manifest)) is not None:
        added[argoproj.WAVE] = str(wave)
    metadata = manifest["metadata"]
    return manifest | {"metadata": metadata | {"annotations": added | metadata["annotations"]}}


class Scopes:
    """Which kinds have no namespace."""

    def __init__(self, kinds: KindCatalogue) -> None:
        self._kinds = kinds
        self._cluster_scoped: dict[tuple[str, str], bool] = {}
        """As the CRDs say, which know better than a description."""

    def learn(self, manifests: Iterable[Manifest]) -> None:
        for manifest in manifests:
            if manifest.get("kind") == "CustomResourceDefinition":
                kind = objects.defined_kind(manifest)
                self._cluster_scoped[kind] = dig(manifest, "spec", "scope") == "Cluster"

    def placed(self, manifest: Manifest, namespace: str) -> Manifest:
        """With the namespace that it would have in the cluster. `namespace` is the destination's."""
        metadata, (group, kind) = manifest.get("metadata"), objects.group_kind(manifest)
        if not isinstance(metadata, dict):
            return manifest
        guess = kind.startswith("Cluster") and kind not in _NAMESPACED_DESPITE_NAME and "namespace" not in metadata
        described = self._kinds.get(group, kind).scope
        if self._cluster_scoped.get((group, kind), described == "Cluster" if described else guess):
            return manifest | {"metadata": {key: value for key, value in metadata.items() if key != "namespace"}}
        if namespace and metadata.get("namespace") in (None, ""):
            return manifest | {"metadata": metadata | {"namespace": namespace}}
        return manifest
