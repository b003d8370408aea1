"""What an object needs must come no later than the object: a wave that waits for a later one waits for ever.

Waves order one sync of one Application. They order child Applications only if Argo CD has a health check for that
kind; without one, the children start together and retries sort them out.
"""

from collections.abc import Iterator

from gitops_gen.argocd import argoproj, automation, health
from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.argocd.waves import SyncStep, first_step, is_moved_forward, named_wave
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd.fleet import Fleet
from gitops_gen.checks.references import collecting
from gitops_gen.checks.references.inventory import Provider, inventory_of
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import get_str
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.built import Application, Resource
from gitops_gen.model.findings import Finding

ORDER = Rule(
    "argocd-order",
    "error",
    "An object that needs a CRD, namespace, Secret or PVC of a later wave never gets ready, so that wave never "
    "starts. PreSync hooks run before every wave.",
    "Give what is needed an earlier wave, or its user a later one. Between components and apps, use `needs`.",
)
DRY_RUN = Rule(
    "argocd-dry-run",
    "error",
    "A sync fails at once on a kind that the cluster lacks, so an operator that would register the kind is never "
    "applied.",
    "Add the sync option `SkipDryRunOnMissingResource=true`, and a later wave.",
)
BLOCKING = Rule(
    "argocd-blocking-waves",
    "warning",
    "Each sync of a parent applies all its Applications again and awaits each wave, so one that is sick keeps every "
    "later one from being made or changed.",
    "Give the parent the sync option `ApplyOutOfSyncOnly=true`.",
)
_TARGET_FIELDS = {
    ("autoscaling", "HorizontalPodAutoscaler"): ("spec", "scaleTargetRef"),
    ("keda.sh", "ScaledObject"): ("spec", "scaleTargetRef"),
    ("argoproj.io", "Rollout"): ("spec", "workloadRef"),
    ("flagger.app", "Canary"): ("spec", "targetRef"),
}
_WAVE: FieldPath = ("metadata", "annotations", argoproj.WAVE)


@check(ORDER)
def references(scope: Scope) -> Iterator[Finding]:
    fleet, inventory = fleets.of(scope), inventory_of(scope)
    for reference in collecting.references_in(scope) if fleet.synced else ():
        user = reference.referrer
        is_awaited = health.is_awaited(user.id.group, user.id.kind, fleet.settings)
        # An Ingress gets its address from its controller, with or without its backends.
        is_awaited = is_awaited or (user.id.kind, reference.target.kind) == ("Ingress", "IngressClass")
        if reference.rule.blocks_readiness and is_awaited and dig(user.manifest, "spec", "replicas") != 0:
            yield from _needed_too_early(
                fleet, user, str(reference.target), inventory.providers(reference.target), reference.field
            )


@check(ORDER)
def scaled(scope: Scope) -> Iterator[Finding]:
    """Targets of any kind that `references` does not follow. KEDA's is a Deployment unless it says otherwise."""
    fleet = fleets.of(scope)
    followed = (
        {(reference.referrer, reference.target.name) for reference in collecting.references_in(scope)}
        if fleet.synced
        else set()
    )
    for application in fleet.synced:
        for user in application.resources:
            if not (field := _TARGET_FIELDS.get(user.id[:2])):
                continue
            name, kind = get_str(user.manifest, *field, "name"), get_str(user.manifest, *field, "kind") or "Deployment"
            for target in application.resources if (user, name) not in followed else ():
                if target.id[1:] == (kind, user.id.namespace, name):
                    yield from _needed_too_early(
                        fleet, user, str(target.id), [Provider(target, application)], (*field, "name")
                    )


