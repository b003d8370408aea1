"""What a kustomization must say to turn one unit's objects into another's."""

from dataclasses import dataclass, field

from gitops_gen.kinds.data import holds_data
from gitops_gen.kube import objects, yaml
from gitops_gen.kube.fields import comma_separated, get_annotation
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Identity, Manifest
from gitops_gen.kube.yaml import OneLine
from gitops_gen.model import argo
from gitops_gen.model.units import Entry, Unit
from gitops_gen.render import edits, facts, field_paths, patches, shortcuts
from gitops_gen.render.edits import FieldEdit
from gitops_gen.render.facts import Fact
from gitops_gen.render.selectors import Selectors


@dataclass
class Difference:
    added: list[Entry] = field(default_factory=list)
    shared: int = 0
    dropped: int = 0
    """How many of the old objects stay, and how many go."""
    images: list[Manifest] = field(default_factory=list)
    replicas: list[Manifest] = field(default_factory=list)
    patches: list[Manifest] = field(default_factory=list)
    replaced: list[tuple[OneLine, FieldEdit]] = field(default_factory=list)
    """The edits inside lists, each with the selector of its object. They become facts."""


@dataclass
class CopyDifference:
    """How an ApplicationSet makes any review copy of the sample, which is the overlay."""

    images: list[Manifest] = field(default_factory=list)
    patches: list[Manifest] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    """With the sample's values. They belong in the overlay, and the last of the patches overwrites them."""


def between(old: Unit, new: Unit, *, stamped: bool) -> Difference:
    """`stamped` says that `namespace:` will be used, so namespaces are no difference."""
    before, after = _by_key(old, stamped), _by_key(new, stamped)
    selectors = Selectors([*before, *after, *_generated(old, stamped), *_generated(new, stamped)])
    in_both = [key for key in after if key in before]
    gone = {key: entry.manifest for key, entry in before.items() if key not in after}
    added = [entry for key, entry in after.items() if key not in before]
    found = Difference(added, shared=len(in_both), dropped=len(gone))

    pairs = [(before[key].manifest, after[key].manifest) for key in in_both]
    images, replicas = shortcuts.images(pairs, new.objects), shortcuts.replicas(pairs, new.objects)
    found.images = [image.as_kustomize() for image in images.values()]
    found.replicas = [{"name": name, "count": count} for name, count in replicas.items()]
    for key, (source, wanted) in zip(in_both, pairs, strict=True):
        reached = shortcuts.scaled(shortcuts.retagged(source, images), replicas)
        if stamped:
            reached = _moved(reached, wanted)
        # A strategic merge also tidies what it passes, such as nulls, so it is kept from the user's own manifests.
        may_remove = key.group in ("apps", "batch") and not before[key].source
        if changes := edits.between(reached, wanted, may_remove=may_remove):
            _add_edits(found, source, key, changes, selectors)

    for key in _generated(old, stamped):
        if key.name not in new.config_files:
            gone[key] = objects.make("v1", "ConfigMap", key.name)
    found.patches += [patches.deletion(selectors.for_patch(key), manifest) for key, manifest in gone.items()]
    found.patches = patches.merged(found.patches)
    return found


def _add_edits(
    found: Difference, manifest: Manifest, key: Identity, changes: list[FieldEdit], selectors: Selectors
) -> None:
    outside_lists, removed_paths = [], []
    for edit in changes:
        if not field_paths.enters_list(edit.path):
            outside_lists.append(edit)
        elif edit.op == "remove":
            removed_paths.append(edit.path)
        else:
            found.replaced.append((selectors.for_replacement(key), edit))
    if outside_lists:
        found.patches.append(patches.json_patch(selectors.for_patch(key), outside_lists))
    if removed_paths:
        found.patches.append(patches.removals(selectors.for_patch(key), manifest, removed_paths))


