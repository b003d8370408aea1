"""The keys of the Secret that an ExternalSecret makes."""

from gitops_gen.kinds.logic import KindLogic
from gitops_gen.kube.fields import find_strings, get_list, get_map, get_str
from gitops_gen.kube.objects import Manifest, dig


def _listed_keys(spec: Manifest) -> set[str]:
    return {key for _, key in find_strings(spec, "data[].secretKey")}


def _secret_keys(spec: Manifest) -> set[str] | None:
    template = get_map(spec, "target", "template")
    is_merged = get_str(spec, "target", "creationPolicy") == "Merge"
    if get_list(spec, "dataFrom") or template.get("templateFrom") or is_merged:
        return None
    return {*get_map(template, "data"), *_listed_keys(spec)}


def _may_have_key(spec: Manifest, key: str) -> bool:
    return bool(spec.get("dataFrom") or dig(spec, "target", "template")) or key in _listed_keys(spec)


LOGIC = {"ExternalSecret": KindLogic(secret_keys=_secret_keys, may_have_key=_may_have_key)}
