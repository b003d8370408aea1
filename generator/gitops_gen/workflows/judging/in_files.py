"""The line of a field in a file of manifests."""

from contextlib import suppress

from gitops_gen.build.checkout import MANIFEST_ENDINGS, Checkout, Document
from gitops_gen.errors import InputError, Origin
from gitops_gen.kube import lines
from gitops_gen.kube.fields import get_list
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import Resource


def locate(checkout: Checkout, start: Origin, field: FieldPath, resource: Resource | None) -> Origin:
    with suppress(InputError):
        written = next((data for data, origin in checkout.documents(start.file) if origin == start), None)
        if resource is None or dig(written, "kind") == resource.id.kind:
            return lines.locate(checkout.read(start.file), start, _as_written(written, resource, field))
        for index, item in enumerate(get_list(written, "items")):
            if (dig(item, "kind"), dig(item, "metadata", "name")) == (resource.id.kind, resource.id.name):
                return lines.locate(checkout.read(start.file), start, ("items", index, *field))
    return start


def in_patch(checkout: Checkout, files: list[str], resource: Resource, field: FieldPath) -> Origin | None:
    """The patch among these files that gave a field its value, if the object's own file did not."""
    if resource.chart or not field or (value := dig(resource.manifest, *field)) is None:
        return None
    own = next((data for data, at in _documents(checkout, resource.origin.file) if at == resource.origin), None)
    if dig(own, "kind") != resource.id.kind or dig(own, *_as_written(own, resource, field)) == value:
        return None
    names, pointer = (resource.id.name, dig(own, "metadata", "name")), "".join(f"/{step}" for step in field)
    for file in files:
        for patch, start in _documents(checkout, file):
            if dig(patch, "kind") == resource.id.kind and dig(patch, "metadata", "name") in names:
                if dig(patch, *(path := _as_written(patch, resource, field))) == value:
                    return lines.locate(checkout.read(file), start, path)
            elif isinstance(patch, list):
                for index, operation in enumerate(patch):
                    if (dig(operation, "path"), dig(operation, "value")) == (pointer, value):
                        return lines.locate(checkout.read(file), start, (index, "value"))
    return None


def _documents(checkout: Checkout, file: str) -> list[Document]:
    with suppress(InputError):
        return checkout.documents(file) if file.endswith(MANIFEST_ENDINGS) and checkout.is_file(file) else []
    return []


def _as_written(written: object, resource: Resource | None, field: FieldPath) -> FieldPath:
    """A patch may reorder a list, so an item with a name is looked for by that."""
    path: FieldPath = ()
    for depth, step in enumerate(field):
        name = dig(resource.manifest, *field[: depth + 1], "name") if resource and isinstance(step, int) else None
        if name is not None and isinstance(items := dig(written, *path), list) and dig(items, step, "name") != name:
            step = next((index for index, item in enumerate(items) if dig(item, "name") == name), len(items))
        path = (*path, step)
    return path
