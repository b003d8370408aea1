"""Paths into an object that name a list's items, so that they stay true when the list gains or loses others.

A JSON patch can only count items. Kustomize's `replacements` can name them, within the limits that are kept here.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Manifest


class ListItem(NamedTuple):
    """A step into a list."""

    name: str | None
    selector: str
    """As a replacement's field path spells it."""


ONLY_ITEM = ListItem(None, "*")
NamedPath = tuple[str | ListItem, ...]

_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_./-]*")
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")


def is_plain_key(key: str) -> bool:
    """A field path takes a number for an index, and has no way to quote most punctuation."""
    return bool(_PLAIN_KEY.fullmatch(key))


def is_plain_name(name: str) -> bool:
    """Kustomize compares a name as YAML spells it, so one that needs quotes is never found."""
    return bool(_PLAIN_NAME.fullmatch(name)) and isinstance(yaml.resolve(name.lower()), str)


def names_of(items: list[Any]) -> list[str] | None:
    """None unless every item has a name of its own."""
    names = [item.get("name") if isinstance(item, dict) else None for item in items]
    texts = [name for name in names if isinstance(name, str)]
    return texts if len(set(texts)) == len(items) else None


def existing_item(list_path: NamedPath, name: str, neighbours: Iterable[str]) -> ListItem | None:
    """None if the item cannot be named. To Kustomize the name is a regular expression, found anywhere in a name."""
    if not is_plain_name(name):
        return None
    others = [other for other in neighbours if other != name]
    if any(re.fullmatch(name, other) for other in others):
        return None
    # A variable is always anchored, or adding SQL_LOG_LEVEL would change the path of LOG_LEVEL.
    if list_path[-1] == "env" or any(re.search(name, other) for other in others):
        return ListItem(name, f"[name=^{name}$]")
    return ListItem(name, f"[name={name}]")


def new_item(name: str, neighbours: Iterable[str]) -> ListItem:
    """Kustomize appends an item if its selector finds none. The item is then overwritten, name and all."""
    selector = name if is_plain_name(name) else "item"
    others = [other for other in neighbours if other != name]
    while any(re.search(selector, other) for other in others):
        selector = f"new-{selector}"
    return ListItem(name, f"[name={selector}]")


def enters_list(path: NamedPath) -> bool:
    return any(isinstance(step, ListItem) for step in path)


def as_field_path(path: NamedPath) -> str:
    steps = []
    for step in path:
        if isinstance(step, ListItem):
            steps.append(step.selector)
        else:
            steps.append(f"[{step}]" if "." in step else step)
    return ".".join(steps)


def as_json_pointer(path: NamedPath) -> str:
    """For a path that enters no list."""
    return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in path)


def get(manifest: Manifest, path: NamedPath) -> object:
    """None if the object has no such field."""
    value: object = manifest
    for step in path:
        if isinstance(step, ListItem):
            index = _index(value, step) if isinstance(value, list) else None
            if index is None or not isinstance(value, list):
                return None
            value = value[index]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


def with_value(data: Any, path: Sequence[str | int | ListItem], value: object) -> Any:
    """A copy with another value in a field that exists. What lies off the path is shared."""
    if not path:
        return value
    step = path[0]
    key = _index(data, step) if isinstance(step, ListItem) else step
    copy = data.copy()
    copy[key] = with_value(data[key], path[1:], value)
    return copy


def _index(items: list[Any], step: ListItem) -> int | None:
    if step.name is None:
        return 0 if len(items) == 1 else None
    names = names_of(items) or []
    return names.index(step.name) if step.name in names else None
