"""The input as read: maps and lists that know the line of each entry, and scalars as they were typed."""

from typing import Any

from gitops_gen.errors import Origin
from gitops_gen.kube.objects import FieldPath


class Map(dict[str, Any]):
    def __init__(self) -> None:
        self.origins: dict[str, Origin] = {}
        self.added: set[str] = set()
        """After a merge: the keys that the upper layer brought, with nothing beneath them."""

    def put(self, key: str, value: Any, origin: Origin) -> None:
        self[key] = value
        self.origins[key] = origin

    def only(self, *keys: str) -> "Map":
        kept = Map()
        for key in self:
            if key in keys:
                kept.put(key, self[key], self.origins[key])
        return kept

    def without(self, *keys: str) -> "Map":
        return self.only(*(key for key in self if key not in keys))

    def map(self, key: str) -> "Map":
        """The map under a key; empty if there is none."""
        value = self.get(key)
        return value if isinstance(value, Map) else Map()


class Blank(Map):
    """A key with nothing after its colon. It names a thing; unlike `null` it removes nothing."""


class Items(list[Any]):
    def __init__(self) -> None:
        self.origins: list[Origin] = []

    def put(self, value: Any, origin: Origin) -> None:
        self.append(value)
        self.origins.append(origin)


class Plain(str):
    """A scalar typed without quotes. It stays text until a setting's type asks for a number or a switch."""


def locate(tree: Any, path: FieldPath, default: Origin) -> tuple[Origin, int]:
    """The line that set the longest existing start of a path, and how many steps that start has."""
    origin = default
    for depth, step in enumerate(path):
        in_map = isinstance(tree, Map) and step in tree
        if not (in_map or (isinstance(tree, Items) and step in range(len(tree)))):
            return origin, depth
        origin, tree = tree.origins[step], tree[step]
    return origin, len(path)
