"""Which keys a Secret or ConfigMap will have."""

from fnmatch import fnmatchcase

from gitops_gen.checks.references.inventory import Provider
from gitops_gen.kinds import logic
from gitops_gen.kube.fields import get_map

# Such annotations ask a controller to add keys.
_FILLED_IN = ("*inject*", "*replicat*", "*reflect*", "*generat*", "kubernetes.io/service-account.name")


def of(provider: Provider) -> set[str] | None:
    """None where we cannot know."""
    if not provider.resource:
        return None
    manifest = provider.resource.manifest
    if provider.is_in_git:
        marks = [*get_map(manifest, "metadata", "annotations"), *get_map(manifest, "metadata", "labels")]
        if any(fnmatchcase(mark, pattern) for mark in marks for pattern in _FILLED_IN):
            return None
        return {key for field in ("data", "stringData", "binaryData") for key in get_map(manifest, field)} or None
    if provider.created and provider.created.keys:
        return set(provider.created.keys)
    read_keys = logic.of(provider.resource.id.group, provider.resource.id.kind).secret_keys
    return read_keys(get_map(manifest, "spec")) if read_keys else None
