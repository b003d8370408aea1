"""What pods ask for, added up as the scheduler and quotas do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from gitops_gen.checks import pods
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import quantity
from gitops_gen.kube.fields import find_fields, get_int, get_list, get_map, get_quantities, get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import Resource

Amounts = dict[str, Fraction]
_PLACEMENT = ("affinity", "nodeSelector", "tolerations", "topologySpreadConstraints")


@lru_cache(maxsize=8192)
def total(pod: Pod, side: str = "requests") -> Amounts:
    """Init containers run one by one, beside the sidecars that started before them. Do not change the result."""
    sidecars: Amounts = {}
    peak: Amounts = {}
    for container in get_list(pod.spec, "initContainers"):
        running = added([sidecars, get_quantities(container, "resources", side)])
        peak |= {name: max(amount, peak.get(name, amount)) for name, amount in running.items()}
        if dig(container, "restartPolicy") == "Always":
            sidecars = running
    steady = added([sidecars, *(get_quantities(each, "resources", side) for each in get_list(pod.spec, "containers"))])
    most = peak | {name: max(amount, peak.get(name, amount)) for name, amount in steady.items()}
    whole_pod = added([most | get_quantities(pod.spec, "resources", side), get_quantities(pod.spec, "overhead")])
    return {name: amount for name, amount in whole_pod.items() if amount > 0}


def added(parts: Iterable[Amounts]) -> Amounts:
    sums: Any = Counter()
    for part in parts:
        sums.update(part)
    return dict(sums)


def times(count: int, each: Amounts) -> Amounts:
    return {name: count * amount for name, amount in each.items()}


def shown(name: str, amount: Fraction) -> str:
    return quantity.text(amount, binary="memory" in name or "storage" in name or "hugepages" in name)


def field(pod: Pod, resource: str) -> FieldPath:
    """Where the pod asks for the most of a resource."""
    asking = [(get_quantities(each, "resources", "requests").get(resource, 0), at) for at, each in pod.containers]
    at = max(asking, key=lambda pair: pair[0], default=(0, pod.path))[1]
    side = "requests" if dig(pod.owner.manifest, *at, "resources", "requests", resource) else "limits"
    return (*at, "resources", side, resource)


def is_batch(pod: Pod) -> bool:
    """Whether it runs to an end."""
    return pod.owner.id.kind.endswith(("Job", "JobSet")) or get_str(pod.spec, "restartPolicy") in ("Never", "OnFailure")


def by_owner(found: Iterable[Pod]) -> dict[Resource, list[Pod]]:
    grouped: dict[Resource, list[Pod]] = {}
    for pod in found:
        grouped.setdefault(pod.owner, []).append(pod)
    return grouped


@lru_cache(maxsize=1)
def with_operators(scope: Scope) -> list[Pod]:
    """The judged pods, and as much of the pods of databases and object stores as decides where they fit."""
    return [*pods.of(scope), *(pod for each in scope.resources for pod in _of_operator(each))]


def _of_operator(owner: Resource) -> Iterator[Pod]:
    def pod(path: FieldPath, count: int, settings: Any, containers: list[Any], labels: dict[str, str]) -> Pod:
        sizes = [get_map(each, "resources") for each in containers]
        spec = {key: value for key in _PLACEMENT if (value := dig(settings, key))}
        spec["containers"] = [
            {
                "resources": {
                    "requests": get_map(each, "limits") | get_map(each, "requests"),
                    "limits": get_map(each, "limits"),
                }
            }
            for each in sizes
        ]
        return Pod(owner, path, count, {"metadata": {"labels": labels}, "spec": spec})

    if owner.id[:2] == ("minio.min.io", "Tenant"):
        for at, pool in find_fields(owner.manifest, "spec.pools[]"):
            labels = {"v1.min.io/tenant": owner.id.name, "v1.min.io/pool": get_str(pool, "name")}
            yield pod(at, get_int(pool, "servers", default=1), pool, [pool], labels)
    elif owner.id.group == "kubedb.com" and (spec := get_map(owner.manifest, "spec", "podTemplate", "spec")):
        count, labels = (
            get_int(owner.manifest, "spec", "replicas", default=1),
            {"app.kubernetes.io/instance": owner.id.name},
        )
        yield pod(("spec", "podTemplate"), count, spec, get_list(spec, "containers"), labels)
