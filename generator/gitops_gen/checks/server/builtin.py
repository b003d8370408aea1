"""Validates the kinds that come with Kubernetes: first their shape by the schemas, then their values by `kinds/`."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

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
from gitops_gen.kube import decoding
from gitops_gen.kube.objects import FieldPath, Manifest
from gitops_gen.kube.schemas import QUANTITY, json_type, referenced_type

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


class _TypeRules(NamedTuple):
    test: Test
    nested: dict[str, tuple[str, bool]]
    """For each field that holds other types: that type, and whether the field is a list or map of it."""


@cache
def api(version: str) -> "BuiltinApi":
    return BuiltinApi(version)


class BuiltinApi:
    """The built-in kinds of one version of Kubernetes. Each type is prepared on first use."""

    def __init__(self, version: str) -> None:
        self.version, self.minor = version, int(version.split(".")[1])
        self._decoder = decoding.decoder(version)
        self.schemas = self._decoder.schemas
        self.kinds = self.schemas.kinds
        self._validator, self._rules = cache(self._make_validator), cache(self._make_rules)
        self._metadata_test = cache(self._make_metadata_test)

    def shape_faults(self, type_name: str, data: object) -> list[Fault]:
        def known_fields(path: FieldPath) -> Iterable[str]:
            return list(self.schemas.field(type_name, path).get("properties", ()))

        return list(shape.faults(self._validator(type_name), data, known_fields))

    def decode(self, type_name: str, data: object) -> Manifest:
        """Data of the right shape as the server holds it."""
        return self._decoder.decode(type_name, data)

    def value_faults(self, type_name: str, decoded: Manifest, path: FieldPath = ()) -> list[Fault]:
        """The innermost first, since they are the most precise."""
        rules = self._rules(type_name)
        faults = []
        for key, value in decoded.items():
            if key not in rules.nested:
                continue
            inner_type, is_collection = rules.nested[key]
            if not is_collection:
                faults += self.value_faults(inner_type, value, (*path, key))
                continue
            for step, entry in value.items() if isinstance(value, dict) else enumerate(value):
                faults += self.value_faults(inner_type, entry, (*path, key, step))
        return faults + under(path, rules.test(decoded))

    def metadata_faults(self, group: str, kind: str, decoded: Manifest, *, custom: bool = False) -> list[Fault]:
        return under(("metadata",), self._metadata_test(group, kind, custom)(decoded))

    def _make_metadata_test(self, group: str, kind: str, custom: bool) -> Test:
        return compile_rule(metadata.of_kind(group, kind, custom=custom), self.minor)

    def _make_validator(self, root: str) -> shape.Validator:
        """Says only what decoding enforces: null is allowed everywhere, and nothing is required."""
        reached: dict[str, Manifest] = {}

        def refer(name: str) -> Manifest:
            if name == QUANTITY:
                return {"type": ["string", "number", "null"], "format": shape.FORMATS["quantity"][0]}
            if name.endswith(".IntOrString"):
                return {"type": ["string", "integer", "null"], **shape.INTEGER_RANGES["int32"]}
            if name not in reached:
                reached[name] = {}
                reached[name] = convert(self.schemas.types[name])
            return {"$ref": f"#/$defs/{name}"}

        def convert(schema: Manifest) -> Manifest:
            if name := referenced_type(schema):
                return refer(name)
            result: Manifest = {"type": [json_type(schema), "null"]} if "type" in schema else {}
            result |= shape.INTEGER_RANGES.get(schema.get("format", ""), {})
            if known := shape.FORMATS.get(schema.get("format", "")):
                result["format"] = known[0]
            if "properties" in schema:
                fields = {key: convert(each) for key, each in schema["properties"].items()}
                result |= {"properties": fields, "additionalProperties": False}
            return result | {key: convert(schema[key]) for key in ("items", "additionalProperties") if key in schema}

        return shape.validator({**refer(root), "$defs": reached})

    def _make_rules(self, name: str) -> _TypeRules:
        unvalidated = {"status", *_UNVALIDATED.get(name, "").split()}
        nested = {}
        for key, schema in self.schemas.types[name]["properties"].items():
            entry_schema = schema.get("items") or schema.get("additionalProperties")
            inner_type = referenced_type(entry_schema or schema)
            if key not in unvalidated and self.schemas.types.get(inner_type, {}).get("properties"):
                nested[key] = (inner_type, bool(entry_schema))
        tables = [table[name] for table in _TABLES if name in table]
        return _TypeRules(compile_rule((self._required(name), *tables), self.minor), nested)

    def _required(self, name: str) -> Manifest:
        """A missing number is 0, which may be valid, so the tables speak for those."""
        definition, optional = self.schemas.types[name], _OPTIONAL.get(name, "").split()
        required: Iterable[str] = definition.get("required", ()) if name.rpartition(".")[0] in _PACKAGES else ()
        return {
            key: REQUIRED
            for key in required
            if key not in optional and json_type(definition["properties"][key]) not in ("integer", "boolean")
        }
