"""Lays one level of the input over another. Each value keeps the line that won."""

from gitops_gen.model.tree import Blank, Items, Map

_APPENDED = ("patches", "manifests")


def merge(under: Map, over: Map, *, in_values: bool = False) -> Map:
    """Maps merge, lists replace and `null` removes. A `null` with nothing to remove stays, for the level below."""
    merged = under.only(*under)
    for key, value in over.items():
        below = under.get(key)
        if key not in under:
            merged.added.add(key)
        elif value is None and below is not None:
            del merged[key]
            continue
        elif isinstance(value, Blank):
            continue
        elif isinstance(value, Map) and isinstance(below, Map):
            value = merge(below, value, in_values=in_values or key == "values")
        elif key in _APPENDED and not in_values and isinstance(value, Items) and isinstance(below, Items):
            value = _joined(below, value)
        merged.put(key, value, over.origins[key])
    return merged


def _joined(*lists: Items) -> Items:
    joined = Items()
    for items in lists:
        joined += items
        joined.origins += items.origins
    return joined
