"""What an AppProject permits. Argo CD refuses to sync the rest, and does not see it, so it cannot prune it either."""

import re
from dataclasses import dataclass

from gitops_gen.argocd import globs
from gitops_gen.argocd.destinations import Destination
from gitops_gen.kube.fields import get_list, get_str, get_strings
from gitops_gen.kube.objects import Identity, Manifest

DEFAULT_PROJECT = "default"
"""The project that Argo CD makes itself, which starts out permitting everything."""

_SSH_ADDRESS = re.compile(r"(ssh://)?[^/:]*@[^@]+")
_UNLISTED = "\0"  # stands for any address or name that no entry spells out


def project_of(application: object) -> str:
    return get_str(application, "spec", "project") or DEFAULT_PROJECT


@dataclass
class Permissions:
    spec: Manifest

    def permits_source(self, address: str) -> bool:
        """A negation that does not match permits, so a list of negations permits all the rest."""
        is_permitted = False
        for entry in get_strings(self.spec, "sourceRepos"):
            is_negation = entry.startswith("!")
            pattern = "!" + _normalised(entry[1:]) if is_negation else _normalised(entry)
            if _passes(pattern, _normalised(address), separator="/"):
                is_permitted = True
            elif is_negation:
                return False
        return is_permitted

    def permits_destination(self, cluster: Destination, namespace: str) -> bool | None:
        """None if that depends on the half of the cluster's identity that only Argo CD knows."""
        servers = {cluster.server} if cluster.server else self._candidates("server")
        names = {cluster.name} if cluster.name else self._candidates("name")
        answers = set()
        for server in servers:
            for name in names:
                answers.add(self._permits_exactly(Destination(server, name), namespace))
        return answers.pop() if len(answers) == 1 else None

    def permits_kind(self, identity: Identity) -> bool:
        """Without an allow-list every namespaced kind is permitted, and no cluster-scoped one."""
        scope = "namespace" if identity.namespace else "cluster"
        allow_list, deny_list = f"{scope}ResourceWhitelist", f"{scope}ResourceBlacklist"
        if self._lists(deny_list, identity):
            return False
        if identity.namespace and self.spec.get(allow_list) is None:
            return True
        return self._lists(allow_list, identity)

    def permits_applications_in(self, namespace: str) -> bool:
        """An entry between slashes is a regular expression, which is taken to match."""
        entries = get_strings(self.spec, "sourceNamespaces")
        return any(entry.startswith("/") or globs.matches(entry, namespace) for entry in entries)

    def _candidates(self, field: str) -> set[str]:
        """The values of an unknown `server` or `name` that could each give another answer."""
        listed = {get_str(entry, field).lstrip("!") for entry in get_list(self.spec, "destinations")}
        return (listed - {""}) | {_UNLISTED}

    def _permits_exactly(self, cluster: Destination, namespace: str) -> bool:
        is_permitted = False
        for entry in get_list(self.spec, "destinations"):
            server, name, namespaces = get_str(entry, "server"), get_str(entry, "name"), get_str(entry, "namespace")
            server_passes, name_passes = _passes(server, cluster.server), _passes(name, cluster.name)
            namespace_passes = _passes(namespaces, namespace)
            if (server_passes or name_passes) and namespace_passes:
                is_permitted = True
                continue
            # A negation that matches overrides every other entry, but each field's on its own terms.
            denies_name = name.startswith("!") and not name_passes
            denies_server = server.startswith("!") and not server_passes and namespace_passes
            denies_namespace = namespaces.startswith("!") and not namespace_passes and server_passes
            if denies_name or denies_server or denies_namespace:
                return False
        return is_permitted

    def _lists(self, field: str, identity: Identity) -> bool:
        for entry in get_list(self.spec, field):
            kind_matches = globs.matches(get_str(entry, "kind"), identity.kind)
            group_matches = globs.matches(get_str(entry, "group"), identity.group)
            # Only the lists of cluster-scoped kinds can narrow an entry to a name.
            name_matches = bool(identity.namespace) or globs.matches(get_str(entry, "name") or "*", identity.name)
            if kind_matches and group_matches and name_matches:
                return True
        return False


def _normalised(address: str) -> str:
    """A trailing slash, the scheme and SSH against HTTPS all still tell two addresses apart."""
    address = address.strip().lower()
    if _SSH_ADDRESS.fullmatch(address) and not address.startswith("ssh://"):
        address = address.replace(":", "/", 1)
    # It passes through a URL parser, which escapes braces; so they offer no alternatives here.
    return address.removesuffix(".git").removeprefix("ssh://").replace("{", "%7B").replace("}", "%7D")


def _passes(pattern: str, value: str, separator: str = "") -> bool:
    if pattern.startswith("!"):
        return not globs.matches(pattern[1:], value, separator)
    return pattern == "*" or globs.matches(pattern, value, separator)
