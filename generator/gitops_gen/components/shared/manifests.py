"""The user's own manifests. They are read as data, so they share the bases and the checks of generated ones."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.components.context import Context
from gitops_gen.errors import InputError, Origin, Problem
from gitops_gen.kinds.data import holds_data
from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model import argo, files
from gitops_gen.model.files import KUSTOMIZATION_FILES
from gitops_gen.model.units import Entry, Unit

_ENDINGS = (".yaml", ".yml", ".json")
_NAMING_FIELDS = (("apiVersion",), ("kind",), ("metadata", "name"))


def add(ctx: Context, unit: Unit, path: str, at: FieldPath) -> None:
    """Adds a file, a folder of files, or a kustomization."""
    if not (found := ctx.path(path, at)):
        return
    if any((found / name).is_file() for name in KUSTOMIZATION_FILES):
        unit.folders.append(found.relative_to(ctx.env.site.root).as_posix())
        unit.folder_objects += _listed_objects(ctx.env.site.root, found)
        unit.own_namespace = _own_namespace(unit)
        return
    if (found / "Chart.yaml").is_file():
        ctx.refuse(at, f'"{path}" is a Helm chart. Publish it in a chart repository, and name it under "chart".')
        return
    if found.name in KUSTOMIZATION_FILES:
        ctx.refuse(at, f'"{path}" is a kustomization. Name its folder.')
        return
    inputs = [ctx.env.site.root / ctx.folder / name for name in ("app.yaml", "app.yml")]
    inner = sorted(
        file for file in found.rglob("*") if file.suffix in _ENDINGS and file.is_file() and file not in inputs
    )
    if found.is_dir() and not inner:
        ctx.refuse(at, f'"{path}" holds no YAML file. Add one, or remove the line.')
    for name in [Path(path, file.relative_to(found)).as_posix() for file in inner] if found.is_dir() else [path]:
        for document, origin in documents(ctx, ctx.read(name, at), Path(ctx.folder, name).as_posix()):
            is_list = dig(document, "kind") == "List" and isinstance(document.get("items"), list)
            for manifest in document["items"] if is_list else [document]:
                _add_object(ctx, unit, manifest, (*ctx.at, *at), origin)


def documents(ctx: Context, source: bytes | str | None, file: str) -> list[tuple[Any, Origin]]:
    try:
        nodes = yaml.compose_all(source or "", file)
    except InputError as error:
        ctx.env.problems += error.problems
        return []
    for node in nodes:
        ctx.env.problems += dict.fromkeys(yaml.repeated_keys(node, file))  # an alias repeats its anchor's
    found = [(yaml.construct(node), Origin(file, node.start_mark.line + 1)) for node in nodes]
    return [(document, origin) for document, origin in found if document is not None]


def _add_object(ctx: Context, unit: Unit, manifest: Any, at: FieldPath, origin: Origin) -> None:
    if not _is_object(manifest):
        message = "this is not a Kubernetes object. Give it apiVersion, kind and metadata.name."
        ctx.env.problems.append(Problem(origin, message))
        return
    if _is_cluster_scoped(manifest, unit):
        manifest["metadata"].pop("namespace", None)
    else:
        manifest["metadata"]["namespace"] = str(manifest["metadata"].get("namespace") or unit.namespace)
    if unit.on_remove == "keep" and holds_data(unit.kinds, manifest):
        _protect(manifest["metadata"])
    unit.entries.append(Entry(manifest, at, source=origin))


def _protect(metadata: Manifest) -> None:
    """Unless the user has said themselves what pruning or deletion may do."""
    theirs, ours = metadata.get("annotations") or {}, argo.protection()
    options = SyncOptions(None, {"metadata": metadata})
    if isinstance(theirs, dict) and options.prune is None and options.delete is None:
        metadata["annotations"] = theirs | {
            key: f"{theirs[key]},{value}" if theirs.get(key) else value for key, value in ours.items()
        }


def _is_object(manifest: object) -> bool:
    values = [dig(manifest, *field) for field in _NAMING_FIELDS]
    return all(value and isinstance(value, str) for value in values)


def _own_namespace(unit: Unit) -> Manifest | None:
    """The unit's Namespace, if a kustomization lists it. An app's overlay renames whichever it finds."""
    for manifest in unit.folder_objects:
        if manifest["kind"] == "Namespace" and (unit.role == "app" or manifest["metadata"]["name"] == unit.namespace):
            return manifest
    return None


def _listed_objects(root: Path, kustomization: Path) -> Iterator[Manifest]:
    for source in _listed_files(root, kustomization):
        with suppress(InputError):
            yield from filter(_is_object, yaml.load_all(source))


def _listed_files(root: Path, kustomization: Path) -> Iterator[bytes]:
    """Follows `resources` within the repository. What cannot be read is for `validate` to report."""
    reached = [kustomization]
    for path in reached:
        if path.is_file():
            yield path.read_bytes()
        for name in KUSTOMIZATION_FILES if path.is_dir() else ():
            with suppress(InputError, ValueError, OSError, TypeError):
                listing = yaml.load(files.inside(root, str(path), name).read_bytes())
                for resource in dig(listing, "resources", default=[]):
                    with suppress(ValueError):
                        if (found := files.inside(root, str(path), str(resource))) not in reached:
                            reached.append(found)


def _is_cluster_scoped(manifest: Manifest, unit: Unit) -> bool:
    group, kind = objects.group_kind(manifest)
    defined = [objects.defined_kind(crd) for crd in unit.objects if dig(crd, "spec", "scope") == "Cluster"]
    is_described = unit.kinds.is_cluster_scoped(group, kind)
    return is_described or (group, kind) in defined or f"{group}/{kind}" in unit.cluster_kinds
