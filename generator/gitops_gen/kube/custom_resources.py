"""Reads a custom resource as the API server does by its CRD: nulls and unknown fields go, and defaults come.

It takes data of any shape, and leaves what does not fit the schema as it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gitops_gen.kube.fields import get_list
from gitops_gen.kube.objects import FieldPath, Manifest, dig

PRESERVE_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
# Every object has these, whatever its schema lists.
_ENVELOPE = ("apiVersion", "kind", "metadata")


@dataclass
class Decoded:
    stored: Manifest = field(default_factory=dict)
    unknown_fields: list[tuple[FieldPath, list[str]]] = field(default_factory=list)
    """Each with the fields that the schema does have in that place."""
    objects: list[tuple[FieldPath, Manifest]] = field(default_factory=list)
    """The object itself and those embedded in it, as parts of `stored`. No CRD describes their metadata."""


def version_of(crd: Manifest | None, manifest: Manifest) -> Manifest | None:
    """The entry of the CRD's `versions` that an object is written in."""
    for version in get_list(crd, "spec", "versions"):
        if manifest.get("apiVersion") == f"{dig(crd, 'spec', 'group')}/{dig(version, 'name')}":
            return version if isinstance(version, dict) else None
    return None


def schema_of(version: Manifest) -> Manifest:
    schema: Manifest = dig(version, "schema", "openAPIV3Schema", default={PRESERVE_UNKNOWN: True})
    return schema


def decode(version: Manifest, manifest: Manifest, *, prune: bool = True) -> Decoded:
    """Without `prune`, unknown fields stay."""
    reader = _Reader(Decoded(), prune)
    reader.result.stored = reader.read(manifest, schema_of(version), ())
    if dig(version, "subresources", "status") is not None:
        reader.result.stored = {key: value for key, value in reader.result.stored.items() if key != "status"}
        reader.result.objects[:1] = [((), reader.result.stored)]
    return reader.result


def children(data: object, schema: Manifest) -> Iterator[tuple[str | int, Any, Manifest]]:
    """Each entry of a list or map with its schema, which is empty if there is none."""
    if isinstance(data, list):
        for index, entry in enumerate(data):
            yield index, entry, schema.get("items") or {}
    elif isinstance(data, dict):
        for key, value in data.items():
            its_schema = dig(schema, "properties", key) or schema.get("additionalProperties")
            yield key, value, its_schema if isinstance(its_schema, dict) else {}


@dataclass
class _Reader:
    result: Decoded
    prune: bool

    def read(self, data: Any, schema: Manifest, path: FieldPath, *, preserved: bool = False) -> Any:
        preserved = preserved or bool(schema.get(PRESERVE_UNKNOWN))
        if isinstance(data, list) and schema.get("items"):
            return self._read_list(data, schema["items"], path, preserved)
        if isinstance(data, dict) and schema.get("type") in ("object", None):
            return self._read_map(data, schema, path, preserved)
        return data

    def _read_list(self, data: list[object], schema: Manifest, path: FieldPath, preserved: bool) -> list[object]:
        entries = []
        for index, entry in enumerate(data):
            if entry is None and not schema.get("nullable"):
                entry = schema.get("default")
            entries.append(self.read(entry, schema, (*path, index), preserved=preserved))
        return entries

    def _read_map(self, data: Manifest, schema: Manifest, path: FieldPath, preserved: bool) -> Manifest:
        stored: Manifest = {}
        is_object = not path or schema.get("x-kubernetes-embedded-resource")
        if is_object:
            self.result.objects.append((path, stored))
        properties = schema.get("properties") or {}
        defaulted = {key: None for key, its_schema in properties.items() if dig(its_schema, "default") is not None}
        for key, value in (defaulted | data).items():
            its_schema = properties.get(key, schema.get("additionalProperties"))
            if is_object and key == "metadata":
                stored[key] = value
            elif not isinstance(its_schema, dict):
                if its_schema or preserved or not self.prune or (is_object and key in _ENVELOPE):
                    stored[key] = value
                else:
                    self.result.unknown_fields.append(((*path, key), list(properties)))
            elif value is not None:
                stored[key] = self.read(value, its_schema, (*path, key))
            elif its_schema.get("nullable") and key in data:
                stored[key] = None
            elif its_schema.get("default") is not None:
                # The server prunes a CRD's defaults without complaint, so what is found in one is not kept.
                stored[key] = _Reader(Decoded(), self.prune).read(its_schema["default"], its_schema, (*path, key))
        return stored
