"""Reads an object of a built-in kind as the API server does, so that two spellings of one object come out equal.

Nulls and empty collections go, defaults are filled in, and quantities get their canonical spelling. The data must have
the shape that its schema gives it, but for unknown fields, which stay. `custom_resources` does the same by a CRD.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from gitops_gen.kube import defaults, quantity, schemas
from gitops_gen.kube.objects import Manifest
from gitops_gen.kube.schemas import json_type, referenced_type

Decode = Callable[[Any], Any]

# What Go makes of a null in a list or map.
_ZEROS = {"string": "", "integer": 0, "number": 0, "boolean": False}


class Decoder:
    """Each type is prepared on first use, since a run meets few of the hundreds."""

    def __init__(self, version: str) -> None:
        self.schemas = schemas.of_version(version)
        self._for_type = cache(self._prepare_type)

    def decode(self, type_name: str, data: object) -> Manifest:
        decoded: Manifest = self._for_type(type_name)(data)
        return decoded

    def _prepare_type(self, name: str) -> Decode:
        if name == schemas.QUANTITY:
            return _canonical_quantity
        properties = self.schemas.types[name].get("properties")
        if not properties or name.endswith(".JSONSchemaProps"):
            return _whole_number
        fields = {key: self._prepare_field(schema) for key, schema in properties.items()}
        collections = {key for key, schema in properties.items() if json_type(schema) in ("array", "object")}
        absent_if_empty = (collections - defaults.EMPTY_IS_GIVEN) | defaults.ZERO_IS_ABSENT.get(name, set())

        def decode(data: Manifest | None) -> Manifest:
            decoded = {}
            for key, value in (data or {}).items():
                if value or (value is not None and key not in absent_if_empty):
                    decoded[key] = value
            defaults.fill_in(name, decoded)
            for key, value in decoded.items():
                if decode_field := fields.get(key):
                    decoded[key] = decode_field(value)
            return decoded

        return decode

    def _prepare_field(self, schema: Manifest) -> Decode | None:
        """None for a value that stays as it is."""
        if name := referenced_type(schema):
            return lambda value: self._for_type(name)(value)  # looked up late, as types refer to each other
        entry_schema = schema.get("items") or schema.get("additionalProperties")
        if not entry_schema:
            return _whole_number if json_type(schema) == "integer" else None
        decode_entry = self._prepare_entry(entry_schema)
        if "items" in schema:
            return lambda entries: [decode_entry(entry) for entry in entries]
        return lambda entries: {key: decode_entry(entry) for key, entry in entries.items()}

    def _prepare_entry(self, schema: Manifest) -> Decode:
        if name := referenced_type(schema):
            return lambda entry: self._for_type(name)(entry)
        zero = _ZEROS.get(json_type(schema), [])
        return lambda entry: zero if entry is None else entry


@cache
def decoder(version: str) -> Decoder:
    return Decoder(version)


def _whole_number(value: object) -> object:
    """JSON does not tell 3.0 from 3."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _canonical_quantity(value: str | float | None) -> str:
    try:
        return quantity.canonical(value or 0)
    except ValueError:
        return str(value).strip()
