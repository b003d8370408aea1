"""A CRD's `x-kubernetes-validations`. `validate` runs them on a new object, and `diff` on an update.

The server gives a rule its values typed by the schema, so the same is done here before the engine sees them.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from gitops_gen.kube.cel import expressions
from gitops_gen.kube.custom_resources import children
from gitops_gen.kube.objects import Manifest

_RESERVED = re.compile(
    "true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while"
)
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
# The engine takes no times or durations as data, so these expressions make them from the text.
_TIME_FORMATS = {"duration": "duration({})", "date-time": "timestamp({})", "date": "timestamp({} + 'T00:00:00Z')"}
_GO_DURATION = re.compile(r"[-+]?(0|([0-9.]+(ns|us|ms|s|m|h))+)")


@dataclass
class _Time:
    """Text that the server shows to a rule as a timestamp or duration."""

    text: str
    format: str


def of(schema: Manifest) -> list[Manifest]:
    rules: list[Manifest] = schema.get("x-kubernetes-validations") or []
    return rules


def is_transition_rule(rule: Manifest) -> bool:
    return bool(re.search(r"\boldSelf\b", rule["rule"]))


def applies_without_old_value(rule: Manifest) -> bool:
    return not is_transition_rule(rule) or bool(rule.get("optionalOldSelf"))


def source(rule: Manifest) -> str:
    """Its expression, on one line."""
    return " ".join(rule["rule"].split())


def holds(rule: Manifest, schema: Manifest, value: object, old_value: object = None) -> bool:
    """Raises `expressions.Failed` where the server would fail too, and `expressions.Unsupported` where only we do."""
    expression = rule["rule"]
    if rule.get("optionalOldSelf"):
        optional = "optional.ofNonZeroValue(dyn(null))" if old_value is None else "optional.of(oldSelf)"
        expression = expressions.bind("oldSelf", optional, expression)
    return _evaluate(expression, schema, value, old_value) is True


def computed_message(rule: Manifest, schema: Manifest, value: object) -> str:
    """What its `messageExpression` says, or "". It may quote the object."""
    try:
        return str(_evaluate(rule.get("messageExpression") or "''", schema, value, None) or "")
    except (expressions.Failed, expressions.Unsupported):
        return ""


def _evaluate(expression: str, schema: Manifest, value: object, old_value: object) -> object:
    is_update = old_value is not None
    variables = {"self": _typed(value, schema, is_update)}
    if is_update:
        variables["oldSelf"] = _typed(old_value, schema, is_update)
    for name, typed in variables.items():
        if _has_times(typed):
            expression = expressions.bind(name, _with_times(name, typed), expression)
            variables[name] = json.loads(_as_json(typed))
    return expressions.evaluate(expression, variables)


def _typed(data: Any, schema: Manifest, is_update: bool) -> Any:
    """A rule spells a field that is no CEL identifier with escapes, and tells 1 from 1.0 by the schema."""
    if isinstance(data, list):
        entries = [_typed(entry, its_schema, is_update) for _, entry, its_schema in children(data, schema)]
        if is_update and schema.get("x-kubernetes-list-type") in ("set", "map"):
            # For the server two such lists are equal in any order, so both get the same one.
            entries.sort(key=_as_json)
        return entries
    if isinstance(data, dict):
        fields = {str(key): _typed(value, its_schema, is_update) for key, value, its_schema in children(data, schema)}
        if not schema.get("properties"):
            return fields
        fields |= {_escaped(key): value for key, value in fields.items()}
        return {key: value for key, value in fields.items() if value is not None}
    if isinstance(data, str) and schema.get("format") in _TIME_FORMATS:
        return _Time(data, schema["format"])
    if isinstance(data, int | float) and schema.get("type") in ("number", "integer"):
        return float(data) if schema["type"] == "number" else int(data)
    return data


def _with_times(reference: str, data: object) -> str:
    """An expression for `data` with its times converted. It is `reference` itself if there are none."""
    if isinstance(data, _Time):
        if data.format == "duration" and not _GO_DURATION.fullmatch(data.text):
            # The engine cannot read "3d". In a list it cannot be ordered as text, so a rule that tries is unchecked.
            return f"dyn([{reference}])"
        return f"dyn({_TIME_FORMATS[data.format].format(reference)})"
    if not isinstance(data, list | dict) or not _has_times(data):
        return reference
    if isinstance(data, list):
        entries = [_with_times(f"{reference}[{index}]", entry) for index, entry in enumerate(data)]
        return f"dyn([{', '.join(entries)}])"
    fields = []
    for key, value in data.items():
        quoted = json.dumps(key, ensure_ascii=False)
        fields.append(f"{quoted}: {_with_times(f'{reference}[{quoted}]', value)}")
    return f"dyn({{{', '.join(fields)}}})"


def _has_times(data: object) -> bool:
    if isinstance(data, list | dict):
        return any(map(_has_times, data.values() if isinstance(data, dict) else data))
    return isinstance(data, _Time)


def _as_json(data: object) -> str:
    return json.dumps(data, sort_keys=True, default=lambda time: time.text)


def _escaped(name: str) -> str:
    return f"__{name}__" if _RESERVED.fullmatch(name) else re.sub(r"__|[-./]", lambda match: _ESCAPES[match[0]], name)
