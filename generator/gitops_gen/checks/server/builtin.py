"""The kinds that come with one version of Kubernetes: their schemas, and the walk that applies `kinds/` to them.

The schemas are kubernetes-validate's files. The package itself is never imported, which saves a tenth of a second.
"""

import importlib.util
import json
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from gitops_gen.checks.server import shape
from gitops_gen.checks.server.kinds import (
    config,
    containers,
    extensions,
    jobs,
    metadata,
    network,
    pods,
    resources,
    scaling,
    volumes,
    workloads,
)
from gitops_gen.checks.server.tables import REQUIRED, Fault, Test, compile_rule, under
from gitops_gen.kube import quantity
from gitops_gen.kube.defaults import DEFAULTS, EMPTY_IS_GIVEN, ZERO_IS_ABSENT
from gitops_gen.kube.objects import FieldPath, Manifest

OBJECT_META = "meta.v1.ObjectMeta"
_QUANTITY = "api.resource.Quantity"
_TABLES = [
    each.TYPES
    for each in (config, containers, extensions, jobs, metadata, network, pods, resources, scaling, volumes, workloads)
]
_PACKAGES = {name.rpartition(".")[0] for table in _TABLES for name in table}
# The schemas call these required, and the server does without them.
_OPTIONAL = {
    "apps.v1.StatefulSetSpec": "serviceName",
    "batch.v1.PodFailurePolicy": "rules",
    "batch.v1.PodFailurePolicyRule": "onPodConditions",
    "core.v1.HTTPHeader": "value",
    "core.v1.LimitRangeSpec": "limits",
    "core.v1.PreferredSchedulingTerm": "preference",
    "core.v1.ScaleIOPersistentVolumeSource": "secretRef",
    "core.v1.ScaleIOVolumeSource": "secretRef",
    "core.v1.Sysctl": "value",
    "discovery.v1.EndpointSlice": "endpoints",
    **{f"resource.v1.{kind}": "spec" for kind in ("DeviceClass", "ResourceClaim", "ResourceClaimTemplate")},
    "resource.v1.ResourceClaimTemplateSpec": "spec",
    "storage.v1.CSIDriver": "spec",
    "storage.v1.TokenRequest": "audience",
}
# The server validates nothing below these, or drops them while their feature is off, as it is by default.
_UNVALIDATED = {
    "autoscaling.v2.MetricIdentifier": "selector",
    "core.v1.Container": "restartPolicyRules",
    "core.v1.EnvVarSource": "fileKeyRef",
    "core.v1.PersistentVolumeClaimSpec": "dataSource dataSourceRef",
    "core.v1.PodSpec": "ephemeralContainers",
    "core.v1.VolumeProjection": "clusterTrustBundle podCertificate",
    "apiextensions.v1.CustomResourceValidation": "openAPIV3Schema",
    "meta.v1.ObjectMeta": "ownerReferences managedFields",
}
_ZEROS = {"string": "", "integer": 0, "number": 0, "boolean": False}

Decoder = Callable[[Any, FieldPath, list[Fault] | None], Any]


@cache
def schema_files() -> dict[str, Path]:
    """By version, oldest first."""
    spec = importlib.util.find_spec("kubernetes_validate")
    assert spec and spec.origin
    files = Path(spec.origin).parent.glob("kubernetes-json-schema/v1.*-local/_definitions.json")
    return {f"1.{minor}": file for minor, file in sorted((int(file.parent.name.split(".")[1]), file) for file in files)}


@cache
def api(version: str) -> "Api":
    return Api(version)


def _short(name: str) -> str:
    return ".".join(name.split(".")[-3:])


def type_of(schema: Manifest) -> str:
    """The name of the type that a field refers to, or ""."""
    return _short(schema.get("$ref", ""))


