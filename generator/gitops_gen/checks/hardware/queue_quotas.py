"""The most that a ClusterQueue can give one job: its own quota, and what it can borrow while all others are idle."""

from fractions import Fraction

from gitops_gen.checks.hardware.demands import Amounts
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_fields, get_list, get_quantities, get_str
from gitops_gen.model.built import Resource

KUEUE = "kueue.x-k8s.io"


def ceiling(scope: Scope, queue: Resource, resource: str, flavor: str | None = None) -> Fraction | None:
    """In one flavor, or in all together. None if the queue does not cover the resource."""
    by_flavor = _quotas_by_flavor(queue, resource)
    flavors = [name for name in by_flavor if flavor in (None, name)]
    if not flavors:
        return None
    total = Fraction()
    for name in flavors:
        quota, lendable = by_flavor[name], _lendable(scope, queue, resource, name)
        total += quota.get("nominalQuota", 0) + min(lendable, quota.get("borrowingLimit", lendable))
    return total


def cohort_of(queue: Resource) -> str:
    """The field is `cohort` in v1beta1."""
    return get_str(queue.manifest, "spec", "cohortName") or get_str(queue.manifest, "spec", "cohort")


def _lendable(scope: Scope, queue: Resource, resource: str, flavor: str) -> Fraction:
    """An upper bound, as the limits between nested cohorts are not followed."""
    total = Fraction()
    for lender in _lenders(scope, queue):
        quota = _quotas_by_flavor(lender, resource).get(flavor, {})
        total += quota.get("lendingLimit", quota.get("nominalQuota", 0))
    return total


def _lenders(scope: Scope, queue: Resource) -> list[Resource]:
    """The other ClusterQueues in its tree of cohorts, and the Cohorts themselves, which may hold quota too."""
    if not cohort_of(queue):
        return []
    cohorts = scope.in_cluster(KUEUE, "Cohort")
    parents = {cohort.id.name: get_str(cohort.manifest, "spec", "parentName") for cohort in cohorts}
    root = _root(cohort_of(queue), parents)
    others = [other for other in scope.in_cluster(KUEUE, "ClusterQueue") if other.id != queue.id]
    lenders = [other for other in others if _root(cohort_of(other), parents) == root]
    return lenders + [cohort for cohort in cohorts if _root(cohort.id.name, parents) == root]


def _root(cohort: str, parents: dict[str, str]) -> str:
    for _ in parents:  # and no further, since they may form a circle
        cohort = parents.get(cohort) or cohort
    return cohort


def _quotas_by_flavor(holder: Resource, resource: str) -> dict[str, Amounts]:
    """Each has `nominalQuota`, and perhaps `borrowingLimit` and `lendingLimit`."""
    found = {}
    for _, flavor in find_fields(holder.manifest, "spec.resourceGroups[].flavors[]"):
        for entry in get_list(flavor, "resources"):
            if get_str(entry, "name") == resource:
                found[get_str(flavor, "name")] = get_quantities(entry)
    return found
