"""Kueue: a job that its queue can never admit is accepted, and stays suspended."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from gitops_gen.checks import pods
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.hardware import demands
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references.collecting import QUEUE_LABEL
from gitops_gen.checks.references.inventory import inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import (
    all_strings,
    find_fields,
    find_strings,
    get_labels,
    get_list,
    get_map,
    get_quantities,
    get_str,
    get_strings,
)
from gitops_gen.kube.objects import Identity, Manifest, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

NEVER_ADMITTED = Rule(
    "queue-never-admits",
    "error",
    "Kueue admits a job only if its ClusterQueue selects the namespace, covers every resource that it asks for, and "
    "has or can borrow enough for all its pods. Without `namespaceSelector` it admits nobody.",
    "Make the job smaller, or extend the ClusterQueue.",
)
INVALID = Rule(
    "queue-invalid",
    "error",
    "Kueue's webhook refuses a ClusterQueue whose flavors do not list the covered resources in order, or that borrows "
    "or lends without a cohort.",
    "Correct the ClusterQueue as the message says.",
)
GROUP = "kueue.x-k8s.io"


def queue_of(scope: Scope, owner: Resource) -> Resource | None:
    """The ClusterQueue of a workload. A LocalQueue named `default` takes those that name none."""
    if not scope.in_cluster(GROUP, "LocalQueue") or owner.id.kind == "DaemonSet":
        return None
    inventory = inventory_of(scope)
    own = get_str(get_labels(owner.manifest), QUEUE_LABEL) or get_str(
        owner.manifest, "spec", "jobTemplate", "metadata", "labels", QUEUE_LABEL
    )
    local = inventory.in_git(owner, Identity(GROUP, "LocalQueue", owner.id.namespace, own or "default"))
    name = get_str(local and local.manifest, "spec", "clusterQueue")
    return inventory.in_git(owner, Identity(GROUP, "ClusterQueue", "", name))


def flavors(scope: Scope, pod: Pod) -> list[Manifest]:
    """The specs of the flavors that Kueue may give a pod. It adds their labels and tolerations."""
    if not (queue := queue_of(scope, pod.owner)):
        return []
    names = [name for _, name in find_strings(queue.manifest, "spec.resourceGroups[].flavors[].name")]
    found = [inventory_of(scope).in_git(pod.owner, Identity(GROUP, "ResourceFlavor", "", name)) for name in names]
    return [get_map(flavor and flavor.manifest, "spec") for flavor in found]


@check(NEVER_ADMITTED)
def admission(scope: Scope) -> Iterator[Finding]:
    for queue in scope.judged(GROUP, "ClusterQueue"):
        if dig(queue.manifest, "spec", "namespaceSelector") is None:
            message = "without namespaceSelector it admits nobody. Select namespaces, or write {} for all."
            yield NEVER_ADMITTED.at(queue, message, ("spec",))
    for owner, its_pods in demands.by_owner(pods.of(scope)).items():
        if its_queue := queue_of(scope, owner):
            yield from _admission(scope, owner, its_pods, its_queue)


def _admission(scope: Scope, owner: Resource, its_pods: list[Pod], queue: Resource) -> Iterator[Finding]:
    namespace = inventory_of(scope).in_git(owner, Identity("", "Namespace", "", owner.id.namespace))
    if namespace:
        marks = get_labels(namespace.manifest) | {"kubernetes.io/metadata.name": namespace.id.name}
        if not selectors.matches(dig(queue.manifest, "spec", "namespaceSelector"), marks):
            message = f"{queue.id} does not select this namespace. Use the namespace's own queue."
            yield NEVER_ADMITTED.at(owner, message, ("metadata", "labels", QUEUE_LABEL))
    # The pods of a service are admitted one by one.
    sizes = [demands.times(pod.count or 1 if demands.is_batch(pod) else 1, demands.total(pod)) for pod in its_pods]
    for name, wanted in demands.added(sizes).items():
        most, at = _most(scope, queue, name), demands.field(its_pods[0], name)
        if most is None and not _may_be_excluded(scope, name):
            message = f"resource {name} unavailable in {queue.id}. Do without it, or add it to coveredResources."
            yield NEVER_ADMITTED.at(owner, message, at, severity="warning" if scope.fragment else None)
        elif most is not None and wanted > most:
            amounts_shown = f"{demands.shown(name, wanted)}, and {queue.id} can give {demands.shown(name, most)}"
            message = f"insufficient quota for {name}: the whole job asks for {amounts_shown}. Make it smaller."
            yield NEVER_ADMITTED.at(owner, message, at, severity="warning" if scope.fragment else None)


def _most(scope: Scope, queue: Resource, name: str) -> Fraction | None:
    """Over all flavors, with all that it could borrow. None if the queue does not cover the resource."""
    if not (own := _quotas(queue, name)):
        return None
    spare = lent(scope, queue, name)
    borrowed = min(spare, sum((each.get("borrowingLimit", spare) for each in own), Fraction()))
    return sum((each.get("nominalQuota", Fraction()) for each in own), borrowed)


def lent(scope: Scope, queue: Resource, name: str, flavor: str | None = None) -> Fraction:
    """What the others of its cohort can lend of a resource, in one flavor or in all."""
    if not (cohort := _cohort(queue.manifest)):
        return Fraction()
    peers = [each for each in scope.in_cluster(GROUP, "ClusterQueue") if _cohort(each.manifest) == cohort]
    lenders = [each for each in (*peers, *scope.in_cluster(GROUP, "Cohort")) if each is not queue]
    quotas = [quota for lender in lenders for quota in _quotas(lender, name, flavor)]
    return sum((each.get("lendingLimit", each.get("nominalQuota", Fraction())) for each in quotas), Fraction())


def _quotas(holder: Resource, name: str, flavor: str | None = None) -> list[demands.Amounts]:
    found = []
    for _, entry in find_fields(holder.manifest, "spec.resourceGroups[].flavors[]"):
        if flavor in (None, get_str(entry, "name")):
            found += [get_quantities(each) for each in get_list(entry, "resources") if get_str(each, "name") == name]
    return found


def _cohort(queue: Any) -> str:
    return get_str(queue, "spec", "cohortName") or get_str(queue, "spec", "cohort")


def _may_be_excluded(scope: Scope, name: str) -> bool:
    """Kueue's configuration is one string, which may list the start of the name under excludeResourcePrefixes."""
    charts = [chart for each in fleets.of(scope).applications for chart in each.charts if chart.name == "kueue"]
    lists = [
        value.partition("excludeResourcePrefixes")[2] for chart in charts for _, value in all_strings(chart.values)
    ]
    return any(name.partition("/")[0].partition("-")[0] in each for each in lists)


