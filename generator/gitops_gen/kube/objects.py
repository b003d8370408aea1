"""What identifies an object, and how to read and make one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

Manifest = dict[str, Any]
FieldPath = tuple[str | int, ...]

_EMPTY: tuple[object, ...] = (None, [], {})


class Identity(NamedTuple):
    """One object of a cluster. The core group and the namespace of a cluster-scoped object are empty."""

    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(filter(None, (self.kind, self.namespace, self.name)))


def identity(manifest: Manifest) -> Identity:
    metadata = manifest.get("metadata")
    if not isinstance(metadata, dict):
        metadata = {}
    group, kind = group_kind(manifest)
    return Identity(group, kind, str(metadata.get("namespace") or ""), str(metadata.get("name") or ""))


def group_kind(manifest: Manifest) -> tuple[str, str]:
    return str(manifest.get("apiVersion", "")).rpartition("/")[0], str(manifest.get("kind", ""))


def defined_kind(crd: Manifest) -> tuple[str, str]:
    """The group and kind that a CRD defines."""
    return str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))


def dig(data: Any, *path: str | int, default: Any = None) -> Any:
    """The value at a path, or the default where it is absent or null, whatever shape the data has."""
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return default
    return default if data is None else data


def containers(data: Any) -> Iterator[Manifest]:
    """Every entry of a `containers` or `initContainers` list at any depth, so also in kinds that we don't know."""
    waiting = [data]
    for node in waiting:
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict):
            for key, value in node.items():
                if type(value) is str:
                    continue
                if key in ("containers", "initContainers") and isinstance(value, list):
                    yield from (container for container in value if isinstance(container, dict))
                else:
                    waiting.append(value)


def compact(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the entries that are None or empty lists and maps."""
    return {key: value for key, value in fields.items() if value or value not in _EMPTY}


def make(
    api_version: str,
    kind: str,
    name: str,
    namespace: str | None = None,
    *,
    labels: dict[str, str] | None = None,
    annotations: dict[str, str] | None = None,
    **body: Any,
) -> Manifest:
    """An object with its keys in the familiar order, and no empty blocks."""
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind, "metadata": compact(metadata), **compact(body)}
