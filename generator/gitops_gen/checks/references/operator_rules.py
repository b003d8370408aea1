"""Fields of a custom resource that must agree with each other, where a webhook or a controller says so and no CRD."""

from collections.abc import Iterator

from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.kinds import logic
from gitops_gen.kube.fields import get_map
from gitops_gen.model.findings import Finding

REFUSED = Rule(
    "operator-refuses",
    "error",
    "The object fits its CRD, but its operator refuses it halfway through a sync, or accepts it and never acts on it.",
    "Correct it as the message says.",
)


@check(REFUSED)
def refusals(scope: Scope) -> Iterator[Finding]:
    for resource in scope.resources:
        if find_refusals := logic.of(resource.id.group, resource.id.kind).refusals:
            for path, message in find_refusals(get_map(resource.manifest, "spec")):
                yield REFUSED.at(resource, message, ("spec", *path))
