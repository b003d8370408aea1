"""Tells from a repository's Applications which helm major its Argo CD has."""

import os
from collections.abc import Iterable

from gitops_gen.argocd import sources, versions
from gitops_gen.errors import UserError
from gitops_gen.kube.objects import Manifest, dig

VARIABLE = "GITOPS_GEN_ARGOCD_VERSION"


def from_variable() -> int | None:
    """For a repository with no site, whose files may not show its Argo CD."""
    version = os.environ.get(VARIABLE, "")
    major = versions.helm_of(version)
    if version and not major:
        raise UserError(f'{VARIABLE} is "{version}". Set it to a version of Argo CD, such as {versions.PINNED}.')
    return major


def annotated(applications: Iterable[Manifest]) -> int | None:
    for application in applications:
        major = str(dig(application, "metadata", "annotations", versions.HELM_ANNOTATION))
        if major in ("3", "4"):
            return int(major)
    return None


def installed(applications: Iterable[Manifest]) -> int | None:
    """That of the Argo CD which one of them installs from its chart."""
    for application in applications:
        for source in sources.of(application):
            if source.get("chart") == "argo-cd":
                tag = str(dig(source, "helm", "valuesObject", "global", "image", "tag"))
                return versions.helm_of(tag) or versions.helm_of_chart(str(source.get("targetRevision")))
    return None
