"""The files of a base and of an overlay. Components write no patches: an overlay is derived from the difference.

A unit is "stamped" if its kustomization's `namespace:` gives the objects their namespace, so their files name none.
"""

import re
from collections.abc import Iterable, Mapping

from gitops_gen.kinds import data
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.kube.yaml import OneLine
from gitops_gen.model import argo
from gitops_gen.model.units import Entry, Unit
from gitops_gen.render import difference, documents, environment_name, facts, patches, shortcuts
from gitops_gen.render.difference import CopyDifference, Difference
from gitops_gen.render.documents import Files
from gitops_gen.render.edits import FieldEdit

FILES_FOLDER = "files"
_TOP = "../../.."


def base_reference(name: str) -> str:
    return f"{_TOP}/base/{name}"


class Base:
    """A unit as the site's own settings make it. `units` is the same unit in each environment that has it."""

    def __init__(self, unit: Unit, units: Mapping[str, Unit], *, may_gain_secrets: bool = False) -> None:
        self.unit, self._units = unit, units
        self.is_stamped = shortcuts.takes_namespace(unit)
        self.name_fields = environment_name.find(unit, units)
        # For one field a patch is plainer than a component, unless the first secret would then change every overlay.
        if sum(map(len, self.name_fields.values())) < 2 and not may_gain_secrets:
            self.name_fields = {}

    def files(self) -> Files:
        unit, stamped = self.unit, self.is_stamped
        files = _object_files(unit.entries, stamped)
        fields = {"namespace": unit.namespace if stamped else None, "resources": list(files)}
        if self.name_fields:
            component = environment_name.component(unit, self.name_fields, self._units)
            note = f"Puts the environment's name, from the overlay's {facts.FILE}, where the base says `base`."
            files[f"{environment_name.FOLDER}/kustomization.yaml"] = documents.text(component, note=note)
        return files | _with_config(fields, unit, {}, stamped)


def overlay(environment: str, unit: Unit, base: Base | None) -> tuple[Files, bool]:
    """The files, and whether they build on the base."""
    copies = difference.between_copies(unit)
    found, stamped = _derive(environment, unit, base)
    if found is None or _hides_images(found, copies):
        base, found = None, Difference(added=unit.entries)
    undone = difference.restorations(unit) if unit.folders else Difference()
    overrides = [(selector, edit) for selector, edit in found.replaced if not _is_set_by_copies(selector, edit, copies)]
    sections = {facts.OVERRIDES: facts.collect(overrides + undone.replaced), facts.REVIEW_COPY: copies.facts}
    is_named = bool(base and base.name_fields)

    files = _object_files(found.added, stamped)
    stated = None
    if is_named or any(sections.values()):
        stated = facts.manifest(environment if is_named else None, sections)
        files[facts.FILE] = documents.text(stated, note="Never applied: `replacements` copy these into the objects.")
    own = [f"{_TOP}/{folder}" for folder in unit.folders]
    if stated and any("kind" not in patch.target for patch in unit.patches):
        # A patch for every kind could fail on the facts, or take away what keeps them from being applied.
        undone.patches.append(patches.deletion(OneLine(kind=facts.KIND), stated))
    transformers = _transformer_files(unit, undone.patches)
    fields = {
        "namespace": unit.namespace if stamped and (unit.entries or unit.config_files) else None,
        "resources": [*([base_reference(unit.name)] if base else []), *files, *own],
        "components": [f"{base_reference(unit.name)}/{environment_name.FOLDER}"] if is_named else None,
        "images": found.images,
        "replicas": found.replicas,
        "patches": found.patches,
        "replacements": facts.replacements(sections),
        # Under `patches`, the user's would run before `images`, `replicas` and `replacements`, which would undo them.
        "transformers": list(transformers),
        **(unit.kustomize if unit.folders else {}),
    }
    files |= transformers
    if unit.chart:
        note = f"Values for the chart {unit.chart.name} {unit.chart.version}."
        files["values.yaml"] = documents.text(unit.values, note=note)
    return files | _with_config(fields, unit, base.unit.config_files if base else {}, stamped), base is not None


