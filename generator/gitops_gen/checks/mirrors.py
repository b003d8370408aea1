"""A site with mirrors may have no way to the public registries."""

from collections.abc import Iterator

from gitops_gen.checks import pods
from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.model.findings import Finding

UNMIRRORED = Rule(
    "image-not-mirrored",
    "warning",
    reason="The site has a mirror for this registry, so its nodes may be unable to pull from the registry itself.",
    fix="Use the mirror's address: through `values` for a chart, or `images` in a kustomization of your own.",
)


@check(UNMIRRORED)
def images_come_from_the_mirrors(scope: Scope) -> Iterator[Finding]:
    if not (scope.environment and (mirrors := scope.environment.header.mirrors).images):
        return
    for pod in pods.of(scope):
        for field, container in pod.containers:
            if isinstance(image := container.get("image"), str) and (mirrored := mirrors.image(image)) != image:
                yield UNMIRRORED.at(pod.owner, f'"{image}" bypasses the mirror. Use "{mirrored}".', (*field, "image"))
