"""The JSON 6902 operations that turn one value into another."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from gitops_gen.kube.objects import Manifest


def operations(old: Any, new: Any, path: str = "") -> Iterator[Manifest]:
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in [*old, *(key for key in new if key not in old)]:
            at = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield {"op": "remove", "path": at}
            elif key not in old:
                yield {"op": "add", "path": at, "value": new[key]}
            else:
                yield from operations(old[key], new[key], at)
    elif _is_named(old) and _is_named(new):
        yield from _named_list(old, new, path)
    elif _is_maps(old) and _is_maps(new) and len(old) == len(new) == 1:
        yield from operations(old[0], new[0], f"{path}/0")
    else:
        yield {"op": "replace", "path": path, "value": new}


def same(one: Any, other: Any) -> bool:
    """To Python, 1, 1.0 and True are equal; their spellings are not."""
    return bool(one == other) and repr(one) == repr(other)


def _is_maps(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_named(value: Any) -> bool:
    return _is_maps(value) and bool(value) and all(isinstance(item.get("name"), str) for item in value)


def _named_list(old: list[Manifest], new: list[Manifest], path: str) -> Iterator[Manifest]:
    """Works from the end, so that indexes hold. Testing the name first fails loudly if the base is reordered."""
    matcher = SequenceMatcher(None, [item["name"] for item in old], [item["name"] for item in new], autojunk=False)
    for tag, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        for index in reversed(range(start, end)):
            if tag == "equal":
                edits = list(operations(old[index], new[new_start + index - start], f"{path}/{index}"))
            else:
                edits = [{"op": "remove", "path": f"{path}/{index}"}]
            if edits:
                yield {"op": "test", "path": f"{path}/{index}/name", "value": old[index]["name"]}
                yield from edits
        for offset, item in enumerate(new[new_start:new_end] if tag != "equal" else ()):
            yield {"op": "add", "path": f"{path}/{start + offset}", "value": item}
