"""Runs a JSON Schema, and words what it finds. Only a value that misses a list of choices is ever quoted."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

import jsonschema_rs

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.tables import MISSING, Fault, Faults, not_allowed
from gitops_gen.errors import closest
from gitops_gen.kube.objects import FieldPath, Manifest

_WORDS = {"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false"}
_WORDS |= {"array": "a list", "object": "a map", "null": "empty"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_BOUNDS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be more than {}",
    "exclusiveMaximum": "be less than {}",
    "minLength": "have at least {} characters",
    "maxLength": "have at most {} characters",
    "minItems": "have at least {} items",
    "maxItems": "have at most {} items",
    "minProperties": "have at least {} keys",
    "maxProperties": "have at most {} keys",
    "multipleOf": "be a multiple of {}",
}


def _is_time(text: str) -> bool:
    with suppress(ValueError):
        shaped = re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)", text.upper())
        return bool(shaped and datetime.fromisoformat(text.upper()))
    return False


def _is_base64(text: str) -> bool:
    text = re.sub("[\r\n]", "", text)
    return len(text) % 4 == 0 and bool(re.fullmatch("[A-Za-z0-9+/]*={0,2}", text))


_is_quantity = v.matching(r" *(?=[^ ])[-+]?[0-9]*\.?[0-9]*([eE][-+]?[0-9]+|[KMGTPE]i|[numkMGTPE])? *")
# By OpenAPI's names: what the text must be, and the test. The validator's own formats differ from the server's.
FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "quantity": ("be a quantity, such as 2, 500m, 1G or 64Gi", _is_quantity),
    "byte": ("be base64", _is_base64),
    "date-time": ("be a time, such as 2025-01-31T12:00:00Z", _is_time),
    "date": ("be a date, such as 2025-01-31", lambda text: _is_time(f"{text}T00:00:00Z")),
    "ipv4": ("be an IPv4 address", lambda text: "." in text and v.address(text)),
    "ipv6": ("be an IPv6 address", lambda text: ":" in text and v.address(text)),
    "cidr": ("be an address range, such as 10.0.0.0/16", v.network),
    "uri": ("be a URL", lambda text: re.match(r"/|\*$|[A-Za-z][-+.A-Za-z0-9]*:", text)),
    "uuid": ("be a UUID", v.matching("(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")),
    "duration": ("be a duration, such as 90s", lambda text: re.search(r"^[-+]?0$|[0-9.]\s*[A-Za-zµ]", text)),
    "email": ("be an email address", lambda text: "@" in text),
}
INTEGER_RANGES = {f"int{bits}": {"minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1} for bits in (32, 64)}


Validator = jsonschema_rs.Draft202012Validator


def validator(schema: Manifest, formats: Iterable[tuple[str, Callable[[str], object]]] = ()) -> Validator:
    """A `format` of the schema is the demand itself, so that it can be read back from an error."""
    tests = {demand: (lambda text, test=test: bool(test(text))) for demand, test in (*FORMATS.values(), *formats)}
    return Validator(schema, formats=tests, validate_formats=True)


def faults(compiled: Any, data: Any, known_fields: Callable[[FieldPath], Iterable[str]] = lambda _: ()) -> Faults:
    for error in compiled.iter_errors(data):
        path, keyword, details = _path(data, error.instance_path), error.kind.name, error.kind.as_dict()
        if keyword == "additionalProperties":
            yield from (unknown_field((*path, name), known_fields(path)) for name in details["unexpected"])
        elif keyword == "required":
            yield MISSING._replace(path=(*path, details["property"]))
        elif keyword == "type":
            yield _wrong_type(path, error.instance, details["types"])
        elif keyword == "enum":
            yield not_allowed(error.instance, details["options"])._replace(path=path)
        elif keyword == "format":
            yield Fault(path, f"must {details['format']}")
        elif keyword in _BOUNDS:
            yield Fault(path, f"must {_BOUNDS[keyword].format(*details.values())}")
        else:
            yield Fault(path, "fits none of the forms that its schema allows, or several", "Compare it with the CRD.")


def _path(data: Any, steps: list[str | int]) -> FieldPath:
    """The validator reports a key of digits as an index."""
    path: list[str | int] = []
    for step in steps:
        path.append(str(step) if isinstance(data, dict) else step)
        data = data.get(path[-1]) if isinstance(data, dict) else data and data[int(step)]
    return tuple(path)


def unknown_field(path: FieldPath, known: Iterable[str]) -> Fault:
    meant = closest(str(path[-1]), known)
    return Fault(
        path, "is not a known field", f'Did you mean "{meant}"?' if meant else "Check its indentation, or remove it."
    )


def _wrong_type(path: FieldPath, value: Any, types: list[str]) -> Fault:
    given = _JSON_TYPES.get(type(value), "null")
    wanted = " or ".join(_WORDS[each] for each in sorted(types) if each != "null")
    remedy = ""
    if "string" in types and given in ("number", "boolean"):
        remedy = "Put it in quotes."
    elif given == "string" and re.fullmatch("true|false|-?[0-9.]+", value) and not {"array", "object"} & set(types):
        remedy = "Remove the quotes."
    elif "array" in types:
        remedy = 'Start each item with "- ".'
    return Fault(path, f"must be {wanted}, but is {_WORDS[given]}", remedy)
