"""CRDs from outside a build: a folder that the user names, and those that `fetch` kept."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gitops_gen.build import cache, chart_store
from gitops_gen.build.checkout import MANIFEST_ENDINGS, Document
from gitops_gen.build.plans import unpack
from gitops_gen.errors import InputError, Origin, UserError
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.model.built import Build

KIND = "CustomResourceDefinition"


def in_text(source: bytes, file: str) -> list[Manifest]:
    documents = unpack(Document(data, Origin(file)) for data in yaml.load_all(source, file))
    return [data for data, _ in documents if dig(data, "kind") == KIND]


def read_folders(folders: Iterable[str]) -> list[Manifest]:
    """At any depth. Other files, such as a chart's templates, are passed over."""
    found: list[Manifest] = []
    for folder in map(Path, folders):
        builds, before = cache.Builds(cache.folder(Path.cwd())), len(found)
        for file in [folder] if folder.is_file() else sorted(folder.rglob("*")):
            if file.name.endswith(MANIFEST_ENDINGS) and file.is_file():
                found += _in_file(file, builds)
        if len(found) == before:
            raise UserError(f'There is no CRD in "{folder}". Name a folder that has some.')
    return found


def _in_file(file: Path, builds: cache.Builds) -> list[Manifest]:
    source = file.read_bytes()
    if KIND.encode() not in source.replace(b"\0", b""):
        return []
    key = builds.key("crds", [("", source)])
    found: list[Manifest] | None = builds.get(key)
    if found is None:
        try:
            builds.put(key, found := in_text(source, str(file)))
        except InputError:
            if b"{{" not in source:
                raise
    return found or []


def keep(cache_folder: Path, crd: Manifest) -> None:
    kind = str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))
    cache.store(_path(cache_folder, *kind), json.dumps(crd).encode())


def lacking(judged: Iterable[Build], cluster: Iterable[Build]) -> set[tuple[str, str]]:
    """The groups and kinds, built-in ones included, for which no build holds a CRD."""
    crds = [each.manifest for build in cluster for each in build.resources if each.id.kind == KIND]
    defined = {(str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))) for crd in crds}
    return {(each.id.group, each.id.kind) for build in judged for each in build.resources} - defined


def fetched(cache_folder: Path, judged: list[Build], cluster: list[Build] | None = None) -> list[Manifest]:
    found = []
    for kind in sorted(lacking(judged, cluster or judged)):
        with suppress(OSError, ValueError):
            found.append(json.loads(_path(cache_folder, *kind).read_bytes()))
    return found


def _path(cache_folder: Path, group: str, kind: str) -> Path:
    return cache_folder / "crds" / chart_store.file_name(f"{group}_{kind}.json")
