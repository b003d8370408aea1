"""Where a kustomization's `namespace`, `images` and `replicas` can stand in for patches, and what they do.

They read best, but each reaches further than it seems to. So one is used only where running it over the wanted
objects would change none of them. Kustomize runs them after the patches.
"""

import re
from collections.abc import Iterator

from gitops_gen.kube import objects
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.units import Unit
from gitops_gen.render import field_paths
from gitops_gen.render.edits import CONTAINER_LISTS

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
    used = set()
    for manifest in manifests:
        for _, reference in _image_fields(manifest):
            used.add(Image.parse(reference))
    return used


def _image_fields(manifest: Manifest) -> Iterator[tuple[FieldPath, str]]:
    """Kustomize looks everywhere. So do we, but in the common kinds, whose pods have one place or none."""
    version, kind = manifest["apiVersion"], manifest["kind"]
    if version == "policy/v1" or (version == "v1" and not kind.startswith(("Pod", "Replication"))):
        return
    is_workload = version == "apps/v1" and kind != "ControllerRevision"
    start: FieldPath = ("spec", "template", "spec") if is_workload else ()
    waiting = [(start, dig(manifest, *start))]
    for path, node in waiting:
        for key, value in node.items() if isinstance(node, dict) else enumerate(node if isinstance(node, list) else ()):
            if key in CONTAINER_LISTS and isinstance(value, list):
                for index, container in enumerate(value):
                    if isinstance(container, dict) and isinstance(container.get("image"), str):
                        yield (*path, key, index, "image"), container["image"]
            elif not is_workload and isinstance(value, dict | list):
                waiting.append(((*path, key), value))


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
    result = manifest
    for path, reference in _image_fields(manifest) if images else ():
        if image := images.get(Image.parse(reference).name):
            result = field_paths.with_value(result, path, str(image))
    return result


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
