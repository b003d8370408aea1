"""Where an Application's objects come from. `build` renders them; this says which sources count, and what each is."""

from gitops_gen.kube.fields import find_fields
from gitops_gen.kube.objects import FieldPath, Manifest, dig

DEFAULT_BRANCHES = frozenset(("HEAD", "main", "master"))
"""The revisions that are taken to mean a repository's default branch."""
MAX_RELEASE_NAME = 53
"""Helm's limit."""


def with_paths(application: object, start: FieldPath = ()) -> list[tuple[FieldPath, object]]:
    """Each source as it is written, with its field. Where `sources` has entries, `source` is ignored."""
    return find_fields(application, "spec.sources[]", start) or find_fields(application, "spec.source", start)


def of(application: object) -> list[Manifest]:
    return [source for _, source in with_paths(application) if isinstance(source, dict)]


def revision(source: object) -> str:
    """Of a Git source."""
    return str(dig(source, "targetRevision") or "HEAD")


def release_name(source: object, application_name: str) -> str:
    return str(dig(source, "helm", "releaseName") or application_name)