def between_copies(sample: Unit) -> CopyDifference:
    """An Application can add patches but no replacements. So it patches the facts, and the overlay passes them on."""
    if not sample.review:
        return CopyDifference()
    template = sample.review.template
    before, after = _by_key(sample, stamped=True), _by_key(template, stamped=True)
    pairs = {key: (before[key].manifest, after[key].manifest) for key in after if key in before}
    images = shortcuts.images(list(pairs.values()), template.objects)
    selectors = _selectors(sample, stamped=True)
    found = CopyDifference(images=[image.as_kustomize() for image in images.values()])
    replaced = []
    in_sample = {}  # for each value of the template, what the sample has in its place
    for key, (source, wanted) in pairs.items():
        direct = []
        for edit in edits.between(_moved(shortcuts.retagged(source, images), wanted), wanted, may_add=False):
            keys = [step for step in edit.path if isinstance(step, str)]
            if edit.op == "replace" and all(map(field_paths.is_plain_key, keys)):
                replaced.append((selectors.for_replacement(key), edit))
                in_sample[repr(edit.value)] = field_paths.get(source, edit.path)
            else:
                direct.append(edit)
        if direct:
            found.patches.append(patches.json_patch(selectors.for_patch(key), direct))
    found.facts = facts.collect(replaced, by_value=True)
    if found.facts:
        changes = [FieldEdit("replace", (facts.REVIEW_COPY, fact.key), fact.value) for fact in found.facts]
        found.patches.append(patches.json_patch(OneLine(kind=facts.KIND), changes))
    for fact in found.facts:
        fact.value = in_sample[repr(fact.value)]
    return found


def restorations(unit: Unit) -> Difference:
    """What an overlay sets for a user's kustomization reaches the unit's other objects too. This undoes that."""
    images = {each["name"]: Image.from_kustomize(each) for each in unit.kustomize.get("images", [])}
    found, selectors = Difference(), _selectors(unit, stamped=False)
    for wanted in unit.objects:
        identity, metadata = objects.identity(wanted), dict(wanted["metadata"])
        if identity.namespace:
            metadata["namespace"] = unit.kustomize.get("namespace", identity.namespace)
        marks = metadata.get("annotations") or {}
        if unit.on_remove == "keep" and unit.kinds.of(wanted).holds_data and isinstance(marks, dict):
            metadata["annotations"] = marks | argo.protection()
        reached = shortcuts.retagged(wanted, images) | {"metadata": metadata}
        _add_edits(found, reached, objects.identity(reached), edits.between(reached, wanted), selectors)
    return found


def protections(unit: Unit) -> list[Manifest]:
    """Patches for the objects of a user's kustomization that protection by kind does not serve.

    Some hold data only by a setting. Others have options of their own, which that protection overwrites.
    """
    found = []
    for manifest in unit.folder_objects:
        if not holds_data(unit.kinds, manifest):
            continue
        marks = {key: _with_own_options(manifest, key, ours) for key, ours in argo.protection().items()}
        if marks != argo.protection() or not unit.kinds.of(manifest).holds_data:
            identity = objects.identity(manifest)._replace(namespace="")  # the kustomization may set another
            marked = objects.make(manifest["apiVersion"], identity.kind, identity.name, annotations=marks)
            found.append({"target": Selectors((), is_complete=False).for_patch(identity), "patch": yaml.dump(marked)})
    return found


def _with_own_options(manifest: Manifest, annotation: str, ours: str) -> str:
    decided = {option.partition("=")[0] for option in comma_separated(ours)}
    theirs = comma_separated(get_annotation(manifest, annotation))
    return ",".join([*(option for option in theirs if option.partition("=")[0] not in decided), ours])


def _moved(manifest: Manifest, wanted: Manifest) -> Manifest:
    """As `namespace:` leaves it, which also renames a Namespace."""
    place = {key: wanted["metadata"][key] for key in ("name", "namespace") if key in wanted["metadata"]}
    return manifest | {"metadata": manifest["metadata"] | place}


def _selectors(unit: Unit, *, stamped: bool) -> Selectors:
    return Selectors([*_by_key(unit, stamped), *_generated(unit, stamped)], is_complete=not unit.folders)


def _generated(unit: Unit, stamped: bool) -> list[Identity]:
    return [Identity("", "ConfigMap", "" if stamped else unit.namespace, name) for name in unit.config_files]


def _by_key(unit: Unit, stamped: bool) -> dict[Identity, Entry]:
    return {_key(entry.manifest, stamped): entry for entry in unit.entries}


def _key(manifest: Manifest, stamped: bool) -> Identity:
    """What an object is known by in both units."""
    if not stamped:
        return objects.identity(manifest)
    group, kind = objects.group_kind(manifest)
    return Identity(group, kind, "", "" if (group, kind) == ("", "Namespace") else manifest["metadata"]["name"])
