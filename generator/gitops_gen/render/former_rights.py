"""What an AppProject permitted before this render, and must go on permitting.

Argo CD cannot see an object that its project does not permit. If one commit dropped both, the object would never be
pruned. So the rendered AppProject is read back, and keeps its namespaces and kinds until `render --force`.
"""

from contextlib import suppress
from typing import NamedTuple

from gitops_gen.errors import InputError
from gitops_gen.kube import names, yaml
from gitops_gen.kube.fields import get_list, get_str
from gitops_gen.kube.objects import Manifest, dig
from gitops_gen.render import documents


class Rights(NamedTuple):
    namespaces: frozenset[str] = frozenset()
    kinds: frozenset[str] = frozenset()
    """Cluster-scoped, as `group/Kind`."""

    def note(self) -> str:
        listed = ", ".join([*sorted(self.namespaces), *sorted(kind.lstrip("/") for kind in self.kinds)])
        return listed and (
            f"Permitted only so that Argo CD can prune what was there: {listed}.\n"
            "Once that has synced, `gitops-gen render --force` drops it."
        )


def dropped(rendered: bytes, project: Manifest) -> Rights:
    """What the file's AppProject permits and the new one does not. A wildcard that goes is meant to go."""
    held = _objects_in(rendered)
    before, after = dig(held, "AppProject", "spec"), project["spec"]
    namespaces, kinds = set[str](), set[str]()
    for entry in get_list(before, "destinations"):
        namespace = get_str(entry, "namespace")
        is_for_copies = "ApplicationSet" in held and namespace != "*"
        is_exact = names.is_dns_label(namespace.replace("*", "0", 1) if is_for_copies else namespace)
        if is_exact and get_str(entry, "server") == after["destinations"][0]["server"]:
            namespaces.add(namespace)
    for entry in get_list(before, "clusterResourceWhitelist"):
        kind = f"{get_str(entry, 'group')}/{get_str(entry, 'kind')}"
        if "*" not in kind and entry not in after.get("clusterResourceWhitelist", []):
            kinds.add(kind)
    return Rights(frozenset(namespaces - {entry["namespace"] for entry in after["destinations"]}), frozenset(kinds))


def _objects_in(rendered: bytes) -> dict[str, Manifest]:
    """By kind."""
    with suppress(InputError):  # a conflict, say; `diff` then tells what is left behind
        if documents.is_marked(rendered):
            return {get_str(each, "kind"): each for each in yaml.load_all(rendered)}
    return {}
