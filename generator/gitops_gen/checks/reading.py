"""Reads manifests of any shape. A value of the wrong type counts as absent: the schema check reports it."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from gitops_gen.kube import quantity
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.kube.objects import items as items
from gitops_gen.kube.objects import table as table
from gitops_gen.kube.objects import text as text
from gitops_gen.kube.objects import texts as texts


def whole(data: Any, *path: str | int, default: int = 0) -> int:
    return value if type(value := dig(data, *path)) is int else default


def amounts(data: Any, *path: str | int) -> dict[str, Fraction]:
    """The quantities of a map."""
    found = {}
    for name, value in table(data, *path).items():
        try:
            found[name] = quantity.parse(str(value))
        except ValueError:
            continue
    return found


def annotation(data: Any, key: str) -> str:
    return text(data, "metadata", "annotations", key)


def labels(data: Any) -> Manifest:
    return table(data, "metadata", "labels")


def comma_separated(value: str) -> list[str]:
    return [word for part in value.split(",") if (word := part.strip())]


def find(data: Any, pattern: str, start: FieldPath = ()) -> list[tuple[FieldPath, Any]]:
    """The fields that a pattern such as `spec.rules[].host` leads to, and their values. `*` is each key of a map."""
    found = [(start, data)]
    for step in _steps(pattern):
        if step == "[]":
            found = [((*at, index), item) for at, value in found for index, item in enumerate(items(value))]
        elif step == "*":
            found = [((*at, key), item) for at, value in found for key, item in table(value).items()]
        else:
            found = [((*at, step), value[step]) for at, value in found if isinstance(value, dict) and step in value]
        if not found:
            break
    return found


def find_texts(data: Any, pattern: str, start: FieldPath = ()) -> list[tuple[FieldPath, str]]:
    return [(at, value) for at, value in find(data, pattern, start) if value and isinstance(value, str)]


def first_text(data: Any, pattern: str) -> str:
    return next((value for _, value in find_texts(data, pattern)), "")


def leaves(data: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    """Every string at any depth."""
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))


@cache
def _steps(pattern: str) -> tuple[str, ...]:
    return tuple(filter(None, pattern.replace("[]", ".[]").split(".")))
