"""Reads the fields of a manifest that nobody has validated yet.

A value of the wrong type counts as absent, so that no caller crashes on it: the schema check is what reports it.
`get_*` take the steps of one path. `find_*` take a pattern, which may lead to many fields.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from gitops_gen.kube import quantity
from gitops_gen.kube.objects import FieldPath, Manifest, dig


def get_str(data: object, *path: str | int) -> str:
    value = dig(data, *path)
    return value if isinstance(value, str) else ""


def get_int(data: object, *path: str | int, default: int = 0) -> int:
    value = dig(data, *path)
    return value if type(value) is int else default  # isinstance would let true and false pass


def get_map(data: object, *path: str | int) -> Manifest:
    value = dig(data, *path)
    return value if isinstance(value, dict) else {}


def get_list(data: object, *path: str | int) -> list[Any]:
    value = dig(data, *path)
    return value if isinstance(value, list) else []


def get_strings(data: object, *path: str | int) -> list[str]:
    return [item for item in get_list(data, *path) if isinstance(item, str)]


def get_quantities(data: object, *path: str | int) -> dict[str, Fraction]:
    """A map such as `resources.requests`, as numbers."""
    found = {}
    for name, value in get_map(data, *path).items():
        try:
            found[name] = quantity.parse(str(value))
        except ValueError:
            continue
    return found


def get_annotation(manifest: object, key: str) -> str:
    return get_str(manifest, "metadata", "annotations", key)


def get_labels(manifest: object) -> Manifest:
    return get_map(manifest, "metadata", "labels")


def comma_separated(value: str) -> list[str]:
    return [word.strip() for word in value.split(",") if word.strip()]


def find_fields(data: object, pattern: str, start: FieldPath = ()) -> list[tuple[FieldPath, Any]]:
    """The fields that a pattern such as `spec.rules[].host` leads to, and their values. `*` is each key of a map."""
    found = [(start, data)]
    for step in _steps(pattern):
        below: list[tuple[FieldPath, object]] = []
        for path, value in found:
            if step == "[]":
                below += [((*path, index), item) for index, item in enumerate(get_list(value))]
            elif step == "*":
                below += [((*path, key), item) for key, item in get_map(value).items()]
            elif isinstance(value, dict) and step in value:
                below.append(((*path, step), value[step]))
        if not below:
            return []
        found = below
    return found


def find_strings(data: object, pattern: str, start: FieldPath = ()) -> list[tuple[FieldPath, str]]:
    return [(path, value) for path, value in find_fields(data, pattern, start) if value and isinstance(value, str)]


def first_string(data: object, pattern: str) -> str:
    return next((value for _, value in find_strings(data, pattern)), "")


def all_fields(data: object, path: FieldPath = ()) -> Iterator[tuple[FieldPath, object]]:
    """Every value at any depth that is neither a map nor a list."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from all_fields(value, (*path, key))
    elif isinstance(data, list):
        for index, entry in enumerate(data):
            yield from all_fields(entry, (*path, index))
    else:
        yield path, data


def all_strings(data: object, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    return ((field, value) for field, value in all_fields(data, path) if isinstance(value, str))


@cache
def _steps(pattern: str) -> tuple[str, ...]:
    return tuple(filter(None, pattern.replace("[]", ".[]").split(".")))
