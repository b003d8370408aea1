"""Which objects are hooks, and when each runs.

Argo CD neither compares a hook, nor prunes it, nor counts its health. It reads Helm's annotation too, but takes
Helm's phases only where its own annotation names none.
"""

from gitops_gen.argocd import argoproj
from gitops_gen.kube.fields import comma_separated, get_annotation, get_map

PRE_SYNC, SYNC, POST_SYNC, SYNC_FAIL = "PreSync", "Sync", "PostSync", "SyncFail"
PRE_DELETE, POST_DELETE, SKIP = "PreDelete", "PostDelete", "Skip"

SYNC_PHASES = (PRE_SYNC, SYNC, POST_SYNC)
"""The phases of a sync that succeeds, in their order."""
TYPES = (*SYNC_PHASES, SYNC_FAIL, PRE_DELETE, POST_DELETE, SKIP)
"""All that Argo CD's own annotation may list."""

_HELM_SYNC_TYPES = {
    "pre-install": PRE_SYNC,
    "pre-upgrade": PRE_SYNC,
    "post-install": POST_SYNC,
    "post-upgrade": POST_SYNC,
}
_HELM_DELETE_TYPES = {"pre-delete": PRE_DELETE, "post-delete": POST_DELETE}
_HELM_DELETE_POLICIES = {
    "before-hook-creation": "BeforeHookCreation",
    "hook-failed": "HookFailed",
    "hook-succeeded": "HookSucceeded",
}
DELETE_POLICIES = tuple(_HELM_DELETE_POLICIES.values())


def is_hook(manifest: object) -> bool:
    """The annotation's presence decides. With an empty or unknown type, the object is a hook that never runs."""
    annotations = get_map(manifest, "metadata", "annotations")
    if argoproj.HOOK in annotations:
        return not is_skipped(manifest) or bool(_delete_types(manifest))
    # Helm 2 marked its CRDs with this annotation, and those are ordinary objects.
    return argoproj.HELM_HOOK in annotations and get_annotation(manifest, argoproj.HELM_HOOK) != "crd-install"


def is_skipped(manifest: object) -> bool:
    """`Skip` alone makes no hook: the object counts as in Git, so it is not pruned, and yet it is never applied."""
    return _sync_types(manifest) == [SKIP]


def is_compared(manifest: object) -> bool:
    """Whether a difference from the cluster makes its Application OutOfSync."""
    return not is_hook(manifest) and not is_skipped(manifest)


def phases(manifest: object) -> list[str]:
    """Every phase in which the object is applied. A Helm test has none, and an ordinary object has `Sync`."""
    if is_compared(manifest):
        return [SYNC]
    return [phase for phase in (*_sync_types(manifest), *_delete_types(manifest)) if phase != SKIP]


def is_sync_hook(manifest: object) -> bool:
    """Whether it is a hook that runs among the ordinary objects, in its wave."""
    return is_hook(manifest) and SYNC in phases(manifest)


def runs_in_a_sync(manifest: object) -> bool:
    """Whether a sync that succeeds applies it, unlike a test, a `SyncFail` hook or a delete hook."""
    return any(phase in SYNC_PHASES for phase in phases(manifest))


def is_helm_hook(manifest: object) -> bool:
    """Whether Helm's annotation alone makes it a hook."""
    return is_hook(manifest) and argoproj.HOOK not in get_map(manifest, "metadata", "annotations")


def helm_delete_policies(manifest: object) -> list[str]:
    """Helm's delete policies, by Argo CD's names for them."""
    return _translated(manifest, argoproj.HELM_HOOK_DELETE_POLICY, _HELM_DELETE_POLICIES)


def _sync_types(manifest: object) -> list[str]:
    own = _own_types(manifest, (*SYNC_PHASES, SYNC_FAIL, SKIP))
    return own or _translated(manifest, argoproj.HELM_HOOK, _HELM_SYNC_TYPES)


def _delete_types(manifest: object) -> list[str]:
    """Another part of Argo CD runs these, and it reads both annotations."""
    own = _own_types(manifest, (PRE_DELETE, POST_DELETE))
    helm = _translated(manifest, argoproj.HELM_HOOK, _HELM_DELETE_TYPES)
    return list(dict.fromkeys(own + helm))


def _own_types(manifest: object, wanted: tuple[str, ...]) -> list[str]:
    written = comma_separated(get_annotation(manifest, argoproj.HOOK))
    return [hook_type for hook_type in wanted if hook_type in written]


def _translated(manifest: object, annotation: str, names: dict[str, str]) -> list[str]:
    written = comma_separated(get_annotation(manifest, annotation))
    return list(dict.fromkeys(names[word] for word in written if word in names))
