"""The line of a field in a file of manifests."""

from contextlib import suppress
from typing import Any

from gitops_gen.build.checkout import Checkout
from gitops_gen.errors import InputError, Origin
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model import lines
from gitops_gen.model.built import Resource


def locate(checkout: Checkout, start: Origin, field: FieldPath, resource: Resource | None) -> Origin:
    with suppress(InputError):
        written = next((data for data, origin in checkout.documents(start.file) if origin == start), None)
        if resource is None or dig(written, "kind") == resource.id.kind:
            return lines.locate(checkout.read(start.file), start, _as_written(written, resource, field))
        for index, item in enumerate(items if isinstance(items := dig(written, "items"), list) else []):
            if (dig(item, "kind"), dig(item, "metadata", "name")) == (resource.id.kind, resource.id.name):
                return lines.locate(checkout.read(start.file), start, ("items", index, *field))
    return start


def _as_written(written: Any, resource: Resource | None, field: FieldPath) -> FieldPath:
    """A patch may reorder a list, so an item with a name is looked for by that."""
    path: FieldPath = ()
    for depth, step in enumerate(field):
        name = dig(resource.manifest, *field[: depth + 1], "name") if resource and isinstance(step, int) else None
        if name is not None and isinstance(items := dig(written, *path), list) and dig(items, step, "name") != name:
            step = next((index for index, item in enumerate(items) if dig(item, "name") == name), len(items))
        path = (*path, step)
    return path
