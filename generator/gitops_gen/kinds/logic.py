"""The questions about a kind that no field path answers. A module in `groups/` answers them for its API group."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from gitops_gen.kinds import groups
from gitops_gen.kube.objects import FieldPath, Identity, Manifest

Refusals = Iterator[tuple[FieldPath, str]]
"""Each is a field of the spec, and a message that says what is wrong and then what to do."""
Neighbours = Callable[[str, str], Iterable[Manifest]]
"""Gives the cluster's objects of a group and kind."""


@dataclass(frozen=True)
class KindLogic:
    refusals: Callable[[Manifest], Refusals] | None = None
    """What the operator refuses in a spec that fits the CRD."""
    references: Callable[[Manifest], Iterable[tuple[FieldPath, Identity]]] | None = None
    creates: Callable[[Manifest], Iterable[Identity]] | None = None
    secret_keys: Callable[[Manifest], set[str] | None] | None = None
    """From the spec, all keys of the Secret that it makes. None if they cannot be known."""
    may_have_key: Callable[[Manifest, str], bool] | None = None
    """From the spec: false only if that Secret surely lacks the key."""
    pods: Callable[[Manifest, Neighbours], list[tuple[Manifest, int]]] | None = None
    """Pod templates and their counts, where other objects have a say. They replace what `pods` says."""


_NONE = KindLogic()


@cache
def of(group: str, kind: str) -> KindLogic:
    module = group.replace(".", "_").replace("-", "_") or "core"
    if module not in _modules():
        return _NONE
    by_kind: dict[str, KindLogic] = importlib.import_module(f"{groups.__name__}.{module}").LOGIC
    return by_kind.get(kind, _NONE)


@cache
def _modules() -> set[str]:
    return {module.name for module in pkgutil.iter_modules(groups.__path__)}