def _derive(environment: str, unit: Unit, base: Base | None) -> tuple[Difference | None, bool]:
    """No difference where the base would be of no use. What a user's kustomization holds is unknown, so it has none."""
    stamped = shortcuts.takes_namespace(unit) and not unit.folders
    if base is None or unit.folders or base.unit.folders:
        return None, stamped
    both_stamped = stamped and base.is_stamped
    if not both_stamped and base.unit.namespace != unit.namespace:
        return None, stamped
    shared = environment_name.applied(base.unit, base.name_fields, environment) if base.name_fields else base.unit
    found = difference.between(shared, unit, stamped=both_stamped)
    return (found, both_stamped) if found.shared > 0 and found.shared >= found.dropped else (None, stamped)


def _hides_images(found: Difference, copies: CopyDifference) -> bool:
    """Replacements run after `images`, so one that states the sample's image would give it to every review copy."""
    return any(image["name"] in str(edit.value) for image in copies.images for _, edit in found.replaced)


def _is_set_by_copies(selector: OneLine, edit: FieldEdit, copies: CopyDifference) -> bool:
    """A field that each review copy sets need not be overridden first."""
    for fact in copies.facts:
        if any(other == selector and each.path == edit.path for other, each in fact.places):
            return edit.op == "replace"
    return False


def _object_files(entries: Iterable[Entry], stamped: bool) -> Files:
    files: Files = {}
    for entry in entries:
        identity = objects.identity(entry.manifest)
        stem = "namespace" if identity.kind == "Namespace" else f"{identity.kind}-{identity.name}"
        stem = name = re.sub(r"[^a-z0-9.-]+", "-", stem.lower())[:200]
        count = 1
        while f"{name}.yaml" in files:
            count += 1
            name = f"{stem}-{count}"
        manifest = shortcuts.without_namespace(entry.manifest) if stamped else entry.manifest
        files[f"{name}.yaml"] = documents.text(manifest, note=entry.note)
    return files


def _with_config(fields: Manifest, unit: Unit, inherited: dict[str, Files], stamped: bool) -> Files:
    """The kustomization, and the config files that it names, byte for byte. `inherited` are those of the base."""
    files: Files = {}
    generators = []
    for name, contents in unit.config_files.items():
        if inherited.get(name) == contents:
            continue
        behavior = _behavior(inherited[name], contents) if name in inherited else None
        if behavior == "merge":
            contents = {key: content for key, content in contents.items() if inherited[name].get(key) != content}
        paths = {f"{FILES_FOLDER}/{name}/{key}": content for key, content in contents.items()}
        namespace = None if stamped else unit.namespace
        generators.append(compact({"name": name, "namespace": namespace, "behavior": behavior, "files": list(paths)}))
        files |= paths
    head = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    body = compact({**fields, "configMapGenerator": generators}) or {"resources": []}
    return files | {"kustomization.yaml": documents.text(head | body)}


def _behavior(old: Files, new: Files) -> str:
    """A merge cannot take a file away, nor move one between `data` and `binaryData`."""
    for key, content in old.items():
        if key not in new or (content != new[key] and not (content.isascii() and new[key].isascii())):
            return "replace"
    return "merge"


def _transformer_files(unit: Unit, undone: list[Manifest]) -> Files:
    files = {}
    if unit.folders and unit.on_remove == "keep":
        fields = [kind | {"path": "metadata/annotations", "create": True} for kind in data.data_kinds(unit.kinds)]
        marks = objects.make("builtin", "AnnotationsTransformer", "protection")
        marks |= {"annotations": argo.protection(), "fieldSpecs": fields}
        by_name = _patch_transformers("protection", difference.protections(unit))
        files["protection.yaml"] = documents.text(
            marks, *by_name, note="Keeps the data of the input's own kustomization."
        )
    if undone:
        note = "Keeps what is meant for the input's own kustomization or patches from the other objects."
        files["exceptions.yaml"] = documents.text(*_patch_transformers("exception", undone), note=note)
    if own := [{"patch": patch.text, "target": patch.target} for patch in unit.patches]:
        files["patches.yaml"] = documents.text(*_patch_transformers("patch", own), note="The input's own patches.")
    return files


def _patch_transformers(name: str, entries: list[Manifest]) -> list[Manifest]:
    return [
        objects.make("builtin", "PatchTransformer", f"{name}-{number}") | patch
        for number, patch in enumerate(entries, 1)
    ]
