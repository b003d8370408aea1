"""A custom resource against its CRD, in the server's order: unknown fields, defaults, the schema, lists, CEL rules."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from gitops_gen.checks.server import shape
from gitops_gen.checks.server.builtin import BuiltinApi
from gitops_gen.checks.server.tables import MISSING, Fault, Faults, under, unique
from gitops_gen.kube import custom_resources
from gitops_gen.kube.cel import crd_rules, expressions
from gitops_gen.kube.objects import FieldPath, Manifest, dig
from gitops_gen.kube.schemas import OBJECT_META

# OpenAPI and JSON Schema agree on these.
_SAME_KEYWORDS = (
    *("required", "enum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)


@dataclass
class Outcome:
    shape: list[Fault] = field(default_factory=list)
    values: list[Fault] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    stored: Any = None
    """The object as the server would hold it, if its shape is right."""


@dataclass
class CustomKind:
    """One served version of a CRD that the server accepts."""

    api: BuiltinApi
    version: Manifest

    @cached_property
    def _validator(self) -> shape.Validator:
        patterns: dict[str, Callable[[str], bool]] = {}
        return shape.validator(_json_schema(custom_resources.schema_of(self.version), patterns), patterns.items())

    def judge(self, manifest: Manifest) -> Outcome:
        decoded = custom_resources.decode(self.version, manifest)
        outcome = Outcome()
        for path, its_object in decoded.objects:
            outcome.shape += under(path, self._decode_envelope(its_object))
        outcome.shape += [shape.unknown_field(path, known) for path, known in decoded.unknown_fields]
        # A misspelt field would also be reported as missing.
        has_misspelt_field = {fault.path[:-1] for fault in outcome.shape}
        for fault in shape.faults(self._validator, decoded.stored):
            if not (fault.is_missing and fault.path[:-1] in has_misspelt_field):
                outcome.shape.append(fault)
        if not outcome.shape:
            outcome.stored = decoded.stored
            for path, value, schema in _walk(decoded.stored, custom_resources.schema_of(self.version), ()):
                outcome.values += under(path, [*_list_faults(value, schema), *_rule_faults(value, schema, outcome)])
        return outcome

    def _decode_envelope(self, its_object: Manifest) -> list[Fault]:
        """The fields that every object has, and no CRD describes. It replaces the metadata by the decoded one."""
        faults = [MISSING._replace(path=(key,)) for key in ("apiVersion", "kind") if not its_object.get(key)]
        if "metadata" in its_object:
            misshapen = self.api.shape_faults(OBJECT_META, its_object["metadata"])
            faults += under(("metadata",), misshapen)
            its_object["metadata"] = {} if misshapen else self.api.decode(OBJECT_META, its_object["metadata"])
        return faults


def _json_schema(schema: Any, patterns: dict[str, Callable[[str], bool]]) -> Manifest:
    """OpenAPI 3.0 as JSON Schema. Patterns become formats, since the validator reads them by other rules than Go."""
    if not isinstance(schema, dict):
        return {}
    result = {key: schema[key] for key in _SAME_KEYWORDS if schema.get(key) not in (None, [])}
    types = [schema["type"]] if schema.get("type") else []
    if schema.get("x-kubernetes-int-or-string"):
        types = ["integer", "string"]
    if types:
        result["type"] = [*types, "null"] if schema.get("nullable") else types
    if schema.get("type") == "integer":
        result |= shape.INTEGER_RANGES["int64"]  # the server does not hold a custom resource to int32
    for bound in ("minimum", "maximum"):
        if schema.get(bound) is not None:
            exclusive = f"exclusive{bound.title()}"
            result[exclusive if schema.get(exclusive) else bound] = schema[bound]
    for key in ("allOf", "anyOf", "oneOf"):
        if schema.get(key):
            result[key] = [_json_schema(each, patterns) for each in schema[key]]
    if pattern := schema.get("pattern"):
        result["format"] = f"match {pattern}"
        patterns[result["format"]] = partial(expressions.matches, pattern)
    if schema.get("format") in shape.FORMATS.keys() - {"quantity"}:
        result.setdefault("allOf", []).append({"format": shape.FORMATS[schema["format"]][0]})
    if properties := schema.get("properties"):
        result["properties"] = {name: _json_schema(each, patterns) for name, each in properties.items()}
    inner = (key for key in ("items", "additionalProperties", "not") if isinstance(schema.get(key), dict))
    result |= {key: _json_schema(schema[key], patterns) for key in inner}
    # The server lets any list pass for text that has a format.
    is_formatted = schema.get("type") == "string" and schema.get("format") in shape.FORMATS
    return {"if": {"type": "array"}, "else": result} if is_formatted else result


def _walk(data: Any, schema: Manifest, path: FieldPath) -> Iterator[tuple[FieldPath, Any, Manifest]]:
    if schema and data is not None:
        yield path, data, schema
        for key, value, its_schema in custom_resources.children(data, schema):
            yield from _walk(value, its_schema, (*path, key))


def _list_faults(items: Any, schema: Manifest) -> Faults:
    if schema.get("x-kubernetes-list-type") in ("set", "map"):
        fields = schema.get("x-kubernetes-list-map-keys") or ()
        keys = [json.dumps([dig(item, each) for each in fields] or item, sort_keys=True) for item in items]
        what = f"the {' and '.join(fields)} of an earlier item" if fields else "an earlier item"
        for fault in unique()(keys):
            yield fault._replace(problem=f"repeats {what}")


def _rule_faults(value: object, schema: Manifest, outcome: Outcome) -> Faults:
    """Transition rules judge updates, so they are left to `diff`."""
    for rule in filter(crd_rules.applies_without_old_value, crd_rules.of(schema)):
        source = crd_rules.source(rule)
        try:
            if crd_rules.holds(rule, schema, value):
                continue
            reason = crd_rules.computed_message(rule, schema, value) or str(rule.get("message") or source)
        except expressions.Failed as error:
            reason = f"{source} ({error})"
        except expressions.Unsupported as error:
            outcome.unchecked.append(f"a rule of its CRD was not run, since {error}: {source}")
            continue
        yield Fault(_field_path(rule), f"breaks a rule of its CRD: {reason.rstrip('.')}")


def _field_path(rule: Manifest) -> FieldPath:
    """The field that the rule blames, which it writes like `.spec['a.b']`."""
    steps = re.findall(r"\.([^.\[]+)|\['(.*?)'\]", rule.get("fieldPath") or "")
    return tuple(bare or quoted for bare, quoted in steps)
