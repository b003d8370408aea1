"""Which keys a Secret or ConfigMap will have."""

import re
from fnmatch import fnmatchcase

from gitops_gen.checks.reading import find_texts, items, table, text, texts
from gitops_gen.checks.references.inventory import Supply
from gitops_gen.kube.objects import Manifest, dig

# Such annotations ask a controller to add keys.
_FILLED_IN = ("*inject*", "*replicat*", "*reflect*", "*generat*", "kubernetes.io/service-account.name")
_ONE_KEY = re.compile(r"\^((?:[\w-]|\\.)+)\$")


def of(supply: Supply) -> set[str] | None:
    """None where we cannot know."""
    if not supply.resource:
        return None
    manifest = supply.resource.manifest
    if supply.is_written:
        marks = [*table(manifest, "metadata", "annotations"), *table(manifest, "metadata", "labels")]
        if any(fnmatchcase(mark, pattern) for mark in marks for pattern in _FILLED_IN):
            return None
        return {key for field in ("data", "stringData", "binaryData") for key in table(manifest, field)} or None
    if known := dig(supply.entry, "keys"):
        return set(known)
    reader = _READERS.get(supply.resource.id.kind)
    return reader(table(manifest, "spec")) if reader else None


def included_from_vault(spec: Manifest) -> list[str] | None:
    """The keys that a Vault secret copies as they are; None unless each of its patterns names exactly one."""
    transformation = table(spec, "destination", "transformation")
    if ".*" in texts(transformation, "excludes"):
        return []
    named = [_ONE_KEY.fullmatch(pattern) for pattern in texts(transformation, "includes")]
    return [each[1].replace("\\", "") for each in named if each] if named and all(named) else None


def _from_vault(spec: Manifest) -> set[str] | None:
    transformation, included = table(spec, "destination", "transformation"), included_from_vault(spec)
    if included is None or transformation.get("transformationRefs"):
        return None
    return {*included, *table(transformation, "templates"), *(() if transformation.get("excludeRaw") else ["_raw"])}


def _external(spec: Manifest) -> set[str] | None:
    target, template = table(spec, "target"), table(spec, "target", "template")
    if items(spec, "dataFrom") or template.get("templateFrom") or text(target, "creationPolicy") == "Merge":
        return None
    return {*table(template, "data"), *(key for _, key in find_texts(spec, "data[].secretKey"))}


def _sealed(spec: Manifest) -> set[str] | None:
    return {*table(spec, "encryptedData"), *table(spec, "template", "data")} or None


def _certificate(spec: Manifest) -> set[str] | None:
    return None if spec.get("keystores") or spec.get("additionalOutputFormats") else {"ca.crt", "tls.crt", "tls.key"}


_READERS = {
    "Certificate": _certificate,
    "ExternalSecret": _external,
    "SealedSecret": _sealed,
    "VaultStaticSecret": _from_vault,
}
