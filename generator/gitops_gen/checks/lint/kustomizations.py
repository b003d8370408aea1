"""Fields of a kustomization that build today, and break an upgrade or a later change."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from gitops_gen.argocd import argoproj, sources
from gitops_gen.checks.lint.floating import FLOATING_CHART
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import InputError, Origin
from gitops_gen.kube import lines
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.files import KUSTOMIZATION_FILES
from gitops_gen.model.findings import Finding

DEPRECATED = Rule(
    "deprecated-kustomize-field",
    "warning",
    "Kustomize will drop the field, and an upgrade of Argo CD then stops the build.",
    "Use the field that replaces it; `kustomize edit fix` does so.",
    "lint",
)
IN_SELECTORS = Rule(
    "labels-in-selectors",
    "warning",
    "A workload's selector cannot change, so the day that such a label changes, the sync fails.",
    "Use `labels` with `includeTemplates: true`. On a running workload that is itself a change of its selector.",
    "lint",
)
FLOATING_BASE = Rule(
    "floating-remote-base",
    "warning",
    "Whoever can push to that branch changes the cluster, with no merge request here.",
    "Add `?ref=` with a tag or a commit, or copy the base into the repository.",
    "lint",
)

_REPLACEMENTS = {
    "bases": "resources",
    "commonLabels": "labels",
    "helmChartInflationGenerator": "helmCharts",
    "imageTags": "images",
    "patchesJson6902": "patches",
    "patchesStrategicMerge": "patches",
    "vars": "replacements",
}
_GO_INTO_SELECTORS = "these labels also go into selectors, which cannot change later."


@check(DEPRECATED, IN_SELECTORS, FLOATING_BASE)
def habits(scope: Scope) -> Iterator[Finding]:
    for file in scope.files:
        if scope.checkout and posixpath.basename(file) in KUSTOMIZATION_FILES:
            with suppress(InputError):  # yamllint says so
                for written, _ in scope.checkout.documents(file):
                    for rule, field, message in _in_kustomization(written if isinstance(written, dict) else {}):
                        origin = lines.locate(scope.checkout.read(file), Origin(file), field)
                        yield Finding(rule.id, rule.severity, message, origin)
    for resource in scope.judged(*argoproj.APPLICATION):
        for path, source in sources.with_paths(resource.manifest):
            if dig(source, "kustomize", "commonLabels") and not dig(source, "kustomize", "labelWithoutSelector"):
                message = f"{_GO_INTO_SELECTORS} Set `labelWithoutSelector: true`."
                yield IN_SELECTORS.at(resource, message, (*path, "kustomize", "commonLabels"))


def _in_kustomization(written: Manifest) -> Iterator[tuple[Rule, FieldPath, str]]:
    for key in _REPLACEMENTS.keys() & written.keys():
        yield DEPRECATED, (key,), f'"{key}" is deprecated. Use "{_REPLACEMENTS[key]}": run `kustomize edit fix`.'
    if written.get("commonLabels"):
        yield IN_SELECTORS, ("commonLabels",), f"{_GO_INTO_SELECTORS} {IN_SELECTORS.fix}"
    for key, items in written.items():
        for index, item in enumerate(items if isinstance(items, list) else []):
            if key == "labels" and dig(item, "includeSelectors"):
                yield IN_SELECTORS, (key, index, "includeSelectors"), f"{_GO_INTO_SELECTORS} {IN_SELECTORS.fix}"
            elif key in ("resources", "bases", "components") and _floats(str(item)):
                yield FLOATING_BASE, (key, index), f"this remote base follows a branch. {FLOATING_BASE.fix}"
            elif key == "helmCharts" and dig(item, "repo") and not dig(item, "version"):
                message = f"the chart {dig(item, 'name')} has no version. {FLOATING_CHART.fix}"
                yield FLOATING_CHART, (key, index), message


def _floats(reference: str) -> bool:
    if not re.match(r"\w+://|git@|github\.com/", reference):
        return False
    if reference.endswith((".yaml", ".yml", ".json")):
        return bool(re.search(r"/(main|master|latest|stable|HEAD)/", reference))
    return not re.search(r"[?&](ref|version)=(?!(main|master|HEAD)(&|$))", reference)
