"""Fields that the cluster writes and each sync takes away again, so that a healthy Application is never in sync."""

import copy
from collections.abc import Iterator
from contextlib import suppress

from gitops_gen.argocd import argoproj, ignored
from gitops_gen.checks.argocd import fleet as fleets
from gitops_gen.checks.argocd import marks
from gitops_gen.checks.argocd.fleet import Fleet
from gitops_gen.checks.references import webhook_trust
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import InputError
from gitops_gen.kube import yaml
from gitops_gen.kube.fields import comma_separated, find_fields, get_annotation, get_map, get_str
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model import operator_fields
from gitops_gen.model.built import Resource
from gitops_gen.model.findings import Finding
from gitops_gen.model.operator_fields import GENERATION, AddedField

DRIFTS = Rule(
    "operator-field-drifts",
    "error",
    "An operator writes a field where Git has its own say. The Application stays OutOfSync, and self-heal and the "
    "operator undo each other for ever.",
    "List the field under the Application's `ignoreDifferences`, with `RespectIgnoreDifferences=true`.",
)
_IGNORE_SETTING = "resource.customizations.ignoreDifferences."


@check(DRIFTS)
def added_fields(scope: Scope) -> Iterator[Finding]:
    """One finding for each object."""
    fleet = fleets.of(scope)
    for resource in scope.resources:
        fields = operator_fields.of(resource.id.group, resource.id.kind)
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


def _added(fleet: Fleet, resource: Resource, field: AddedField) -> Iterator[Finding]:
    for at, parent in find_fields(resource.manifest, field.parent):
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
    fleet: Fleet, resource: Resource, field: AddedField, at: FieldPath, is_ignored: bool
) -> Iterator[Finding]:
    on_server = _is_diffed_on_server(fleet, resource)
    if not on_server and "ServerSideApply=true" not in marks.options(fleet.owner[resource], resource):
        return  # a client-side apply merges any map
    if not is_ignored:
        message = f"its operator adds {field.key} to this atomic map, and each sync removes it."
        remedy = f"Ignore {field.pointer} in the Application, or under {_IGNORE_SETTING}<group>_<Kind> in argocd-cm."
        yield DRIFTS.at(resource, f"{message} {remedy}", at)
    elif on_server and "IncludeMutationWebhook=true" in _compare_options(fleet, resource):
        counted = _with_field(resource.manifest, ("metadata",), "generation")
        if not _is_ignored(fleet, resource, counted, ("metadata", "generation")):
            message = f"{field.key} is ignored, but with IncludeMutationWebhook=true the generation still differs."
            yield DRIFTS.at(resource, f"{message} Ignore {GENERATION} too.", at)


def _is_compared(fleet: Fleet, resource: Resource) -> bool:
    return fleet.owner[resource].manifest is not None and not marks.is_hook(resource.manifest)


def _compare_options(fleet: Fleet, resource: Resource) -> list[str]:
    return comma_separated(get_annotation(fleet.owner[resource].manifest, argoproj.COMPARE_OPTIONS))


def _is_diffed_on_server(fleet: Fleet, resource: Resource) -> bool:
    options = _compare_options(fleet, resource)
    by_default = str(fleet.settings.get("controller.diff.server.side")).lower() == "true"
    return "ServerSideDiff=false" not in options and (by_default or "ServerSideDiff=true" in options)


def _is_ignored(fleet: Fleet, resource: Resource, live: Manifest, field: FieldPath) -> bool:
    """A rule that we cannot follow gets the benefit of the doubt."""
    rules = ignored.rules(fleet.owner[resource].manifest, resource.id) + _rules_for_all(fleet, resource)
    if ignored.listed(rules, "managedFieldsManagers") or ignored.not_understood(rules):
        return True
    return dig(ignored.without(live, rules), *field) is None


def _rules_for_all(fleet: Fleet, resource: Resource) -> list[Manifest]:
    rules = []
    for key in ("all", f"{resource.id.group}_{resource.id.kind}"):
        with suppress(InputError):  # another rule reports text that does not parse
            rules.append(get_map(yaml.load(get_str(fleet.settings, _IGNORE_SETTING + key).encode())))
    return rules


def _with_field(manifest: Manifest, parent: FieldPath, key: str) -> Manifest:
    live = copy.deepcopy(manifest)
    dig(live, *parent)[key] = "added"
    return live
