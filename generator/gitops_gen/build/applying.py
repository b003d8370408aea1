"""What Argo CD does to an object between rendering and applying it: hooks, namespaces and repeats."""

from collections.abc import Iterable

from gitops_gen.argocd import argoproj
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.kube.scopes import CLUSTER_SCOPED

_PHASES = {
    "pre-install": "PreSync",
    "pre-upgrade": "PreSync",
    "post-install": "PostSync",
    "post-upgrade": "PostSync",
    "pre-delete": "PreDelete",
    "post-delete": "PostDelete",
}
_DELETE_POLICIES = {
    "before-hook-creation": "BeforeHookCreation",
    "hook-succeeded": "HookSucceeded",
    "hook-failed": "HookFailed",
}
_NAMESPACED_DESPITE_NAME = ("Cluster", "ClusterClass", "ClusterServiceVersion", "ClusterDeployment", "ClusterPool")


def with_hooks_mapped(manifest: Manifest) -> Manifest | None:
    """A Helm hook with the Argo CD annotations that it counts as. None for what is never applied, such as a test."""
    annotations = dig(manifest, "metadata", "annotations")
    if not isinstance(annotations, dict):
        return manifest
    if argoproj.HOOK in annotations or annotations.get("helm.sh/hook", "crd-install") == "crd-install":
        return None if annotations.get(argoproj.HOOK) == "Skip" else manifest
    if not (phases := _translate(annotations["helm.sh/hook"], _PHASES)):
        return None
    mapped = {
        argoproj.HOOK: phases,
        f"{argoproj.HOOK}-delete-policy": _translate(annotations.get("helm.sh/hook-delete-policy"), _DELETE_POLICIES),
        argoproj.WAVE: weight if (weight := str(annotations.get("helm.sh/hook-weight"))).lstrip("-").isdigit() else "",
    }
    annotations = {key: value for key, value in mapped.items() if value} | annotations
    return manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}


def _translate(listed: object, words: dict[str, str]) -> str:
    return ",".join(dict.fromkeys(words[word] for each in str(listed).split(",") if (word := each.strip()) in words))


class Scopes:
    """Which kinds have no namespace."""

    def __init__(self) -> None:
        self._cluster_scoped = dict.fromkeys(CLUSTER_SCOPED, True)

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
        if self._cluster_scoped.get((group, kind), guess):
            return manifest | {"metadata": {key: value for key, value in metadata.items() if key != "namespace"}}
        if namespace and metadata.get("namespace") in (None, ""):
            return manifest | {"metadata": metadata | {"namespace": namespace}}
        return manifest
