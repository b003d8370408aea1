"""The smallest edits that turn one object into another, none of which counts the items of a list.

Outside lists, a JSON patch can make any edit. Inside one, a replacement must, and it can only set a value of the same
type or add one. Where that is not enough, the map or list around the field is stated whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from gitops_gen.kube.objects import Manifest
from gitops_gen.render import field_paths
from gitops_gen.render.field_paths import NamedPath

CONTAINER_LISTS = ("initContainers", "containers")


class FieldEdit(NamedTuple):
    op: Literal["add", "replace", "remove"]
    path: NamedPath
    value: object = None


def between(old: Manifest, new: Manifest, *, may_add: bool = True, may_remove: bool = False) -> list[FieldEdit]:
    """The options are about the inside of lists. Removing there takes a strategic merge, which not all objects bear."""
    return _Comparison(may_add, may_remove).outside_lists(old, new, ())


def same(one: object, other: object) -> bool:
    """To Python, 1, 1.0 and True are equal; their spellings are not."""
    if one is other or one != other:
        return one is other
    if isinstance(one, dict) and isinstance(other, dict):
        return all(same(value, other[key]) for key, value in one.items() if type(value) is not str)
    if isinstance(one, list) and isinstance(other, list):
        return all(map(same, one, other))
    return isinstance(one, str) or repr(one) == repr(other)


@dataclass
class _Comparison:
    """A method that returns None cannot say the difference at its level, and leaves it to the one above."""

    may_add: bool
    may_remove: bool

    def outside_lists(self, old: object, new: object, path: NamedPath) -> list[FieldEdit]:
        if isinstance(old, dict) and isinstance(new, dict):
            edits = [FieldEdit("remove", (*path, key)) for key in old if key not in new]
            for key, value in new.items():
                if key not in old:
                    edits.append(FieldEdit("add", (*path, key), value))
                elif not same(old[key], value):
                    edits += self.outside_lists(old[key], value, (*path, key))
            return edits
        can_enter = all(field_paths.is_plain_key(str(key)) for key in path)
        if can_enter and isinstance(old, list) and isinstance(new, list) and _holds_maps(old):
            item_edits = self._items(old, new, path)
            if item_edits is not None:
                return item_edits
        return [FieldEdit("replace", path, new)]

    def _inside_list(self, old: object, new: object, path: NamedPath) -> list[FieldEdit] | None:
        if same(old, new):
            return []
        finer = None
        if isinstance(old, dict) and isinstance(new, dict):
            finer = self._fields(old, new, path)
        elif isinstance(old, list) and isinstance(new, list):
            finer = self._items(old, new, path)
        if finer is not None:
            return finer
        # A replacement keeps the type of the field that it overwrites.
        if _type_of(old) is _type_of(new) and _can_be_copied(new):
            return [FieldEdit("replace", path, new)]
        return None

    def _fields(self, old: Manifest, new: Manifest, path: NamedPath) -> list[FieldEdit] | None:
        edits = [FieldEdit("remove", (*path, key)) for key in old if key not in new]
        if edits and not (self.may_remove and _is_container(path)):
            return None
        for key, value in new.items():
            if key in old:
                field_edits = self._inside_list(old[key], value, (*path, key))
            else:
                field_edits = self._new_field(value, (*path, key))
            if field_edits is None or (field_edits and not field_paths.is_plain_key(key)):
                return None
            edits += field_edits
        return edits

    def _new_field(self, value: object, path: NamedPath) -> list[FieldEdit] | None:
        if not self.may_add or not _can_be_copied(value):
            return None
        if path[-1] == "env" and isinstance(value, list):
            return self._items([], value, path)  # one by one, as it will be said once the base has a variable too
        # A new field has no type to keep, so the text "80" would become a number.
        if isinstance(value, str) and not field_paths.is_plain_name(value.replace("/", "a")):
            return None
        return [FieldEdit("add", path, value)]

    def _items(self, old: list[Any], new: list[Any], path: NamedPath) -> list[FieldEdit] | None:
        old_names, new_names = field_paths.names_of(old), field_paths.names_of(new)
        if old_names is not None and new_names:
            named_edits = self._named_items(
                dict(zip(old_names, old, strict=True)), dict(zip(new_names, new, strict=True)), path
            )
            if named_edits is not None:
                return named_edits
        if len(old) == len(new) == 1:
            return self._inside_list(old[0], new[0], (*path, field_paths.ONLY_ITEM))
        return None

    def _named_items(self, old: Manifest, new: Manifest, path: NamedPath) -> list[FieldEdit] | None:
        """An item can only be added at the end. So those that must follow a new one are removed, and added again."""
        kept = _start_in_order(list(new), list(old))
        removed = [name for name in old if name not in kept]
        appended = [name for name in new if name not in kept]
        can_remove = self.may_remove and (_is_container_list(path) or _is_variable_list(path))
        if (appended and not self.may_add) or (removed and not (can_remove and len(kept) >= len(appended))):
            return None
        neighbours = [*old, *new]
        edits = [FieldEdit("remove", (*path, field_paths.ListItem(name, ""))) for name in removed]
        for name in kept:
            if same(old[name], new[name]):
                continue
            step = field_paths.existing_item(path, name, neighbours)
            item_edits = self._inside_list(old[name], new[name], (*path, step)) if step else None
            if item_edits is None:
                return None
            edits += item_edits
        return edits + [
            FieldEdit("add", (*path, field_paths.new_item(name, neighbours)), new[name]) for name in appended
        ]


def _start_in_order(wanted: list[str], present: list[str]) -> list[str]:
    """The longest start of `wanted` that is left of `present` if only some of its items are removed."""
    position = 0
    for count, name in enumerate(wanted):
        if name not in present[position:]:
            return wanted[:count]
        position = present.index(name) + 1
    return wanted


def _holds_maps(items: Sequence[object]) -> bool:
    return bool(items) and isinstance(items[0], dict)


def _type_of(value: object) -> type:
    return next((each for each in (str, dict, list) if isinstance(value, each)), type(value))


def _can_be_copied(value: object) -> bool:
    """A replacement takes an empty source for a missing one."""
    return value not in (None, {}, [])


def _is_container_list(path: NamedPath) -> bool:
    return path[-3:-1] == ("template", "spec") and path[-1] in CONTAINER_LISTS and not field_paths.enters_list(path)


def _is_container(path: NamedPath) -> bool:
    return _is_container_list(path[:-1]) and path[-1] != field_paths.ONLY_ITEM


def _is_variable_list(path: NamedPath) -> bool:
    return path[-1] == "env" and _is_container(path[:-1])
