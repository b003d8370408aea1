"""A custom resource against its CRD, in the server's order: unknown fields, defaults, the schema, lists, CEL rules."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from gitops_gen.checks.server import shape
from gitops_gen.checks.server.builtin import OBJECT_META, Api
from gitops_gen.checks.server.tables import MISSING, Fault, Faults, under, unique
from gitops_gen.kube.cel import expressions
from gitops_gen.kube.objects import FieldPath, Manifest, dig

_ENVELOPE = ("apiVersion", "kind", "metadata")
_OPEN = "x-kubernetes-preserve-unknown-fields"
_COPIED = ("required", "enum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems")
_COPIED_TOO = ("minProperties", "maxProperties")
_RESERVED = re.compile(
    "true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while"
)
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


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

    api: Api
    version: Manifest

    @cached_property
    def _schema(self) -> Manifest:
        return dig(self.version, "schema", "openAPIV3Schema", default={_OPEN: True})  # type: ignore[no-any-return]

    @cached_property
    def _validator(self) -> Any:
        patterns: dict[str, Callable[[str], bool]] = {}
        return shape.validator(_json_schema(self._schema, patterns), patterns.items())

    def judge(self, manifest: Manifest) -> Outcome:
        outcome = Outcome()
        stored = self._decode(manifest, self._schema, (), outcome.shape)
        if dig(self.version, "subresources", "status") is not None:
            stored.pop("status", None)
        # A misspelt field would also be reported as missing.
        misspelt = {fault.path[:-1] for fault in outcome.shape}
        faults = shape.faults(self._validator, stored)
        outcome.shape += [each for each in faults if each.problem != MISSING.problem or each.path[:-1] not in misspelt]
        if not outcome.shape:
            outcome.stored = stored
            for path, value, schema in _walk(stored, self._schema, ()):
                outcome.values += under(path, [*_list_faults(value, schema), *_rule_faults(value, schema, outcome)])
        return outcome

    def _decode(self, data: Any, schema: Manifest, path: FieldPath, faults: list[Fault], *, open_: bool = False) -> Any:
        """Without unknown fields and nulls, and with defaults."""
        open_ = open_ or bool(schema.get(_OPEN))
        if isinstance(data, list) and (items := schema.get("items")):
            data = [items.get("default") if each is None and not items.get("nullable") else each for each in data]
            return [self._decode(each, items, (*path, at), faults, open_=open_) for at, each in enumerate(data)]
        if not isinstance(data, dict) or schema.get("type") not in ("object", None):
            return data
        properties, others = schema.get("properties") or {}, schema.get("additionalProperties")
        is_object = not path or schema.get("x-kubernetes-embedded-resource")
        if is_object:
            faults += [MISSING._replace(path=(*path, key)) for key in _ENVELOPE[:2] if not data.get(key)]
        decoded = {}
        for key, value in (
            {name: None for name, each in properties.items() if dig(each, "default") is not None} | data
        ).items():
            own = properties.get(key, others)
            if is_object and key == "metadata":
                found = self.api.shape_faults(OBJECT_META, value)
                faults += under((*path, key), found)
                decoded[key] = {} if found else self.api.decode(OBJECT_META, value)
            elif not isinstance(own, dict):
                if own or open_ or (is_object and key in _ENVELOPE):
                    decoded[key] = value
                else:
                    faults.append(shape.unknown_field((*path, key), properties))
            elif value is None and own.get("nullable") and key in data:
                decoded[key] = None
            elif (value := own.get("default") if value is None else value) is not None:
                # The server prunes a CRD's defaults without complaint.
                decoded[key] = self._decode(value, own, (*path, key), faults if data.get(key) is not None else [])
        return decoded


def _json_schema(schema: Any, patterns: dict[str, Callable[[str], bool]]) -> Manifest:
    """OpenAPI 3.0 as JSON Schema. Patterns become formats, since the validator reads them by other rules than Go."""
    if not isinstance(schema, dict):
        return {}
    result = {key: schema[key] for key in (*_COPIED, *_COPIED_TOO) if schema.get(key) not in (None, [])}
    if (
        types := ["integer", "string"]
        if schema.get("x-kubernetes-int-or-string")
        else [*filter(None, [schema.get("type")])]
    ):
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
        patterns[demand := f"match {pattern}"] = partial(expressions.matches, pattern)
        result["format"] = demand
    if schema.get("format") in shape.FORMATS.keys() - {"quantity"}:
        result.setdefault("allOf", []).append({"format": shape.FORMATS[schema["format"]][0]})
    if properties := schema.get("properties"):
        result["properties"] = {name: _json_schema(each, patterns) for name, each in properties.items()}
    inner = (key for key in ("items", "additionalProperties", "not") if isinstance(schema.get(key), dict))
    result |= {key: _json_schema(schema[key], patterns) for key in inner}
    # The server lets any list pass for text that has a format.
    is_formatted = schema.get("type") == "string" and schema.get("format") in shape.FORMATS
    return {"if": {"type": "array"}, "else": result} if is_formatted else result


def _children(data: Any, schema: Manifest) -> Iterator[tuple[str | int, Any, Manifest]]:
    if isinstance(data, list):
        yield from ((index, item, schema.get("items") or {}) for index, item in enumerate(data))
    elif isinstance(data, dict):
        for key, value in data.items():
            own = dig(schema, "properties", key) or schema.get("additionalProperties")
            yield key, value, own if isinstance(own, dict) else {}


def _walk(data: Any, schema: Manifest, path: FieldPath) -> Iterator[tuple[FieldPath, Any, Manifest]]:
    if schema and data is not None:
        yield path, data, schema
        for key, value, own in _children(data, schema):
            yield from _walk(value, own, (*path, key))


def _list_faults(items: Any, schema: Manifest) -> Faults:
    if schema.get("x-kubernetes-list-type") in ("set", "map"):
        fields = schema.get("x-kubernetes-list-map-keys") or ()
        keys = [json.dumps([dig(item, each) for each in fields] or item, sort_keys=True) for item in items]
        for fault in unique()(keys):
            yield fault._replace(
                problem=f"repeats {'the ' + ' and '.join(fields) + ' of ' if fields else ''}an earlier item"
            )


def _rule_faults(value: Any, schema: Manifest, outcome: Outcome) -> Faults:
    for rule in schema.get("x-kubernetes-validations") or ():
        text = rule["rule"]
        if re.search(r"\boldSelf\b", text):
            if not rule.get("optionalOldSelf"):
                continue  # it judges changes, not new objects
            text = expressions.bind("oldSelf", "optional.ofNonZeroValue(dyn(null))", text)
        data, summary = {"self": _for_cel(value, schema)}, " ".join(rule["rule"].split())
        try:
            if expressions.evaluate(text, data) is True:
                continue
            reason = _message(rule, data) or summary
        except expressions.Failed as error:
            reason = f"{summary} ({error})"
        except expressions.Unsupported as error:
            outcome.unchecked.append(f"a rule of its CRD was not run, since {error}: {summary}")
            continue
        path = tuple(a or b for a, b in re.findall(r"\.([^.\[]+)|\['(.*?)'\]", rule.get("fieldPath") or ""))
        yield Fault(path, f"breaks a rule of its CRD: {reason.rstrip('.')}")


def _message(rule: Manifest, data: Manifest) -> str:
    try:
        return str(expressions.evaluate(rule.get("messageExpression") or "''", data) or rule.get("message") or "")
    except (expressions.Failed, expressions.Unsupported):
        return str(rule.get("message") or "")


def _for_cel(data: Any, schema: Manifest) -> Any:
    """A rule spells a field that is no CEL identifier with escapes, and tells 1 from 1.0 by the schema."""
    if isinstance(data, list):
        return [_for_cel(item, own) for _, item, own in _children(data, schema)]
    if isinstance(data, dict):
        converted = {str(key): _for_cel(value, own) for key, value, own in _children(data, schema)}
        if schema.get("properties"):
            converted |= {_escaped(key): value for key, value in converted.items()}
            return {key: value for key, value in converted.items() if value is not None}
        return converted
    return (
        {"number": float, "integer": int}.get(schema.get("type", ""), lambda same: same)(data)
        if data is not None
        else None
    )


def _escaped(name: str) -> str:
    return f"__{name}__" if _RESERVED.fullmatch(name) else re.sub(r"__|[-./]", lambda match: _ESCAPES[match[0]], name)
