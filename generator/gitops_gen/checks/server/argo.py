"""Stand-ins for Argo CD's CRDs, which every repository that we judge relies on and few hold. Real ones replace them."""

from functools import cache
from pathlib import Path
from typing import Any

from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Manifest

_OPEN = {"x-kubernetes-preserve-unknown-fields": True}
_LEAVES: dict[str, Manifest] = {
    "text": {"type": "string"},
    "flag": {"type": "boolean"},
    "number": {"type": "integer"},
    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    "map": {"type": "object", **_OPEN},
    "any": _OPEN,
}


@cache
def crds() -> list[Manifest]:
    outlines = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes())
    return [_crd(kind, _schema({"spec!": spec, "operation status": "map"})) for kind, spec in outlines.items()]


def _crd(kind: str, schema: Manifest) -> Manifest:
    version = {"name": "v1alpha1", "schema": {"openAPIV3Schema": schema}}
    return {"spec": {"group": "argoproj.io", "names": {"kind": kind}, "versions": [version]}}


def _schema(outline: Any) -> Manifest:
    if isinstance(outline, str):
        return _LEAVES[outline]
    if isinstance(outline, list):
        return {"type": "array", "items": _schema(outline[0])}
    fields = {name: _schema(inner) for names, inner in outline.items() for name in names.split()}
    return {
        "type": "object",
        "properties": {name.rstrip("!"): schema for name, schema in fields.items()},
        "required": [name[:-1] for name in fields if name.endswith("!")],
    }
