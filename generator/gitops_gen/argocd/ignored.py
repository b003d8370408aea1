"""An Application's `ignoreDifferences`. Of jq, only paths and `select(.key == value)` are understood."""

import copy
import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from gitops_gen.kube.objects import Identity, Manifest, dig

_TEXT = r'"(?:[^"\\]|\\["\\])*"'
_JQ_STEP = re.compile(
    rf"""[\s|]*(?:\.(?P<bare>\w+)|\.?\[(?P<index>\d+|{_TEXT})\]|\.(?P<quoted>{_TEXT})|(?P<each>\.?\[\])
    |select\(\s*\.(?P<key>[\w.]+)\s*(?P<test>==|!=)\s*(?P<value>{_TEXT}|\d+|true|false)\s*\))\??\s*""",
    re.VERBOSE,
)
_GONE = object()
Place = tuple[Any, Any]  # a map or list, and a key of it


def rules(application: Manifest | None, target: Identity) -> list[Manifest]:
    listed = dig(application, "spec", "ignoreDifferences")
    return [rule for rule in (listed if isinstance(listed, list) else ()) if selects(rule, target)]


def selects(rule: Any, target: Identity) -> bool:
    return (
        fnmatchcase(target.group, str(dig(rule, "group", default="")))
        and fnmatchcase(target.kind, str(dig(rule, "kind", default="")))
        and dig(rule, "name", default="") in ("", target.name)
        and dig(rule, "namespace", default="") in ("", target.namespace)
    )


def listed(rules: list[Manifest], key: str) -> list[str]:
    return [str(each) for rule in rules if isinstance(rule.get(key), list) for each in rule[key]]


def not_understood(rules: list[Manifest]) -> list[str]:
    return [expression for expression in listed(rules, "jqPathExpressions") if _JQ_STEP.sub("", expression)]


def without(manifest: Manifest, rules: list[Manifest]) -> Manifest:
    """A copy that lacks the fields which the rules name by path."""
    if not rules:
        return manifest
    top = {"": copy.deepcopy(manifest)}
    places = [place for pointer in listed(rules, "jsonPointers") for place in _pointed_at((top, ""), pointer)]
    for expression in set(listed(rules, "jqPathExpressions")) - set(not_understood(rules)):
        places += _selected((top, ""), expression)
    for holder, key in places:
        holder[key] = _GONE
    kept: Manifest = _swept(top).get("", {})
    return kept


def _pointed_at(top: Place, pointer: str) -> list[Place]:
    places = [top]
    for step in pointer.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        places = [below for place in places for below in _below(place) if str(below[1]) == key]
    return places


def _selected(top: Place, expression: str) -> list[Place]:
    places = [top]
    for step in _JQ_STEP.finditer(expression):
        if step["key"]:
            wanted, path, equal = json.loads(step["value"], strict=False), step["key"].split("."), step["test"] == "=="
            places = [(holder, key) for holder, key in places if (dig(holder[key], *path) == wanted) == equal]
        else:
            key = step["bare"] or json.loads(step["index"] or step["quoted"] or "null", strict=False)
            places = [below for place in places for below in _below(place) if step["each"] or below[1] == key]
    return places


def _below(place: Place) -> Iterator[Place]:
    value = place[0][place[1]]
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key


def _swept(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _swept(each) for key, each in value.items() if each is not _GONE}
    return [_swept(each) for each in value if each is not _GONE] if isinstance(value, list) else value
