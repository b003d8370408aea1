"""What an AppProject permits, decided as Argo CD decides it, quirks included."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from gitops_gen.kube.fields import get_list, get_str, get_strings
from gitops_gen.kube.objects import Identity, Manifest

_SSH = re.compile(r"(ssh://)?[^/:]*@[^@]+")
_GLOB_PART = re.compile(r"(?s)\*+|\\.|\[!?[^\]]+\]|.")


class Destination(NamedTuple):
    """A cluster. An Application gives one of the two, and Argo CD looks up the other; it is empty where we cannot."""

    server: str
    name: str


@dataclass
class Permissions:
    spec: Manifest

    def source(self, address: str) -> bool:
        """A negation that does not match permits, so a list of negations permits all the rest."""
        address, permitted = normalise(address), False
        for entry in get_strings(self.spec, "sourceRepos"):
            pattern = "!" + normalise(entry[1:]) if entry.startswith("!") else normalise(entry)
            if _passes(pattern, address, "/"):
                permitted = True
            elif entry.startswith("!"):
                return False
        return permitted

    def destination(self, cluster: Destination, namespace: str) -> bool | None:
        """None if that depends on the half of the cluster's identity that only Argo CD knows."""
        entries = get_list(self.spec, "destinations")
        servers, names = (
            [known] if known else {"\0", *(get_str(entry, key).lstrip("!") or "\0" for entry in entries)}
            for key, known in cluster._asdict().items()
        )
        verdicts = {_reaches(entries, Destination(server, name), namespace) for server in servers for name in names}
        return verdicts.pop() if len(verdicts) == 1 else None

    def kind(self, identity: Identity) -> bool:
        """Without an allow-list every namespaced kind is permitted, and no cluster-scoped one."""
        scope = "namespace" if identity.namespace else "cluster"
        allowed, denied = f"{scope}ResourceWhitelist", f"{scope}ResourceBlacklist"
        is_open = bool(identity.namespace) and self.spec.get(allowed) is None
        return (is_open or self._lists(allowed, identity)) and not self._lists(denied, identity)

    def source_namespace(self, namespace: str) -> bool:
        """An entry between slashes is a regular expression, which is taken to match."""
        return any(
            each.startswith("/") or matches(each, namespace) for each in get_strings(self.spec, "sourceNamespaces")
        )

    def _lists(self, key: str, identity: Identity) -> bool:
        return any(
            matches(get_str(entry, "kind"), identity.kind)
            and matches(get_str(entry, "group"), identity.group)
            and (bool(identity.namespace) or matches(get_str(entry, "name") or "*", identity.name))
            for entry in get_list(self.spec, key)
        )


def normalise(address: str) -> str:
    """A trailing slash, the scheme and SSH against HTTPS all still tell two addresses apart."""
    address = address.strip().lower()
    if _SSH.fullmatch(address) and not address.startswith("ssh://"):
        address = address.replace(":", "/", 1)
    # It passes through a URL parser, which escapes braces; so they offer no alternatives here.
    return address.removesuffix(".git").removeprefix("ssh://").replace("{", "%7B").replace("}", "%7D")


def matches(pattern: str, value: str, separator: str = "") -> bool:
    compiled = glob(pattern, separator)
    return bool(compiled and compiled.fullmatch(value))


@lru_cache(maxsize=4096)
def glob(pattern: str, separator: str = "") -> re.Pattern[str] | None:
    """`*` and `?` stop at the separator and `**` does not. None for a malformed pattern, which matches nothing."""
    one, parts, depth = f"[^{separator}]" if separator else ".", [], 0
    for part in _GLOB_PART.findall(pattern):
        if part == "[":
            return None
        if part[0] == "*":
            parts.append(f"{one}*" if part == "*" else ".*")
        elif part[0] == "[":
            members = re.escape(part[1:-1].removeprefix("!")).replace(r"\-", "-", 1)
            parts.append(f"[{'^' * part.startswith('[!')}{members}]")
        elif part == "{" or (depth and part in ",}"):
            parts.append({"{": "(?:", ",": "|", "}": ")"}[part])
            depth += {"{": 1, ",": 0, "}": -1}[part]
        else:
            parts.append(one if part == "?" else re.escape(part[-1]))
    try:
        return re.compile("".join(parts), re.DOTALL)
    except (re.error, RecursionError):
        return None


def _passes(pattern: str, value: str, separator: str = "") -> bool:
    if pattern.startswith("!"):
        return not matches(pattern[1:], value, separator)
    return pattern == "*" or matches(pattern, value, separator)


def _reaches(entries: list[Any], cluster: Destination, namespace: str) -> bool:
    permitted = False
    for entry in entries:
        patterns = [get_str(entry, key) for key in ("server", "name", "namespace")]
        by_server, by_name, in_namespace = map(_passes, patterns, (*cluster, namespace))
        no_server, no_name, no_namespace = (pattern.startswith("!") for pattern in patterns)
        if (by_server or by_name) and in_namespace:
            permitted = True
        elif (
            (no_name and not by_name)
            or (no_server and not by_server and in_namespace)
            or (no_namespace and not in_namespace and by_server)
        ):
            return False
    return permitted