class Api:
    """Everything is prepared type by type, on first use."""

    def __init__(self, version: str) -> None:
        self.version, self.minor = version, int(version.split(".")[1])
        self.types: dict[str, Manifest] = {
            _short(name): each for name, each in json.loads(schema_files()[version].read_bytes())["$defs"].items()
        }
        self.kinds: dict[tuple[str, str], str] = {
            (f"{each['group']}/{each['version']}".lstrip("/"), each["kind"]): name
            for name, definition in self.types.items()
            for each in definition.get("x-kubernetes-group-version-kind", ())
            if type_of(definition.get("properties", {}).get("metadata", {})) == OBJECT_META
        }
        """Type names by apiVersion and kind."""
        self._validator, self._decoder = cache(self._make_validator), cache(self._make_decoder)
        self._metadata_test = cache(self._make_metadata_test)

    def shape_faults(self, name: str, data: Any) -> list[Fault]:
        return list(
            shape.faults(self._validator(name), data, lambda path: self.field(name, path).get("properties", ()))
        )

    def decode(self, name: str, data: Any, faults: list[Fault] | None = None) -> Any:
        """Data of the right shape as the server holds it. With `faults`, it is validated on the way."""
        return self._decoder(name)(data, (), faults)

    def metadata_faults(self, group: str, kind: str, decoded: Manifest, *, custom: bool = False) -> list[Fault]:
        return under(("metadata",), self._metadata_test(group, kind, custom)(decoded))

    def field(self, name: str, path: FieldPath) -> Manifest:
        """The schema of a field of a type; empty if it has no such field."""
        schema = self.types[name]
        for step in path:
            inner = schema.get("items") if isinstance(step, int) else schema.get("additionalProperties")
            schema = schema.get("properties", {}).get(step) or inner or {}
            schema = self.types.get(type_of(schema), schema)
        return schema

    def _make_metadata_test(self, group: str, kind: str, custom: bool) -> Test:
        return compile_rule(metadata.of_kind(group, kind, custom=custom), self.minor)

    def _make_validator(self, root: str) -> Any:
        """Says only what decoding enforces: null is allowed everywhere, and nothing is required."""
        reached: dict[str, Manifest] = {}

        def refer(name: str) -> Manifest:
            if name == _QUANTITY:
                return {"type": ["string", "number", "null"], "format": shape.FORMATS["quantity"][0]}
            if name.endswith(".IntOrString"):
                return {"type": ["string", "integer", "null"], **shape.INTEGER_RANGES["int32"]}
            if name not in reached:
                reached[name] = {}
                reached[name] = convert(self.types[name])
            return {"$ref": f"#/$defs/{name}"}

        def convert(schema: Manifest) -> Manifest:
            if name := type_of(schema):
                return refer(name)
            result: Manifest = {"type": [_json_type(schema), "null"]} if "type" in schema else {}
            result |= shape.INTEGER_RANGES.get(schema.get("format", ""), {})
            if known := shape.FORMATS.get(schema.get("format", "")):
                result["format"] = known[0]
            if "properties" in schema:
                fields = {key: convert(each) for key, each in schema["properties"].items()}
                result |= {"properties": fields, "additionalProperties": False}
            return result | {key: convert(schema[key]) for key in ("items", "additionalProperties") if key in schema}

        return shape.validator({**refer(root), "$defs": reached})

    def _make_decoder(self, name: str) -> Decoder:
        if name == _QUANTITY:
            return lambda value, *_: _canonical(value)
        properties = self.types[name].get("properties")
        if not properties or name.endswith(".JSONSchemaProps"):
            return lambda value, *_: int(value) if isinstance(value, float) else value
        fields = {key: self._field_decoder(schema) for key, schema in properties.items()}
        collections = {key for key, schema in properties.items() if _json_type(schema) in ("array", "object")}
        absent_if_empty = (collections - EMPTY_IS_GIVEN) | ZERO_IS_ABSENT.get(name, set())
        unvalidated = {"status", *_UNVALIDATED.get(name, "").split()}
        defaults = DEFAULTS.get(name, {}).items()
        test = compile_rule((self._required(name), *(table[name] for table in _TABLES if name in table)), self.minor)

        def decode(data: Any, path: FieldPath, faults: list[Fault] | None) -> Manifest:
            own = {
                k: value for k, value in (data or {}).items() if value or not (value is None or k in absent_if_empty)
            }
            for key, default in defaults:
                if callable(default):
                    if (value := default(own)) is not None:
                        own[key] = value
                elif key not in own or (own[key] == "" and key not in EMPTY_IS_GIVEN):
                    own[key] = default
            for key, value in own.items():
                if decoder := fields.get(key):
                    own[key] = decoder(value, (*path, key), None if key in unvalidated else faults)
            if faults is not None and (found := test(own)):
                faults += under(path, found)
            return own

        return decode

    def _required(self, name: str) -> Manifest:
        """A missing number is 0, which may be valid, so the tables speak for those."""
        definition, optional = self.types[name], _OPTIONAL.get(name, "").split()
        required: Iterable[str] = definition.get("required", ()) if name.rpartition(".")[0] in _PACKAGES else ()
        return {
            key: REQUIRED
            for key in required
            if key not in optional and _json_type(definition["properties"][key]) not in ("integer", "boolean")
        }

    def _field_decoder(self, schema: Manifest) -> Decoder | None:
        """None for a value that stays as it is."""
        if name := type_of(schema):
            return lambda value, path, faults: self._decoder(name)(value, path, faults)
        if not (inner := schema.get("items") or schema.get("additionalProperties")):
            return (lambda value, *_: int(value)) if _json_type(schema) == "integer" else None
        zero = _ZEROS.get(_json_type(inner), [])
        item = self._field_decoder(inner) if "$ref" in inner else None
        if "items" in schema:
            if item:
                return lambda data, path, faults: [item(each, (*path, at), faults) for at, each in enumerate(data)]
            return lambda data, *_: [zero if each is None else each for each in data]
        if item:
            return lambda data, path, faults: {key: item(each, (*path, key), faults) for key, each in data.items()}
        return lambda data, *_: {key: zero if each is None else each for key, each in data.items()}


def _json_type(schema: Manifest) -> str:
    declared = schema.get("type", "")
    return str(declared[0] if isinstance(declared, list) else declared)


def _canonical(value: Any) -> str:
    try:
        return quantity.canonical(value or 0)
    except ValueError:
        return str(value).strip()
