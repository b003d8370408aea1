"""What a kustomization must say to turn one unit's objects into another's.

`namespace`, `images` and `replicas` read best, but each reaches further than it seems to. So one is used only where
running it over the wanted objects would change none of them. Kustomize runs them after the patches.
"""

import pickle
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitops_gen.kube import objects, yaml
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Identity, Manifest, compact, dig
from gitops_gen.model.units import Entry, Unit
from gitops_gen.render import json_patch

_SCALED = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")


@dataclass
class Difference:
    added: list[Entry] = field(default_factory=list)
    shared: int = 0
    dropped: int = 0
    images: list[Manifest] = field(default_factory=list)
    replicas: list[Manifest] = field(default_factory=list)
    patches: list[Manifest] = field(default_factory=list)


def takes_namespace(unit: Unit) -> bool:
    """Whether `namespace:` gives the unit's objects exactly their namespaces."""
    return all(_takes_namespace(manifest, unit.namespace) for manifest in unit.objects)


def _takes_namespace(manifest: Manifest, namespace: str) -> bool:
    identity = objects.identity(manifest)
    if identity[:2] == ("", "Namespace"):
        return identity.name == namespace
    subjects = dig(manifest, "subjects", default=[]) if identity.kind == "RoleBinding" else []
    if any(
        dig(subject, "name") == "default" or dig(subject, "namespace") != namespace
        for subject in subjects
        if dig(subject, "kind") == "ServiceAccount" or dig(subject, "name") == "default"
    ):
        return False
    return identity.namespace == namespace or identity[:2] == ("", "PersistentVolume")


def without_namespace(manifest: Manifest) -> Manifest:
    return manifest | {"metadata": {key: value for key, value in manifest["metadata"].items() if key != "namespace"}}


def between(old: Unit, new: Unit, *, stamped: bool) -> Difference:
    """`stamped` says that `namespace:` will be used, so namespaces are no difference."""
    before = {_key(manifest, stamped): manifest for manifest in old.objects}
    found, pairs = Difference(), []
    for entry in new.entries:
        if (manifest := before.pop(_key(entry.manifest, stamped), None)) is None:
            found.added.append(entry)
        else:
            pairs.append((manifest, entry.manifest))
    found.shared, found.dropped = len(pairs), len(before)
    images, replicas = _images(pairs, new.objects), _replicas(pairs, new.objects)
    found.images = [
        compact({"name": image.name, "newTag": image.tag or None, "digest": image.digest or None})
        for image in images.values()
    ]
    found.replicas = [{"name": name, "count": count} for name, count in replicas.items()]
    for source, wanted in pairs:
        reached = _retagged(source, images) if images else source
        if source["kind"] in _SCALED and source["metadata"]["name"] in replicas:
            reached = reached | {"spec": reached["spec"] | {"replicas": wanted["spec"]["replicas"]}}
        if stamped:
            place = {key: value for key, value in wanted["metadata"].items() if key in ("name", "namespace")}
            reached = reached | {"metadata": reached["metadata"] | place}
        if edits := list(json_patch.operations(reached, wanted)):
            found.patches.append({"target": _target(source, stamped), "patch": yaml.dump_patch(edits)})
    found.patches += [deletion(manifest, stamped) for manifest in before.values()]
    return found


def deletion(manifest: Manifest, stamped: bool) -> Manifest:
    named = objects.make(manifest["apiVersion"], manifest["kind"], manifest["metadata"]["name"])
    return {"target": _target(manifest, stamped), "patch": yaml.dump({"$patch": "delete", **named})}


def _key(manifest: Manifest, stamped: bool) -> Identity:
    identity = objects.identity(manifest)
    if not stamped:
        return identity
    return identity._replace(name="") if identity[:2] == ("", "Namespace") else identity._replace(namespace="")


def _target(manifest: Manifest, stamped: bool) -> dict[str, str]:
    """Each part is a regular expression."""
    parts = _key(manifest, stamped)._asdict()
    return {key: re.sub(r"([^\w-])", r"\\\1", value) for key, value in parts.items() if value}


def _used_images(manifests: list[Manifest]) -> set[Image]:
    references = (container.get("image") for manifest in manifests for container in _containers(manifest))
    return {Image.parse(reference) for reference in references if isinstance(reference, str)}


def _containers(manifest: Manifest) -> Iterator[Manifest]:
    """Kustomize looks everywhere. So do we, but for the core kinds that hold no pod."""
    has_none = manifest["apiVersion"] == "v1" and not manifest["kind"].startswith(("Pod", "Replication"))
    return objects.containers(None if has_none else manifest)


def _images(pairs: list[tuple[Manifest, Manifest]], wanted: list[Manifest]) -> dict[str, Image]:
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


def _retagged(manifest: Manifest, images: dict[str, Image]) -> Manifest:
    copy: Manifest = pickle.loads(pickle.dumps(manifest))  # much quicker than deepcopy
    for container in _containers(copy):
        if isinstance(used := container.get("image"), str):
            container["image"] = str(images.get(Image.parse(used).name, used))
    return copy


def _replicas(pairs: list[tuple[Manifest, Manifest]], wanted: list[Manifest]) -> dict[str, int]:
    counts = {}
    for source, target in pairs:
        name, count = target["metadata"]["name"], dig(target, "spec", "replicas")
        if target["kind"] in _SCALED and type(count) is int and dig(source, "spec", "replicas", default=count) != count:
            namesakes = [each for each in wanted if each["kind"] in _SCALED and each["metadata"]["name"] == name]
            if len(namesakes) == 1:
                counts[name] = count
    return counts
