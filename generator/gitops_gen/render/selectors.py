"""The shortest way to name an object in a patch or a replacement, without reaching any other."""

import re
from collections.abc import Iterable

from gitops_gen.kube.objects import Identity
from gitops_gen.kube.yaml import OneLine

_HASHED = re.compile(r"(.+-)[0-9a-f]{8}")


class Selectors:
    """`present` is all that a selector could reach. `is_complete` is false beside a kustomization of the user's.

    An identity with no name or namespace stands for the object of that kind with any.
    """

    def __init__(self, present: Iterable[Identity], *, is_complete: bool = True) -> None:
        self._is_complete = is_complete
        self._by_kind: dict[str, set[Identity]] = {}
        for identity in present:
            self._by_kind.setdefault(identity.kind, set()).add(identity)

    def for_replacement(self, identity: Identity) -> OneLine:
        """Only Kustomize 5.8 and newer read this as regular expressions, so it is escaped only where it must be."""
        parts = self._parts(identity)
        name = identity.name
        is_literal = not re.search(r"[^\w.:-]", name)
        if not is_literal or any(re.fullmatch(name, other) for other in self._other_names(identity)):
            parts["name"] = _escaped(name)
        return OneLine(parts)

    def for_patch(self, identity: Identity) -> OneLine:
        """Each part is a regular expression."""
        parts = {key: _escaped(value) for key, value in self._parts(identity).items()}
        # A workload's Secret is named for its keys, and a new key should change no overlay.
        hashed = _HASHED.fullmatch(identity.name) if self._is_complete else None
        if hashed and not any(other.startswith(hashed[1]) for other in self._other_names(identity)):
            parts["name"] = f"{_escaped(hashed[1])}.*"
        return OneLine(parts)

    def _parts(self, identity: Identity) -> dict[str, str]:
        parts = identity._asdict()
        if self._is_complete:
            others = self._by_kind.get(identity.kind, set()) - {identity}
            if all(other.group == identity.group for other in others):
                del parts["group"]
            if all(other.name != identity.name for other in others):
                del parts["namespace"]
        return {key: value for key, value in parts.items() if value}

    def _other_names(self, identity: Identity) -> set[str]:
        return {other.name for other in self._by_kind.get(identity.kind, ())} - {identity.name}


def _escaped(text: str) -> str:
    return re.sub(r"([^\w-])", r"\\\1", text)
