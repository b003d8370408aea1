"""The files of a base and of an overlay. Components write no patches: an overlay is derived from the difference."""

import re
from collections.abc import Iterable

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model import argo
from gitops_gen.model.units import Entry, Unit
from gitops_gen.render import difference, documents, shortcuts
from gitops_gen.render.difference import Difference
from gitops_gen.render.documents import Files

FILES_FOLDER = "files"
_TOP = "../../.."


def base_reference(name: str) -> str:
    return f"{_TOP}/base/{name}"


def base(unit: Unit) -> Files:
    stamped = shortcuts.takes_namespace(unit)
    files = _object_files(unit.entries, stamped)
    fields = {"namespace": unit.namespace if stamped else None, "resources": list(files)}
    return files | _with_config(fields, unit, unit.config_files, None, stamped)


def overlay(unit: Unit, shared: Unit | None) -> tuple[Files, bool]:
    """The files, and whether they build on the base."""
    found, stamped = _derive(unit, shared)
    if found is None:
        shared, found = None, Difference(added=unit.entries)
    files = _object_files(found.added, stamped)
    own = [f"{_TOP}/{folder}" for folder in unit.folders]
    inherited = shared.config_files if shared else {}
    gone = [
        objects.make("v1", "ConfigMap", name, unit.namespace) for name in inherited if name not in unit.config_files
    ]
    transformers = _transformer_files(unit)
    fields = {
        "namespace": unit.namespace if stamped and (unit.entries or unit.config_files) else None,
        "resources": [*([base_reference(unit.name)] if shared else []), *files, *own],
        "images": found.images,
        "replicas": found.replicas,
        "patches": found.patches + [difference.deletion(manifest, stamped) for manifest in gone],
        # Under `patches`, the user's would run before `images` and `replicas`, which would undo them.
        "transformers": list(transformers),
        **(unit.kustomize if unit.folders else {}),
    }
    files |= transformers
    if unit.chart:
        note = f"Values for the chart {unit.chart.name} {unit.chart.version}."
        files["values.yaml"] = documents.text(unit.values, note=note)
    changed = {name: content for name, content in unit.config_files.items() if inherited.get(name) != content}
    return files | _with_config(fields, unit, changed, shared, stamped), shared is not None


def _derive(unit: Unit, shared: Unit | None) -> tuple[Difference | None, bool]:
    """No difference where the base would be of no use. What a user's kustomization holds is unknown, so it has none."""
    stamped = shortcuts.takes_namespace(unit) and not unit.folders
    if shared is None or unit.folders or shared.folders:
        return None, stamped
    both_stamped = stamped and shortcuts.takes_namespace(shared)
    if not both_stamped and shared.namespace != unit.namespace:
        return None, stamped
    found = difference.between(shared, unit, stamped=both_stamped)
    return (found, both_stamped) if found.shared > 0 and found.shared >= found.dropped else (None, stamped)


def _object_files(entries: Iterable[Entry], stamped: bool) -> Files:
    files: Files = {}
    for manifest, _, note, *_ in entries:
        identity = objects.identity(manifest)
        stem = "namespace" if identity.kind == "Namespace" else f"{identity.kind}-{identity.name}"
        stem = name = re.sub(r"[^a-z0-9.-]+", "-", stem.lower())[:200]
        count = 1
        while f"{name}.yaml" in files:
            count += 1
            name = f"{stem}-{count}"
        files[f"{name}.yaml"] = documents.text(
            shortcuts.without_namespace(manifest) if stamped else manifest, note=note
        )
    return files


def _with_config(
    fields: Manifest, unit: Unit, config_files: dict[str, dict[str, bytes]], shared: Unit | None, stamped: bool
) -> Files:
    """The kustomization, and the config files that it names, byte for byte."""
    files: Files = {}
    generators = []
    for name, contents in config_files.items():
        paths = {f"{FILES_FOLDER}/{name}/{key}": content for key, content in contents.items()}
        generator = {
            "name": name,
            "namespace": None if stamped else unit.namespace,
            "behavior": "replace" if shared and name in shared.config_files else None,
            "files": list(paths),
        }
        generators.append(compact(generator))
        files |= paths
    head = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    body = compact({**fields, "configMapGenerator": generators}) or {"resources": []}
    return files | {"kustomization.yaml": documents.text(head | body)}


def _transformer_files(unit: Unit) -> Files:
    files = {}
    if unit.folders and unit.on_remove == "keep":
        fields = [kind | {"path": "metadata/annotations", "create": True} for kind in argo.DATA_KINDS]
        marks = objects.make("builtin", "AnnotationsTransformer", "protection")
        marks |= {"annotations": argo.protection(), "fieldSpecs": fields}
        files["protection.yaml"] = documents.text(marks, note="Keeps the data of the input's own kustomization.")
    if unit.folders and (undone := difference.restorations(unit)):
        note = "Undoes, on the other objects, what is set for the input's own kustomization."
        files["exceptions.yaml"] = documents.text(*_patch_transformers("exception", undone), note=note)
    if own := [{"patch": patch.text, "target": patch.target} for patch in unit.patches]:
        files["patches.yaml"] = documents.text(*_patch_transformers("patch", own), note="The input's own patches.")
    return files


def _patch_transformers(name: str, patches: list[Manifest]) -> list[Manifest]:
    return [
        objects.make("builtin", "PatchTransformer", f"{name}-{number}") | patch
        for number, patch in enumerate(patches, 1)
    ]
