"""LimitRanges. They judge pods, so a workload that breaks one is accepted and never gets a pod."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gitops_gen.checks import pods
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import demands
from gitops_gen.checks.hardware.demands import Amounts, shown
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import get_list, get_map, get_quantities, get_str
from gitops_gen.kube.objects import FieldPath, Manifest
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

OUT_OF_RANGE = Rule(
    "limit-range",
    "error",
    "A LimitRange refuses pods and claims outside its bounds. Its default limit also refuses a container that "
    "sets only a larger request.",
    "Set the container's requests and limits within the range.",
)


@check(OUT_OF_RANGE)
def limit_ranges(scope: Scope) -> Iterator[Finding]:
    fleet, by_namespace = fleets.of(scope), defaultdict[str, list[Resource]](list)
    for limit_range in scope.in_cluster("", "LimitRange"):
        by_namespace[limit_range.id.namespace].append(limit_range)

    def ranges(user: Resource) -> list[Resource]:
        return [
            each
            for each in by_namespace[user.id.namespace]
            if fleet.share_a_cluster(fleet.owner[each], fleet.owner[user])
        ]

    for pod in pods.of(scope):
        for limit_range in ranges(pod.owner):
            for at, fault in dict(of_pod(pod, limit_range)).items():
                yield OUT_OF_RANGE.at(pod.owner, f"{limit_range.id} refuses its pods: {fault}", at)
    for claim in scope.judged("", "PersistentVolumeClaim"):
        size = get_quantities(claim.manifest, "spec", "resources", "requests")
        for limit_range in ranges(claim):
            for _, fault in _faults(limit_range, "PersistentVolumeClaim", size, size):
                yield OUT_OF_RANGE.at(claim, f"{limit_range.id} refuses it: {fault}", ("spec", "resources"))


def of_pod(pod: Pod, limit_range: Resource) -> Iterator[tuple[FieldPath, str]]:
    for at, container in pod.containers:
        requests, limits = (get_quantities(container, "resources", side) for side in ("requests", "limits"))
        written = get_quantities(pod.owner.manifest, *at, "resources", "limits")
        for name, fault in _faults(limit_range, "Container", requests, limits):
            yield (*at, "resources", "limits" if name in written else "requests", name), fault
        for name in above_default_limit(pod, at, container):
            request, limit = shown(name, requests[name]), shown(name, limits[name])
            fault = f"the request {request} must be less than or equal to {name} limit of {limit}, its default."
            yield (*at, "resources", "requests", name), f"{fault} Set a limit too."
    for name, fault in _faults(limit_range, "Pod", demands.total(pod), demands.total(pod, "limits")):
        yield demands.field(pod, name), fault


def above_default_limit(pod: Pod, at: FieldPath, container: Manifest) -> list[str]:
    """The resources of which a container requests more than the limit that it was given."""
    requests, limits = (get_quantities(container, "resources", side) for side in ("requests", "limits"))
    written = get_map(pod.owner.manifest, *at, "resources", "limits")
    return [name for name in limits if name not in written and requests.get(name, 0) > limits[name]]


def _faults(limit_range: Resource, kind: str, requests: Amounts, limits: Amounts) -> Iterator[tuple[str, str]]:
    entries: list[Any] = [
        each for each in get_list(limit_range.manifest, "spec", "limits") if get_str(each, "type") == kind
    ]
    for entry in entries:
        for name, least in get_quantities(entry, "min").items():
            if requests.get(name, -1) < least:
                yield name, f"minimum {name} usage per {kind} is {shown(name, least)}. Ask for at least that."
        for name, most in get_quantities(entry, "max").items():
            if name not in limits or max(limits[name], requests.get(name, 0)) > most:
                yield name, f"maximum {name} usage per {kind} is {shown(name, most)}. Set a limit of at most that."
        for name, ratio in get_quantities(entry, "maxLimitRequestRatio").items():
            if not requests.get(name) or not limits.get(name) or limits[name] / requests[name] > ratio:
                yield name, f"{name} max limit to request ratio per {kind} is {float(ratio):g}. Set both, within that."
