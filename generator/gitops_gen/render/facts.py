"""An overlay's `facts.yaml`: each value once, in an object that is never built. `replacements` copy it to its fields.

It is not a ConfigMap, since it holds numbers, maps and lists too, and no patch for ConfigMaps should reach it.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.kube.yaml import OneLine
from gitops_gen.render import edits, field_paths
from gitops_gen.render.edits import FieldEdit
from gitops_gen.render.field_paths import ListItem, NamedPath

FILE, KIND = "facts.yaml", "OverlayFacts"
ENVIRONMENT, OVERRIDES, REVIEW_COPY = "environment", "overrides", "reviewCopy"
"""Its sections."""


@dataclass
class Fact:
    key: str
    value: object
    places: list[tuple[OneLine, FieldEdit]] = field(default_factory=list)
    """Each with the selector of its object."""


def collect(changes: list[tuple[OneLine, FieldEdit]], *, by_value: bool = False) -> list[Fact]:
    """Fields with the same name and value share a fact. With `by_value`, the value is enough."""
    found: list[Fact] = []
    # Facts are applied in their order, and the items that one list gains must keep theirs.
    next_free: dict[tuple[str, NamedPath], int] = {}
    for selector, edit in changes:
        key, parent = _key(edit.path), (repr(selector), edit.path[:-1])
        start = next_free.get(parent, 0) if edit.op == "add" else 0
        index = len(found)
        for candidate in range(start, len(found)):
            if (by_value or found[candidate].key == key) and edits.same(found[candidate].value, edit.value):
                index = candidate
                break
        if index == len(found):
            found.append(Fact(key, edit.value))
        found[index].places.append((selector, edit))
        if edit.op == "add":
            next_free[parent] = index + 1
    _make_keys_unique(found)
    return found


def manifest(environment: str | None, sections: dict[str, list[Fact]]) -> Manifest:
    marks = {"config.kubernetes.io/local-config": "true"}
    values = {section: {fact.key: fact.value for fact in found} for section, found in sections.items()}
    head = objects.make("gitops-gen.local/v1", KIND, "facts", annotations=marks)
    return head | compact({ENVIRONMENT: environment, **values})


def replacements(sections: dict[str, list[Fact]]) -> list[Manifest]:
    entries = []
    for section, found in sections.items():
        for fact in found:
            places = []
            for selector, edit in fact.places:
                places.append((selector, edit.path, {"create": True} if edit.op == "add" else {}))
            entries.append(replacement(f"{section}.{fact.key}", places))
    return entries


def replacement(source: str, places: list[tuple[OneLine, NamedPath, Manifest]]) -> Manifest:
    """A place is a selector, a path in the selected objects, and Kustomize's options for it."""
    targets: dict[str, Manifest] = {}
    for selector, path, options in places:
        empty = {"select": selector, "fieldPaths": []} | compact({"options": OneLine(options)})
        target = targets.setdefault(repr((selector, options)), empty)
        target["fieldPaths"].append(field_paths.as_field_path(path))
    return {"source": OneLine(kind=KIND, fieldPath=source), "targets": list(targets.values())}


def _key(path: NamedPath) -> str:
    """What a reader would call the field: a variable by its name, and a limit apart from a request."""
    steps = [step.name if isinstance(step, ListItem) else step for step in path]
    words = [step for step in steps if step]
    if words[-1] == "value" and len(words) > 1:
        words.pop()
    is_vague = words[-1] == "name" or words[-2:-1] in (["limits"], ["requests"])
    key = re.sub(r"[^A-Za-z0-9_-]+", "-", "-".join(words[-2:]) if is_vague else words[-1])
    return key if field_paths.is_plain_key(key) else f"_{key}"


def _make_keys_unique(found: list[Fact]) -> None:
    uses = Counter(fact.key for fact in found)
    taken = {key for key, count in uses.items() if count == 1}
    for fact in found:
        if uses[fact.key] == 1:
            continue
        owner = re.sub(r"[^A-Za-z0-9_-]+", "-", fact.places[0][0].get("name", ""))
        stem = key = f"{fact.key}-of-{owner}"
        count = 1
        while key in taken:
            count += 1
            key = f"{stem}-{count}"
        taken.add(key)
        fact.key = key
