"""Where a kustomization's `namespace`, `images` and `replicas` can stand in for patches, and what they do.

They read best, but each reaches further than it seems to. So one is used only where running it over the wanted
objects would change none of them. Kustomize runs them after the patches.
"""

import pickle
import re
from collections.abc import Iterator

from gitops_gen.kube import objects
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.units import Unit

Pairs = list[tuple[Manifest, Manifest]]
"""Each object as the base has it, and as it is wanted."""
_SCALED = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")


def takes_namespace(unit: Unit) -> bool:
    """Whether `namespace:` gives the unit's objects exactly their namespaces."""
    return all(_takes_namespace(manifest, unit.namespace) for manifest in unit.objects)


def _takes_namespace(manifest: Manifest, namespace: str) -> bool:
    group, kind, own_namespace, name = objects.identity(manifest)
    if (group, kind) == ("", "Namespace"):
        return name == namespace
    if kind == "RoleBinding":
        subjects = dig(manifest, "subjects", default=[])
        if not isinstance(subjects, list) or any(_may_be_moved(subject, namespace) for subject in subjects):
            return False
    return own_namespace == namespace or (group, kind) == ("", "PersistentVolume")


def _may_be_moved(subject: Manifest, namespace: str) -> bool:
    """`namespace:` also rewrites the subjects of a binding: ServiceAccounts, and whatever is named `default`."""
    is_foreign_account = dig(subject, "kind") == "ServiceAccount" and dig(subject, "namespace") != namespace
    return bool(is_foreign_account or dig(subject, "name") == "default")


def without_namespace(manifest: Manifest) -> Manifest:
    return manifest | {"metadata": {key: value for key, value in manifest["metadata"].items() if key != "namespace"}}


def _used_images(manifests: list[Manifest]) -> set[Image]:
    references = (container.get("image") for manifest in manifests for container in _containers(manifest))
    return {Image.parse(reference) for reference in references if isinstance(reference, str)}


def _containers(manifest: Manifest) -> Iterator[Manifest]:
    """Kustomize looks everywhere. So do we, but for common kinds that hold no pod."""
    version, kind = manifest["apiVersion"], manifest["kind"]
    has_none = version == "policy/v1" or (version == "v1" and not kind.startswith(("Pod", "Replication")))
    return iter(()) if has_none else objects.containers(manifest)


def images(pairs: Pairs, wanted: list[Manifest]) -> dict[str, Image]:
    after = _used_images(wanted)
    changed = {image.name for image in _used_images([source for source, _ in pairs]) - after}
    chosen = {}
    for name in sorted(changed):
        # To kustomize the name is a regular expression, in which a dot matches anything.
        pattern = re.escape(name).replace(r"\.", ".")
        matches = [image for image in after if re.fullmatch(pattern, image.name)]
        if len(matches) == 1 and matches[0].name == name and (matches[0].tag or matches[0].digest):
            chosen[name] = matches[0]
    return chosen


def retagged(manifest: Manifest, images: dict[str, Image]) -> Manifest:
    if not images or next(_containers(manifest), None) is None:
        return manifest
    copy: Manifest = pickle.loads(pickle.dumps(manifest))  # much quicker than deepcopy
    for container in _containers(copy):
        if isinstance(used := container.get("image"), str):
            container["image"] = str(images.get(Image.parse(used).name, used))
    return copy


def replicas(pairs: Pairs, wanted: list[Manifest]) -> dict[str, int]:
    counts = {}
    for source, target in pairs:
        name, count = target["metadata"]["name"], dig(target, "spec", "replicas")
        if target["kind"] in _SCALED and type(count) is int and dig(source, "spec", "replicas", default=count) != count:
            namesakes = [each for each in wanted if each["kind"] in _SCALED and each["metadata"]["name"] == name]
            if len(namesakes) == 1:
                counts[name] = count
    return counts


def scaled(manifest: Manifest, counts: dict[str, int]) -> Manifest:
    if manifest["kind"] in _SCALED and (name := manifest["metadata"]["name"]) in counts:
        return manifest | {"spec": manifest["spec"] | {"replicas": counts[name]}}
    return manifest
