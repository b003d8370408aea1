"""The pods that a scope's objects would make, as the API server would admit them.

A template is not what gets scheduled: a missing request becomes the limit, LimitRanges fill in the rest, and a
RuntimeClass adds its own placement. Quotas, policies and the scheduler all see the result.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gitops_gen.checks import train_jobs
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import get_int, get_list, get_map
from gitops_gen.kube.objects import POD_TEMPLATES, FieldPath, Manifest, compact, dig
from gitops_gen.model.built import Resource

_CONTAINER_LISTS = ("containers", "initContainers")
# They hold templates, or parts of one, from which no pod is made as it stands.
_NO_PODS = {"ClusterTrainingRuntime", "ConfigMap", "CustomResourceDefinition", "PodTemplate", "TrainingRuntime"}


@dataclass(eq=False)
class Pod:
    owner: Resource
    path: FieldPath
    """Of the template in the owner; `(*path, "spec", "nodeSelector")` is a finding's field."""
    count: int | None
    """How many run at once. None for one on each node."""
    manifest: Manifest
    """A whole v1 Pod with the owner's name and namespace. It shares data with the owner, so never change it."""

    @property
    def spec(self) -> Manifest:
        spec: Manifest = self.manifest["spec"]
        return spec

    @property
    def containers(self) -> list[tuple[FieldPath, Manifest]]:
        """Init containers too, each with its field in the owner. Their requests and limits are always maps."""
        return [
            ((*self.path, "spec", key, index), container)
            for key in _CONTAINER_LISTS
            for index, container in enumerate(self.spec.get(key, ()))
        ]


@lru_cache(maxsize=1)
def of(scope: Scope) -> list[Pod]:
    """One for each pod template of the judged objects."""
    return admitted(scope, scope.resources)


def admitted(scope: Scope, resources: list[Resource]) -> list[Pod]:
    """The same for any objects in the scope's cluster."""
    defaults = _limit_range_defaults(scope)
    runtimes = {each.id.name: each.manifest for each in scope.in_cluster("node.k8s.io", "RuntimeClass")}
    found = []
    for owner in resources:
        made = [(path, dig(owner.manifest, *path), count) for path, count in _templates(owner)]
        if owner.id[:2] == (train_jobs.GROUP, "TrainJob"):
            made = [(("spec", "trainer"), *each) for each in train_jobs.templates(scope, owner)]
        for path, template, count in made:
            if not isinstance(spec := dig(template, "spec"), dict):
                continue
            spec = _with_resources(spec, defaults[owner.id.namespace])
            spec["serviceAccountName"] = spec.get("serviceAccountName") or spec.get("serviceAccount") or "default"
            if runtime := runtimes.get(str(spec.get("runtimeClassName"))):
                spec |= _placement(spec, runtime)
            metadata = get_map(template, "metadata") | {"name": owner.id.name, "namespace": owner.id.namespace}
            found.append(
                Pod(owner, path, count, {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
            )
    return found


def _templates(owner: Resource) -> Iterator[tuple[FieldPath, int | None]]:
    spec, kind = owner.manifest.get("spec"), owner.id.kind
    if (path := POD_TEMPLATES.get((owner.id.group, kind))) is not None:
        if kind in ("Job", "CronJob"):
            yield path, _parallelism(dig(owner.manifest, *path[:-1]))
        else:
            yield path, None if kind == "DaemonSet" else _number(spec, "replicas")
    elif kind == "JobSet":
        for index, job in enumerate(get_list(spec, "replicatedJobs")):
            count = _number(job, "replicas") * _parallelism(dig(job, "template", "spec"))
            yield ("spec", "replicatedJobs", index, "template", "spec", "template"), count
    elif kind not in _NO_PODS:
        yield from _whole_templates(spec, ("spec",))


def _whole_templates(data: Any, path: FieldPath) -> Iterator[tuple[FieldPath, int]]:
    """In kinds such as PyTorchJob, RayCluster and Rollout. Without images, it only amends an operator's own pod."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        containers = get_list(value, "spec", "containers") if str(key).endswith("emplate") else []
        if containers and all(dig(container, "image") for container in containers):
            yield (*path, key), _number(data, "replicas")
        elif isinstance(value, dict | list):
            yield from _whole_templates(value, (*path, key))


def _parallelism(job: Any) -> int:
    parallelism = _number(job, "parallelism")
    return min(parallelism, _number(job, "completions", parallelism))


def _limit_range_defaults(scope: Scope) -> dict[str, Manifest]:
    """By namespace. A range's `default` itself defaults to `max`, and its `defaultRequest` to that, or else `min`."""
    defaults: dict[str, Manifest] = defaultdict(lambda: {"requests": {}, "limits": {}})
    for limit_range in scope.in_cluster("", "LimitRange"):
        for item in get_list(limit_range.manifest, "spec", "limits"):
            if dig(item, "type") == "Container":
                limits = get_map(item, "max") | get_map(item, "default")
                own = defaults[limit_range.id.namespace]
                own["limits"] = limits | own["limits"]
                own["requests"] = get_map(item, "min") | limits | get_map(item, "defaultRequest") | own["requests"]
    return defaults


def _with_resources(spec: Manifest, defaults: Manifest) -> Manifest:
    def complete(container: Any) -> Manifest:
        own = get_map(container, "resources")
        requests = defaults["requests"] | get_map(own, "limits") | get_map(own, "requests")
        limits = defaults["limits"] | get_map(own, "limits")
        return get_map(container) | {"resources": own | {"requests": requests, "limits": limits}}

    return spec | {key: [complete(each) for each in get_list(spec, key)] for key in _CONTAINER_LISTS if key in spec}


def _placement(spec: Manifest, runtime: Manifest) -> Manifest:
    return compact(
        {
            "nodeSelector": get_map(runtime, "scheduling", "nodeSelector") | get_map(spec, "nodeSelector"),
            "tolerations": get_list(spec, "tolerations") + get_list(runtime, "scheduling", "tolerations"),
            "overhead": get_map(runtime, "overhead", "podFixed"),
        }
    )


def _number(data: Any, key: str, default: int = 1) -> int:
    return max(get_int(data, key, default=default), 0)
