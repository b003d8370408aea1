"""Which keys a Secret or ConfigMap will have."""

import re
from fnmatch import fnmatchcase

from gitops_gen.checks.references.inventory import Provider
from gitops_gen.kube.fields import find_strings, get_list, get_map, get_str, get_strings
from gitops_gen.kube.objects import Manifest, dig

# Such annotations ask a controller to add keys.
_FILLED_IN = ("*inject*", "*replicat*", "*reflect*", "*generat*", "kubernetes.io/service-account.name")
_ONE_KEY = re.compile(r"\^((?:[\w-]|\\.)+)\$")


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
    if known := dig(provider.entry, "keys"):
        return set(known)
    reader = _READERS.get(provider.resource.id.kind)
    return reader(get_map(manifest, "spec")) if reader else None


def included_from_vault(spec: Manifest) -> list[str] | None:
    """The keys that a Vault secret copies as they are; None unless each of its patterns names exactly one."""
    transformation = get_map(spec, "destination", "transformation")
    if ".*" in get_strings(transformation, "excludes"):
        return []
    named = [_ONE_KEY.fullmatch(pattern) for pattern in get_strings(transformation, "includes")]
    return [each[1].replace("\\", "") for each in named if each] if named and all(named) else None


def _from_vault(spec: Manifest) -> set[str] | None:
    transformation, included = get_map(spec, "destination", "transformation"), included_from_vault(spec)
    if included is None or transformation.get("transformationRefs"):
        return None
    return {*included, *get_map(transformation, "templates"), *(() if transformation.get("excludeRaw") else ["_raw"])}


def _external(spec: Manifest) -> set[str] | None:
    target, template = get_map(spec, "target"), get_map(spec, "target", "template")
    if get_list(spec, "dataFrom") or template.get("templateFrom") or get_str(target, "creationPolicy") == "Merge":
        return None
    return {*get_map(template, "data"), *(key for _, key in find_strings(spec, "data[].secretKey"))}


def _sealed(spec: Manifest) -> set[str] | None:
    return {*get_map(spec, "encryptedData"), *get_map(spec, "template", "data")} or None


def _certificate(spec: Manifest) -> set[str] | None:
    return None if spec.get("keystores") or spec.get("additionalOutputFormats") else {"ca.crt", "tls.crt", "tls.key"}


_READERS = {
    "Certificate": _certificate,
    "ExternalSecret": _external,
    "SealedSecret": _sealed,
    "VaultStaticSecret": _from_vault,
}
