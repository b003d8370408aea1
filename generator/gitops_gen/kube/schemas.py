"""The OpenAPI schemas of the kinds that come with Kubernetes, so that no command needs a cluster to know a field.

They are the data files of kubernetes-validate. The package itself is never imported, which saves a tenth of a second.
A type is named by the last three parts of its OpenAPI name, as in `core.v1.PodSpec`.
"""

import importlib.util
import json
from functools import cache
from pathlib import Path

from gitops_gen.kube.objects import FieldPath, Manifest

OBJECT_META = "meta.v1.ObjectMeta"
QUANTITY = "api.resource.Quantity"


class Schemas:
    """The built-in types of one version of Kubernetes."""

    def __init__(self, version: str) -> None:
        definitions = json.loads(files()[version].read_bytes())["$defs"]
        self.types: dict[str, Manifest] = {_short_name(name): schema for name, schema in definitions.items()}
        self.kinds: dict[tuple[str, str], str] = {}
        """Type names by apiVersion and kind."""
        for name, schema in self.types.items():
            if referenced_type(schema.get("properties", {}).get("metadata", {})) != OBJECT_META:
                continue  # lists and options have a kind too, but are never stored
            for served in schema.get("x-kubernetes-group-version-kind", ()):
                api_version = f"{served['group']}/{served['version']}".lstrip("/")
                self.kinds[api_version, served["kind"]] = name

    def field(self, type_name: str, path: FieldPath) -> Manifest:
        """The schema of a field of a type; empty if it has no such field."""
        schema = self.types[type_name]
        for step in path:
            entries = schema.get("items") if isinstance(step, int) else schema.get("additionalProperties")
            schema = schema.get("properties", {}).get(step) or entries or {}
            schema = self.types.get(referenced_type(schema), schema)
        return schema


@cache
def files() -> dict[str, Path]:
    """By version, oldest first."""
    package = importlib.util.find_spec("kubernetes_validate")
    assert package and package.origin
    found = Path(package.origin).parent.glob("kubernetes-json-schema/v1.*-local/_definitions.json")
    by_minor = {int(file.parent.name.split(".")[1]): file for file in found}
    return {f"1.{minor}": by_minor[minor] for minor in sorted(by_minor)}


@cache
def of_version(version: str) -> Schemas:
    return Schemas(version)


def newest_version() -> str:
    return list(files())[-1]


def referenced_type(schema: Manifest) -> str:
    """The name of the type that a field refers to, or ""."""
    return _short_name(schema.get("$ref", ""))


def json_type(schema: Manifest) -> str:
    """Such as "string" or "array". These files pair most types with "null", which comes second."""
    declared = schema.get("type", "")
    return str(declared[0] if isinstance(declared, list) else declared)


def _short_name(name: str) -> str:
    return ".".join(name.split(".")[-3:])
