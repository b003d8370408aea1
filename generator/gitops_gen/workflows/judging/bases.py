"""A base that is named on its own may leave gaps for its overlays to fill."""

import re
from dataclasses import replace

from gitops_gen.build import discovery
from gitops_gen.build.checkout import Checkout
from gitops_gen.build.kustomize_inputs import Scanner
from gitops_gen.errors import Origin
from gitops_gen.kube.objects import dig
from gitops_gen.model.built import Build, Resource
from gitops_gen.model.files import KUSTOMIZATION_FILES
from gitops_gen.model.findings import Finding

_RULES = ("schema", "invalid-value")
_PLACEHOLDER = re.compile(r"\$\([\w.-]+\)|^[A-Z]+(_[A-Z]+)+$")


def soften(findings: list[Finding], build: Build, checkout: Checkout) -> list[Finding]:
    """A missing field or a placeholder becomes a warning, if some other kustomization builds on the one that has it."""
    named = [
        each for each in build.applications if not each.manifest and each.origin.file.endswith(KUSTOMIZATION_FILES)
    ]
    owners: dict[tuple[str, Origin], list[tuple[Resource, str]]] = {}
    for application in named:
        for each in application.resources:
            owners.setdefault((str(each.id), each.origin), []).append((each, application.origin.file))
    gaps: dict[Finding, set[str]] = {}
    for finding in (each for each in findings if each.severity == "error" and each.rule in _RULES):
        for resource, file in owners.get((finding.object, finding.origin), []):
            value = dig(resource.manifest, *finding.field)
            if value is None or (isinstance(value, str) and _PLACEHOLDER.search(value)):
                gaps.setdefault(finding, set()).add(file)
    used = discovery.built_upon(Scanner(checkout), ".") if gaps else set()
    softened = []
    for finding in findings:
        if finding in gaps and gaps[finding] <= used:
            message = f"{finding.message} An overlay of this base may do so."
            finding = replace(finding, severity="warning", message=message)
        softened.append(finding)
    return softened
