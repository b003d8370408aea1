"""References that can mean something else tomorrow, with no commit to show it."""

import re
from collections.abc import Iterator

from gitops_gen.argocd import argoproj, sources
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import all_strings
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.model.findings import Finding

FLOATING_TAG = Rule(
    "floating-tag",
    "warning",
    "Nodes that pull at different times run different code, and a revert does not bring the old image back.",
    "Name a version, a commit or a digest.",
    "lint",
)
FLOATING_CHART = Rule(
    "floating-chart-version",
    "warning",
    "Argo CD installs each new release in the range as it appears, with no merge request.",
    "Name an exact version.",
    "lint",
)

_MOVING = re.compile(
    r"(?i)|(.*[-_.])?(latest|nightly)([-_.][a-z].*)?|main|master|stable|edge|dev|develop|head|lts|alpine|slim"
)
_EXACT = re.compile(r"v?\d+\.\d+\.\d+([-+][\w.+-]+)?|sha256:\w+")


@check(FLOATING_TAG)
def tags(scope: Scope) -> Iterator[Finding]:
    for resource in scope.resources:
        if not resource.chart and resource.id.kind != "CustomResourceDefinition":
            for field, reference in _images(resource.manifest):
                image = Image.parse(reference)
                if not image.digest and _MOVING.fullmatch(image.tag) and not re.search(r"^auto$|[${ ]", reference):
                    fault = f'the tag "{image.tag}" of {image.name} moves' if image.tag else f"{image.name} has no tag"
                    yield FLOATING_TAG.at(resource, f"{fault}. {FLOATING_TAG.fix}", field)
    for application in scope.build.applications:
        for chart in application.charts:
            for field, tag in _tags_in_values(chart.values, ()):
                if tag and _MOVING.fullmatch(tag):
                    message = f'the tag "{tag}" moves. {FLOATING_TAG.fix}'
                    yield Finding(FLOATING_TAG.id, FLOATING_TAG.severity, message, chart.origin, field=field)


def _images(manifest: Manifest) -> Iterator[tuple[FieldPath, str]]:
    for field, value in all_strings(manifest):
        if value and field[-1] == "image" and len(field) > 2 and field[-3] in ("containers", "initContainers"):
            yield field, value


def _tags_in_values(values: object, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if not isinstance(values, dict) or values.get("digest"):  # a digest pins the image, whatever its tag
        return
    for key, value in values.items():
        if isinstance(value, str) and key in ("tag", "image") and "@" not in value:
            yield (*path, key), value if key == "tag" else Image.parse(value).tag
        else:
            yield from _tags_in_values(value, (*path, key))


@check(FLOATING_CHART)
def chart_versions(scope: Scope) -> Iterator[Finding]:
    for kind, at in (("Application", ()), ("ApplicationSet", ("spec", "template"))):
        for resource in scope.judged(argoproj.GROUP, kind):
            for path, source in sources.with_paths(dig(resource.manifest, *at), at):
                chart, version = dig(source, "chart"), str(dig(source, "targetRevision", default=""))
                if chart and not _EXACT.fullmatch(version) and "{{" not in version:
                    message = f'the version "{version}" of the chart {chart} moves. {FLOATING_CHART.fix}'
                    yield FLOATING_CHART.at(resource, message, (*path, "targetRevision"))