@check(INVALID)
def cluster_queues(scope: Scope) -> Iterator[Finding]:
    for queue in scope.judged(GROUP, "ClusterQueue"):
        seen: set[str] = set()
        for at, group in find_fields(queue.manifest, "spec.resourceGroups[]"):
            covered = get_strings(group, "coveredResources")
            names = [*covered, *(name for _, name in find_strings(group, "flavors[].name"))]
            if repeated := sorted(seen.intersection(names)):
                yield INVALID.at(queue, f'"{repeated[0]}" is in two resource groups. Keep it in one.', at)
            seen.update(names)
            for place, flavor in find_fields(group, "flavors[]", at):
                if [get_str(each, "name") for each in get_list(flavor, "resources")] != covered:
                    message = f"a flavor must list the covered resources in their order. Write {', '.join(covered)}."
                    yield INVALID.at(queue, message, (*place, "resources"))
                for field, quota in (
                    (field, get_quantities(each)) for field, each in find_fields(flavor, "resources[]", place)
                ):
                    if quota.keys() & {"borrowingLimit", "lendingLimit"} and not _cohort(queue.manifest):
                        yield INVALID.at(queue, "only a queue in a cohort can borrow or lend. Set cohortName.", field)
                    elif quota.get("lendingLimit", 0) > quota.get("nominalQuota", 0):
                        yield INVALID.at(queue, "it lends more than its nominalQuota. Lower lendingLimit.", field)
