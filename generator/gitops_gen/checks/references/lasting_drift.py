"""Fields that the cluster writes and each sync takes away again, so that a healthy Application is never in sync."""

import copy
from collections.abc import Iterator

from gitops_gen.argocd import argoproj, compare_options, ignored
from gitops_gen.argocd.hooks import is_compared
from gitops_gen.argocd.ignored import GENERATION
from gitops_gen.argocd.settings import IGNORE_DIFFERENCES_PREFIX
from gitops_gen.argocd.sync_options import SyncOptions
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd.fleet import Fleet
from gitops_gen.checks.references import webhook_trust
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kinds.description import OperatorField
from gitops_gen.kube.fields import find_fields, get_str
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding

DRIFTS = Rule(
    "operator-field-drifts",
    "error",
    "An operator writes a field where Git has its own say. The Application stays OutOfSync, and self-heal and the "
    "operator undo each other for ever.",
    "List the field under the Application's `ignoreDifferences`, with `RespectIgnoreDifferences=true`.",
)


@check(DRIFTS)
def added_fields(scope: Scope) -> Iterator[Finding]:
    """One finding for each object."""
    fleet = fleets.of(scope)
    for resource in scope.resources:
        fields = scope.kinds.of(resource.manifest).operator_fields
        if fields and _is_compared(fleet, resource):
            found = [finding for field in fields for finding in _added(fleet, resource, field)]
            yield from found[:1]


@check(DRIFTS)
def injected_bundles(scope: Scope) -> Iterator[Finding]:
    fleet, seen = fleets.of(scope), set()
    for resource, at, config in webhook_trust.clients(scope):
        if resource in seen or not get_str(config, "caBundle") or not webhook_trust.is_injected(resource):
            continue
        if _is_compared(fleet, resource) and not _is_ignored(fleet, resource, resource.manifest, (*at, "caBundle")):
            seen.add(resource)
            message = "an injector replaces this caBundle, so the object never matches Git. Remove it, or ignore it."
            yield DRIFTS.at(resource, message, (*at, "caBundle"))


def _added(fleet: Fleet, resource: Resource, field: OperatorField) -> Iterator[Finding]:
    for at, parent in find_fields(resource.manifest, field.at):
        if not isinstance(parent, dict) or field.key in parent:
            continue
        is_ignored = _is_ignored(fleet, resource, _with_field(resource.manifest, at, field.key), (*at, field.key))
        if not field.on_admission:
            yield from _written_later(fleet, resource, field, at, is_ignored)
        elif not is_ignored and not _is_diffed_on_server(fleet, resource):
            message = f"the cluster adds {field.key} to this item, which only a server-side diff foresees."
            remedy = f"Annotate the Application with {argoproj.COMPARE_OPTIONS}: ServerSideDiff=true."
            # It may be on for all of Argo CD, in settings that are not in this repository.
            yield DRIFTS.at(resource, f"{message} {remedy}", at, severity="warning")


def _written_later(
    fleet: Fleet, resource: Resource, field: OperatorField, at: FieldPath, is_ignored: bool
) -> Iterator[Finding]:
    application, on_server = fleet.owner[resource].manifest, _is_diffed_on_server(fleet, resource)
    if not on_server and not SyncOptions(application, resource.manifest).server_side_apply:
        return  # a client-side apply merges any map
    if not is_ignored:
        message = f"its operator adds {field.key} to this atomic map, and each sync removes it."
        setting = f"{IGNORE_DIFFERENCES_PREFIX}<group>_<Kind>"
        remedy = f"Ignore {field.pointer} in the Application, or under {setting} in argocd-cm."
        yield DRIFTS.at(resource, f"{message} {remedy}", at)
    elif on_server and compare_options.includes_mutation_webhooks(application):
        counted = _with_field(resource.manifest, ("metadata",), "generation")
        if not _is_ignored(fleet, resource, counted, ("metadata", "generation")):
            message = f"{field.key} is ignored, but with IncludeMutationWebhook=true the generation still differs."
            yield DRIFTS.at(resource, f"{message} Ignore {GENERATION} too.", at)


def _is_compared(fleet: Fleet, resource: Resource) -> bool:
    return fleet.owner[resource].manifest is not None and is_compared(resource.manifest)


def _is_diffed_on_server(fleet: Fleet, resource: Resource) -> bool:
    return bool(compare_options.server_side_diff(fleet.owner[resource].manifest, fleet.settings))


def _is_ignored(fleet: Fleet, resource: Resource, live: Manifest, field: FieldPath) -> bool:
    """A rule that we cannot follow gets the benefit of the doubt."""
    rules = ignored.rules(fleet.owner[resource].manifest, resource.id)
    rules += fleet.settings.ignore_rules(resource.id.group, resource.id.kind)
    rules += fleet.settings.ignore_rules_for_all_kinds()
    if ignored.is_unclear(rules):
        return True
    return dig(ignored.without(live, rules), *field) is None


def _with_field(manifest: Manifest, parent: FieldPath, key: str) -> Manifest:
    live = copy.deepcopy(manifest)
    dig(live, *parent)[key] = "added"
    return live
