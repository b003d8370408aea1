"""Compare options, which decide what makes an Application OutOfSync. Each counts on an Application or on an object."""

from gitops_gen.argocd import argoproj
from gitops_gen.argocd.settings import ArgoSettings
from gitops_gen.kube.fields import comma_separated, get_annotation

KNOWN = frozenset(
    (
        "IgnoreExtraneous",
        "IncludeMutationWebhook=true",
        "IncludeMutationWebhook=false",
        "ServerSideDiff=true",
        "ServerSideDiff=false",
    )
)


def server_side_diff(application: object, settings: ArgoSettings) -> bool | None:
    """None if neither the Application nor the known settings choose, which to Argo CD means no."""
    options = _options(application)
    if "ServerSideDiff=false" in options:
        return False
    return True if "ServerSideDiff=true" in options else settings.server_side_diff


def chooses_diff(application: object) -> bool:
    """Whether the Application itself switches server-side diff on or off."""
    return server_side_diff(application, ArgoSettings({})) is not None


def includes_mutation_webhooks(application: object) -> bool:
    return "IncludeMutationWebhook=true" in _options(application)


def ignores_extraneous(manifest: object) -> bool:
    """Whether the object, once it has left Git and is not pruned, still leaves its Application Synced."""
    return "IgnoreExtraneous" in _options(manifest)


def _options(manifest: object) -> list[str]:
    return comma_separated(get_annotation(manifest, argoproj.COMPARE_OPTIONS))
