"""The entries of a kustomization's `patches`: JSON patches for fields outside lists, and removals by name.

Strategic merge serves only to remove. It reorders the items that it names, and builds several times more slowly.
"""

from collections.abc import Iterable

from gitops_gen.kube import objects, yaml
from gitops_gen.kube.objects import Manifest
from gitops_gen.kube.yaml import OneLine
from gitops_gen.render import edits, field_paths
from gitops_gen.render.edits import FieldEdit
from gitops_gen.render.field_paths import ListItem, NamedPath

_DELETE = {"$patch": "delete"}
# With a target, Kustomize ignores the name in the patch, but wants one.
_ANY_NAME = "any"


def json_patch(target: OneLine, changes: Iterable[FieldEdit]) -> Manifest:
    operations = []
    for op, path, value in changes:
        operation: Manifest = {"op": op, "path": field_paths.as_json_pointer(path)}
        operations.append(operation if op == "remove" else operation | {"value": value})
    return {"target": target, "patch": yaml.dump_patch(operations)}


def deletion(target: OneLine, manifest: Manifest) -> Manifest:
    return {"target": target, "patch": yaml.dump(_DELETE | _head(manifest))}


def removals(target: OneLine, manifest: Manifest, paths: list[NamedPath]) -> Manifest:
    """Takes containers, their fields and their variables from a workload."""
    start = next(index for index, step in enumerate(paths[0]) if step in edits.CONTAINER_LISTS)
    pod_path = paths[0][:start]
    pod: dict[str, dict[str | None, Manifest]] = {}
    for path in paths:
        list_name, container, *rest = path[start:]
        assert isinstance(list_name, str)
        assert isinstance(container, ListItem)
        if list_name not in pod:
            # Every container is named, which keeps their order.
            present = field_paths.get(manifest, (*pod_path, list_name))
            assert isinstance(present, list)
            pod[list_name] = {each["name"]: {"name": each["name"]} for each in present}
        patch = pod[list_name][container.name]
        if not rest:
            patch |= _DELETE
        elif isinstance(rest[-1], ListItem):
            patch.setdefault("env", []).append(OneLine(name=rest[-1].name, **_DELETE))
        else:
            patch[str(rest[-1])] = None
    body: Manifest = {list_name: list(containers.values()) for list_name, containers in pod.items()}
    for key in reversed(pod_path):
        body = {str(key): body}
    return {"target": target, "patch": yaml.dump(_head(manifest) | body)}


def merged(patches: Iterable[Manifest]) -> list[Manifest]:
    """One entry for all objects of a kind that get the same patch."""
    entries: dict[tuple[str, str], Manifest] = {}
    for patch in patches:
        target = patch["target"]
        but_name = repr({key: value for key, value in target.items() if key != "name"})
        first = entries.setdefault((but_name, patch["patch"]), patch)
        if first is not patch:
            first["target"]["name"] += f"|{target['name']}"
    return list(entries.values())


def _head(manifest: Manifest) -> Manifest:
    head = objects.make(manifest["apiVersion"], manifest["kind"], _ANY_NAME)
    return head | {"metadata": OneLine(head["metadata"])}