@check(BLOCKING)
def blocking(scope: Scope) -> Iterator[Finding]:
    fleet = fleets.of(scope)
    if not fleet.waits_for_applications:
        return
    for parent in fleet.synced:
        if SyncOptions(parent.manifest).apply_out_of_sync_only:
            continue
        steps = fleets.steps_of(parent)
        children = [each for each in steps if each.id[:2] == argoproj.APPLICATION and each.id.name != parent.name]
        first, last = min(children, key=steps.__getitem__, default=None), max(steps.values(), default=None)
        if first and last and steps[first] < last:
            resource, path = fleet.declaration(parent)
            message = f'each sync waits for "{first.id.name}" in {steps[first]}, changed or not, before {last}.'
            remedy = "Add the sync option ApplyOutOfSyncOnly=true."
            yield BLOCKING.at(resource, f"{message} {remedy}", (*path, "spec", "syncPolicy"))


@check(ORDER, DRY_RUN)
def foundations(scope: Scope) -> Iterator[Finding]:
    """Namespaces, CRDs and projects. The first object that comes too early stands for the rest of its Application."""
    fleet, inventory = fleets.of(scope), inventory_of(scope)
    for application in fleet.synced:
        earliest_users: dict[str, tuple[SyncStep, Resource, list[Provider]]] = {}
        for resource in application.resources:
            group, kind, namespace, _ = resource.id
            if not (step := first_step(resource.manifest)):
                continue
            # Argo CD may manage its own CRDs, but it was installed with them.
            definitions = [] if kind in argoproj.KINDS else inventory.definitions(group, kind)
            needs = {f"the CRD of {kind}": definitions, f"Namespace/{namespace}": inventory.namespace(namespace)}
            for what, providers in needs.items():
                if providers and (what not in earliest_users or step < earliest_users[what][0]):
                    earliest_users[what] = step, resource, providers
            yield from _fails_dry_run(application, resource, definitions)
        for what, (_, resource, providers) in earliest_users.items():
            yield from _needed_too_early(fleet, resource, what, providers, _WAVE)
        project, declared = fleet.project(application), fleet.declaration(application).resource
        if project and application.parent and fleet.waits_for_applications:
            yield from _needed_too_early(
                fleet, declared, str(project.id), [Provider(project, fleet.owner[project])], _WAVE
            )


def _fails_dry_run(application: Application, resource: Resource, definitions: list[Provider]) -> Iterator[Finding]:
    """Its kind has no CRD in Git: an operator of the same Application registers it."""
    comes_at_run_time = all(each.application is application and each.at_run_time for each in definitions)
    skips_dry_run = SyncOptions(application.manifest, resource.manifest).skip_dry_run
    if definitions and comes_at_run_time and not skips_dry_run and not resource.chart:
        message = f"{definitions[0].maker} registers this kind only once the sync is under way."
        yield DRY_RUN.at(resource, f"{message} Add the sync option SkipDryRunOnMissingResource=true.")


def _needed_too_early(
    fleet: Fleet, user: Resource, what: str, providers: list[Provider], field: FieldPath
) -> Iterator[Finding]:
    """A finding if every source of what the user needs comes after it."""
    orders = []
    for provider in providers:
        source = provider.resource or (provider.application and fleet.declaration(provider.application).resource)
        order = fleet.sync_order(user, source) if source else None
        if not order or not order.other_is_later:
            return
        orders.append((order, provider))
    if not orders:
        return
    (syncing, early, late), provider = orders[0]
    own, theirs = fleet.owner[user], provider.application
    if syncing is not own:
        holder = f'"{theirs.name}"' if theirs and theirs is not syncing else "its parent"
        message = f'"{own.name}" is in {early} and needs {what}, which comes with {holder} in {late}. Sync it later.'
        waits = fleet.waits_for_applications and automation.is_automated(own.manifest) and not own.sample
        yield ORDER.at(user, message, field, severity=None if waits else "warning")
    elif provider.resource and provider.is_in_git and theirs is own and is_moved_forward(*provider.resource.id[:2]):
        if named_wave(provider.resource.manifest) is not None and early.phase == late.phase:
            message = f"it is in {early} and {what} in {late}; Argo CD overrides that order. Correct the waves."
            yield ORDER.at(user, message, field, severity="warning")
    else:
        message = f"it is in {early} and needs {what}, which comes in {late}, so a first sync never gets there."
        yield ORDER.at(user, f"{message} Put it no earlier than what it needs.", field)
