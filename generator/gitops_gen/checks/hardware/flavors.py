"""Which flavor Kueue gives a job. It adds that flavor's labels to the job's selector without looking at any node."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gitops_gen.checks import pods
from gitops_gen.checks.hardware import demands, nodes, queues
from gitops_gen.checks.hardware.nodes import REQUIRED
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references.inventory import inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube import selectors
from gitops_gen.kube.fields import find_fields, get_list, get_map, get_quantities, get_str, get_strings
from gitops_gen.kube.objects import Identity, Manifest
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

WRONG_FLAVOR = Rule(
    "queue-wrong-flavor",
    "error",
    "Kueue takes the first flavor whose own label keys and taints the job does not rule out, and adds its labels to "
    "the job's selector. If those are of other nodes, the job stays Pending. It is a warning if that flavor is taken "
    "only when the right one is full.",
    "Rule the flavor out with a `NotIn` node affinity on its label, or give all flavors the same label key.",
)


class Flavor(NamedTuple):
    name: str
    spec: Manifest
    quotas: dict[str, Any]
    """Its entries in the ClusterQueue, by resource."""

    @property
    def labels(self) -> Manifest:
        return get_map(self.spec, "nodeLabels")


@check(WRONG_FLAVOR, queues.NEVER_ADMITTED)
def assignment(scope: Scope) -> Iterator[Finding]:
    for pod in pods.of(scope):
        if not (queue := queues.queue_of(scope, pod.owner)):
            continue
        for _, group in find_fields(queue.manifest, "spec.resourceGroups[]"):
            asked = demands.total(pod).keys() & set(get_strings(group, "coveredResources"))
            if asked and (flavors := _flavors(scope, pod, group)):
                yield from _assignment(scope, pod, queue, flavors)


def _flavors(scope: Scope, pod: Pod, group: Any) -> list[Flavor]:
    """Empty unless the repository holds them all."""
    found = []
    for entry in get_list(group, "flavors"):
        name = get_str(entry, "name")
        if not (flavor := inventory_of(scope).in_git(pod.owner, Identity(queues.GROUP, "ResourceFlavor", "", name))):
            return []
        quotas = {get_str(each, "name"): each for each in get_list(entry, "resources")}
        found.append(Flavor(name, get_map(flavor.manifest, "spec"), quotas))
    return found


def _assignment(scope: Scope, pod: Pod, queue: Resource, flavors: list[Flavor]) -> Iterator[Finding]:
    at = (*pod.path, "spec", "nodeSelector")
    fitting = [each for each in flavors if _is_tolerated(pod, each) and _is_selected(pod, each)]
    if not fitting:
        message = f"its selector or tolerations rule out every flavor of {queue.id}. Make them agree with one."
        yield queues.NEVER_ADMITTED.at(pod.owner, message, at)
        return
    usable = [each for each in fitting if _has_quota(scope, pod, queue, each)]
    if wrong := next((each for each in usable if _is_of_other_nodes(scope, pod, each, flavors)), None):
        added = ", ".join(f"{key}={value}" for key, value in wrong.labels.items())
        is_first = wrong is usable[0]
        when = "Kueue gives it" if is_first else f'when "{usable[0].name}" is full, Kueue gives it'
        message = (
            f'{when} the flavor "{wrong.name}", and adds {added} to a selector for other nodes. '
            "Rule that label out with a NotIn node affinity."
        )
        yield WRONG_FLAVOR.at(pod.owner, message, at, severity=None if is_first else "warning")


def _is_tolerated(pod: Pod, flavor: Flavor) -> bool:
    tolerations = [*get_list(pod.spec, "tolerations"), *get_list(flavor.spec, "tolerations")]
    for taint in get_list(flavor.spec, "nodeTaints"):
        key, value, effect = (get_str(taint, name) for name in ("key", "value", "effect"))
        is_tolerated = any(selectors.tolerates(each, key, value, effect) for each in tolerations)
        if not is_tolerated and effect != "PreferNoSchedule":
            return False
    return True


def _terms(pod: Pod) -> list[list[Any]]:
    """The pod takes a node that meets all the requirements of any one."""
    selector = selectors.equalities(get_map(pod.spec, "nodeSelector"))
    terms = get_list(pod.spec, "affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
    return [[*selector, *get_list(term, "matchExpressions")] for term in terms] or [selector]


def _is_selected(pod: Pod, flavor: Flavor) -> bool:
    return any(
        all(selectors.satisfies(each, flavor.labels) for each in term if get_str(each, "key") in flavor.labels)
        for term in _terms(pod)
    )


def _has_quota(scope: Scope, pod: Pod, queue: Resource, flavor: Flavor) -> bool:
    """For the whole job, on an idle cluster."""
    count = pod.count or 1 if demands.is_batch(pod) else 1
    for name, wanted in demands.times(count, demands.total(pod)).items():
        if name in flavor.quotas:
            quota = get_quantities(flavor.quotas[name])
            lent = queues.lent(scope, queue, name, flavor.name)
            borrowed = min(lent, quota.get("borrowingLimit", lent))
            if wanted > quota.get("nominalQuota", 0) + borrowed:
                return False
    return True


def _is_of_other_nodes(scope: Scope, pod: Pod, flavor: Flavor, flavors: list[Flavor]) -> bool:
    """The site's pools tell, if the pod aims at one. Else two flavors of one group are taken to share no node."""
    if selected := [node for node in nodes.of(scope) if node.is_selected(pod.spec)]:
        return all(node.meets(selectors.equalities(flavor.labels)) is False for node in selected)
    if _aims_at(pod, flavor):
        return False
    meant = [each for each in flavors if each.labels and _aims_at(pod, each)]
    return bool(meant) and not any(each.labels.items() <= flavor.labels.items() for each in meant)


def _aims_at(pod: Pod, flavor: Flavor) -> bool:
    """Whether the pod itself asks for each of the flavor's labels."""
    for term in _terms(pod):
        asked = {
            get_str(each, "key"): get_strings(each, "values") for each in term if get_str(each, "operator") == "In"
        }
        if all(value in asked.get(key, ()) for key, value in flavor.labels.items()):
            return True
    return False
