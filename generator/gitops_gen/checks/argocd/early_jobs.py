"""Hooks, and other Jobs that a sync waits for, which need something of a later step without referring to it.

`order` follows a pod's references. A role or a CRD is needed by what the pod does, and that shows only in the rights
that it is given and in its script. Each sync after the first hides such a fault.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gitops_gen.argocd import automation
from gitops_gen.argocd.hooks import is_hook, runs_in_a_sync
from gitops_gen.checks import kubectl_calls, pods
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd.fleet import Fleet
from gitops_gen.checks.pods import Pod
from gitops_gen.checks.references.inventory import Inventory, inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import get_list, get_str, get_strings
from gitops_gen.kube.objects import Identity, Manifest, defined_kind, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

TOO_EARLY = Rule(
    "argocd-job-too-early",
    "error",
    "A hook or Job that needs a role or a CRD of a later phase or wave fails the first sync, so it never comes. "
    "Argo CD runs Helm's pre-install and pre-upgrade hooks before it applies the chart's CRDs.",
    "Run it later, or apply what it needs no later than it. In a chart, turn the hook off, or turn on the one that "
    "installs the CRDs.",
)
_RBAC, _CRDS = "rbac.authorization.k8s.io", "customresourcedefinitions"
_CRD_WORDS = {"crd", "crds", "customresourcedefinition", _CRDS}


class Grant(NamedTuple):
    """Rights that a binding gives to an account."""

    binding: Resource
    role: Resource | None
    """None if the repository does not hold it."""


@check(TOO_EARLY)
def too_early(scope: Scope) -> Iterator[Finding]:
    fleet, everything = fleets.of(scope), pods.of(scope)
    jobs = [pod for pod in everything if _is_awaited_job(fleet, pod.owner)]
    if not jobs:
        return
    grants = _grants(scope, inventory_of(scope))
    installers = [job for job in jobs if _installs_crds(job, grants.get(_account(job), []))]
    for job in jobs:
        own = [] if job.spec.get("automountServiceAccountToken") is False else grants.get(_account(job), [])
        others = [pod for pod in everything if pod is not job and _account(pod) == _account(job)]
        # An account that later pods share may have its rights for them.
        is_for_job = not any(_comes_after(fleet, pod.owner, job.owner) for pod in others)
        yield from _late_rights(fleet, job, own, is_for_job)
        if own and not _handles_crds(job, own) and not any(_ends_before(fleet, each, job) for each in installers):
            yield from _late_crds(scope, job, own if is_for_job else [])


def _is_awaited_job(fleet: Fleet, resource: Resource) -> bool:
    is_job = resource.id[:2] == ("batch", "Job") or (resource.id.kind == "Pod" and is_hook(resource.manifest))
    return is_job and fleet.owner[resource].manifest is not None and runs_in_a_sync(resource.manifest)


def _account(pod: Pod) -> tuple[str, str]:
    return pod.owner.id.namespace, str(pod.spec["serviceAccountName"])


def _grants(scope: Scope, inventory: Inventory) -> dict[tuple[str, str], list[Grant]]:
    """By the namespace and name of the ServiceAccount."""
    found: dict[tuple[str, str], list[Grant]] = {}
    for binding in (*scope.in_cluster(_RBAC, "RoleBinding"), *scope.in_cluster(_RBAC, "ClusterRoleBinding")):
        kind, name = (get_str(binding.manifest, "roleRef", key) for key in ("kind", "name"))
        role = inventory.in_git(binding, Identity(_RBAC, kind, binding.id.namespace if kind == "Role" else "", name))
        for subject in get_list(binding.manifest, "subjects"):
            if get_str(subject, "kind") == "ServiceAccount":
                account = get_str(subject, "namespace") or binding.id.namespace, get_str(subject, "name")
                found.setdefault(account, []).append(Grant(binding, role))
    return found


def _comes_after(fleet: Fleet, needed: Resource | None, job: Resource) -> bool:
    """Whether a first sync applies it only once the job has succeeded."""
    order = fleet.sync_order(job, needed) if needed else None
    if not order or not order.other_is_later:
        return False
    own = fleet.owner[job]
    return order.application is own or (fleet.waits_for_applications and automation.is_automated(own.manifest))


def _finding(fleet: Fleet, job: Pod, reason: str, needed: Resource, remedy: str) -> Finding:
    order = fleet.sync_order(job.owner, needed)
    assert order
    syncing, early, late = order
    subject = "it" if syncing is fleet.owner[job.owner] else f'its Application "{fleet.owner[job.owner].name}"'
    message = f"{reason}, which comes in {late}, but {subject} is in {early}, so a first sync never gets there."
    return TOO_EARLY.at(job.owner, f"{message} {remedy}")


def _late_rights(fleet: Fleet, job: Pod, grants: list[Grant], is_for_job: bool) -> Iterator[Finding]:
    late = []
    for grant in grants:
        for needed in (grant.binding, grant.role):
            if needed and _comes_after(fleet, needed, job.owner):
                late.append(needed)
                break
    has_no_rights = len(late) == len(grants)
    if late and (is_for_job or (has_no_rights and kubectl_calls.of(job))):
        yield _finding(fleet, job, f"its account needs {late[0].id}", late[0], "Apply that no later than the job.")


def _rules(grants: list[Grant]) -> list[Manifest]:
    return [rule for grant in grants if grant.role for rule in get_list(grant.role.manifest, "rules")]


def _crd_verbs(grants: list[Grant]) -> set[str]:
    """What the roles permit on CRDs by name. A wildcard says nothing of what a job is for."""
    return {
        verb
        for rule in _rules(grants)
        if _CRDS in get_strings(rule, "resources")
        for verb in get_strings(rule, "verbs")
    }


def _handles_crds(job: Pod, grants: list[Grant]) -> bool:
    """Such a job installs the CRD that it needs, or does without."""
    calls = kubectl_calls.of(job)
    return bool(_crd_verbs(grants)) or any(call.verb == "apply" or call.resources & _CRD_WORDS for call in calls)


def _installs_crds(job: Pod, grants: list[Grant]) -> bool:
    by_script = any(call.verb in ("apply", "create") and not call.resources for call in kubectl_calls.of(job))
    return by_script or bool({"create", "*"} & _crd_verbs(grants))


def _ends_before(fleet: Fleet, installer: Pod, job: Pod) -> bool:
    """In the same step, that is so only for a job that tries again."""
    order = fleet.sync_order(installer.owner, job.owner)
    if not order or fleet.owner[installer.owner] is not fleet.owner[job.owner]:
        return False
    if job.owner.id.kind == "Job":
        retries = dig(job.owner.manifest, "spec", "backoffLimit") != 0
    else:
        retries = job.spec.get("restartPolicy") != "Never"
    return order.other_is_later or (order.step == order.other_step and retries)


def _late_crds(scope: Scope, job: Pod, grants: list[Grant]) -> Iterator[Finding]:
    fleet, inventory = fleets.of(scope), inventory_of(scope)
    asked_for = {resource for call in kubectl_calls.of(job) for resource in call.resources}
    for crd in scope.in_cluster("apiextensions.k8s.io", "CustomResourceDefinition"):
        group, kind = defined_kind(crd.manifest)
        plural = get_str(crd.manifest, "spec", "names", "plural")
        in_script = bool({plural, kind.lower(), crd.id.name} & asked_for)
        if not in_script and not any(_names(rule, group, plural) for rule in _rules(grants)):
            continue
        # Argo CD moves a CRD forward to the first object of its kind in the same sync.
        instances = [each for each in scope.in_cluster(group, kind) if fleet.owner[each] is fleet.owner[crd]]
        sources = [crd, *(each.resource for each in inventory.definitions(group, kind)), *instances]
        if all(_comes_after(fleet, source, job.owner) for source in sources):
            reason = f"its {'script' if in_script else 'role'} names {kind}, so it needs {crd.id}"
            yield _finding(fleet, job, reason, crd, "Have the CRD installed earlier, or turn the job off.")
            return


def _names(rule: Manifest, group: str, plural: str) -> bool:
    return group in get_strings(rule, "apiGroups") and not {plural, "*"}.isdisjoint(get_strings(rule, "resources"))
