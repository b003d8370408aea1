"""Which helm an Argo CD renders charts with. The majors differ, and Argo CD ships only one."""

import re

PINNED_CHART, PINNED = "10.1.1", "3.4.4"
"""The default argo-cd chart, and the Argo CD that it installs."""
DEFAULT_HELM = 3
"""That of the pinned Argo CD."""
HELM_ANNOTATION = "gitops-gen/helm-major"
"""On a root Application whose Argo CD has another."""

_FIRST_WITH_HELM_4, _FIRST_CHART_WITH_HELM_4 = "3.5", "10.2.3"


def helm_of(version: str) -> int | None:
    """For a version of Argo CD, or its image's tag. None if that is no version, such as `latest`."""
    return _helm(version, _FIRST_WITH_HELM_4)


def helm_of_chart(version: str) -> int | None:
    """For a version of the argo-cd chart."""
    if version == PINNED_CHART:  # the usual case, in which `render` need not import `packaging`
        return DEFAULT_HELM
    return _helm(version, _FIRST_CHART_WITH_HELM_4)


def _helm(version: str, first_with_4: str) -> int | None:
    # Only the numbers count: a release candidate has the helm of its release.
    release = re.match(r"v?\d+(\.\d+)+", version)
    if not release:
        return None
    from gitops_gen.kube.versions import order

    return 4 if order(release[0]) >= order(first_with_4) else 3
