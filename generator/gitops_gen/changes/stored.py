"""Both sides of an update as the API server stores them, so that no rule takes another spelling for a change."""

from typing import Any

from gitops_gen.changes import fields
from gitops_gen.kube import custom_resources, decoding, schemas
from gitops_gen.kube.objects import Manifest, dig, group_kind

# `diff` runs beside `validate`, not after it, so an object or its CRD can have any shape.
MISSHAPEN = (AttributeError, KeyError, TypeError, ValueError)
# The server copies one of these from the other at each write.
_ALIASES = ("serviceAccount", "serviceAccountName")


def pair(
    before: Manifest, after: Manifest, old_crd: Manifest | None, new_crd: Manifest | None
) -> tuple[Manifest, Manifest]:
    """They stay as they are written if their schema is not known, or if one of them does not fit it."""
    try:
        old, new = _decoded(before, old_crd), _decoded(after, new_crd)
        if old is None or new is None:
            return before, after
        return old, _with_earlier_defaults(new, old, after, before)
    except MISSHAPEN:
        return before, after


def _decoded(manifest: Manifest, crd: Manifest | None) -> Manifest | None:
    if version := custom_resources.version_of(crd, manifest):
        # A change to an unknown field is still judged: the cluster's CRD may be newer than the one at hand.
        return custom_resources.decode(version, manifest, prune=False).stored
    group, kind = group_kind(manifest)
    if "." in group and not group.endswith(".k8s.io"):
        return None  # not built in, which is known without reading the schemas
    decoder = decoding.decoder(schemas.newest_version())
    type_name = decoder.schemas.kinds.get((manifest["apiVersion"], kind))
    return decoder.decode(type_name, manifest) if type_name else None


def _with_earlier_defaults(new: Any, old: Any, new_written: object, old_written: object) -> Any:
    """A field that neither side writes keeps what the server gave it at first, since no apply touches it.

    So a tag that becomes `latest` does not alter imagePullPolicy, nor a new `parallelism` a Job's completions.
    """
    if new == old:
        return new
    if isinstance(new, dict) and isinstance(old, dict):
        result = {}
        for key in new | old:
            now, earlier = dig(new_written, key), dig(old_written, key)
            if now is None and earlier is None and key not in _ALIASES and key in old:
                result[key] = old[key]
            elif key in new:
                result[key] = _with_earlier_defaults(new[key], old.get(key), now, earlier)
        return result
    if isinstance(new, list) and isinstance(old, list) and (keyed := fields.entries(new, old)):
        # Decoding keeps the order of a list, so an entry has the same position where it is written.
        old_positions = {name: position for position, name in enumerate(keyed[1])}
        entries = list(new)
        for position, name in enumerate(keyed[0]):
            if name in old_positions:
                was = old_positions[name]
                now, earlier = dig(new_written, position), dig(old_written, was)
                entries[position] = _with_earlier_defaults(new[position], old[was], now, earlier)
        return entries
    return new


def deltas(before: Manifest, after: Manifest) -> list[fields.Delta]:
    """A pod's new ServiceAccount is one change, although it is stored under two names."""
    found = list(fields.between(before, after))
    renamed = {delta.path[:-1] for delta in found if delta.path[-1] == "serviceAccountName"}
    return [delta for delta in found if not (delta.path[-1] == "serviceAccount" and delta.path[:-1] in renamed)]
