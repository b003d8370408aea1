"""What a kustomization must say to turn one unit's objects into another's."""

import re
from dataclasses import dataclass, field

from gitops_gen.kube import objects, yaml
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Identity, Manifest
from gitops_gen.model import argo
from gitops_gen.model.units import Entry, Unit
from gitops_gen.render import json_patch, shortcuts


@dataclass
class Difference:
    added: list[Entry] = field(default_factory=list)
    shared: int = 0
    dropped: int = 0
    """How many of the old objects stay, and how many go."""
    images: list[Manifest] = field(default_factory=list)
    replicas: list[Manifest] = field(default_factory=list)
    patches: list[Manifest] = field(default_factory=list)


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
    images, replicas = shortcuts.images(pairs, new.objects), shortcuts.replicas(pairs, new.objects)
    found.images = [image.as_kustomize() for image in images.values()]
    found.replicas = [{"name": name, "count": count} for name, count in replicas.items()]
    for source, wanted in pairs:
        reached = shortcuts.scaled(shortcuts.retagged(source, images), replicas)
        if stamped:
            place = {key: value for key, value in wanted["metadata"].items() if key in ("name", "namespace")}
            reached = reached | {"metadata": reached["metadata"] | place}
        if edits := list(json_patch.operations(reached, wanted)):
            found.patches.append({"target": _target(source, stamped), "patch": yaml.dump_patch(edits)})
    found.patches += [deletion(manifest, stamped) for manifest in before.values()]
    return found


def restorations(unit: Unit) -> list[Manifest]:
    """What an overlay sets for a user's kustomization reaches the unit's other objects too. These patches undo that."""
    images = {each["name"]: Image.from_kustomize(each) for each in unit.kustomize.get("images", [])}
    patches = []
    for wanted in unit.objects:
        identity, metadata = objects.identity(wanted), dict(wanted["metadata"])
        if identity.namespace:
            metadata["namespace"] = unit.kustomize.get("namespace", identity.namespace)
        marks = metadata.get("annotations") or {}
        if unit.on_remove == "keep" and argo.holds_data(identity.group, identity.kind) and isinstance(marks, dict):
            metadata["annotations"] = marks | argo.protection()
        reached = shortcuts.retagged(wanted, images) | {"metadata": metadata}
        if edits := list(json_patch.operations(reached, wanted)):
            patches.append({"target": _target(reached, stamped=False), "patch": yaml.dump_patch(edits)})
    return patches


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
