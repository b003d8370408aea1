"""Reads a repository's own descriptions, from the folder `kinds/` beside its site.yaml or .gitops-gen.yaml.

A repository may keep other things in a folder of that name, so only what has the outline of a description is held to
the schema.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gitops_gen import notices
from gitops_gen.errors import InputError, Origin, Problem, closest, suggest
from gitops_gen.kinds.catalogue import BUILT_IN, KindCatalogue
from gitops_gen.kinds.description import DescriptionPart, GroupDescription
from gitops_gen.kube import lines, yaml
from gitops_gen.kube.objects import FieldPath

FOLDER = "kinds"
_ENDINGS = (".yaml", ".yml")
_TOP_LEVEL_KEY = re.compile(rb"^(\w+):", re.MULTILINE)
_EXPECTED = {
    "bool": "true or false",
    "dict": "a map of keys and values",
    "model": "a map of keys and values",
    "list": "a list, as in [a, b]",
    "string": "text, in quotes if need be",
}


def load(root: Path) -> KindCatalogue:
    """Raises InputError with every problem of every file."""
    if not (root / FOLDER).is_dir() or not _is_ours(root):
        return BUILT_IN
    descriptions: list[GroupDescription] = []
    files: list[str] = []
    problems: list[Problem] = []
    for path in sorted((root / FOLDER).iterdir()):
        if path.suffix not in _ENDINGS or path.stem == "kustomization" or path.is_dir():
            continue
        file = f"{FOLDER}/{path.name}"
        try:
            found = list(_descriptions(_read(root, file), file))
        except InputError as error:
            problems += error.problems
            continue
        descriptions += found
        files += [file] if found else []
    if problems:
        raise InputError(problems)
    return KindCatalogue(descriptions, files)


def _is_ours(root: Path) -> bool:
    """Any repository may have a folder of this name, and Ansible has files named site.yaml too."""
    for ending in _ENDINGS:
        site = root / f"site{ending}"
        if site.is_file() and b"gitops-gen/" in site.read_bytes().replace(b"\0", b""):
            return True
        if (root / f".gitops-gen{ending}").is_file():
            return True
    return False


def _read(root: Path, file: str) -> bytes:
    try:
        if not (root / file).resolve().is_relative_to(root.resolve()):
            raise InputError([Problem(Origin(file), "this link leaves the repository. Copy the file into it.")])
        return (root / file).read_bytes()
    except (OSError, RuntimeError):  # the second is a loop of links
        raise InputError([Problem(Origin(file), "it cannot be read. Make it a plain file.")]) from None


def _descriptions(source: bytes, file: str) -> Iterator[GroupDescription]:
    try:
        nodes = yaml.compose_all(source, file)
    except InputError:
        keys = set(_TOP_LEVEL_KEY.findall(source))
        if b"group" in keys and keys & {b"kinds", b"crds", b"like"}:
            raise
        if keys & {b"group", b"kinds"}:
            notices.add(f"{file}: passed over, as it is not valid YAML. Correct it if it describes an operator.")
        return  # such as a template
    problems: list[Problem] = []
    for node in nodes:
        data, start = yaml.construct(node), Origin(file, node.start_mark.line + 1)
        if not isinstance(data, dict) or ("apiVersion" in data and "kind" in data):
            continue
        if not _is_description(data):
            if "group" in data or "kinds" in data:
                notices.add(f'{start}: passed over. To describe an operator, give "group", and a map under "kinds".')
            continue
        problems += yaml.repeated_keys(node, file)
        try:
            yield GroupDescription.model_validate(data)
        except ValidationError as failure:
            problems += _problems(failure, source, start)
    if problems:
        raise InputError(problems)


def _is_description(data: dict[str, object]) -> bool:
    """A misspelt key counts, so that the slip is reported and leaves no data unprotected."""
    if not closest("group", data):
        return False
    bodies = [data[key] for wanted in ("kinds", "crds") if (key := closest(wanted, data))]
    return "like" in data or any(isinstance(body, dict) for body in bodies)


def _problems(failure: ValidationError, source: bytes, start: Origin) -> Iterator[Problem]:
    errors = failure.errors()
    misspelt_in = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    for error in errors:
        if error["type"] == "missing" and error["loc"][:-1] in misspelt_in:
            continue  # the unknown key beside it is most likely this one
        path = tuple(step for step in error["loc"] if step != "[key]")
        yield Problem(lines.locate(source, start, path), _message(error, path))


def _message(error: ErrorDetails, path: FieldPath) -> str:
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "missing":
        return f'"{key}" is missing. Add it.'
    if error["type"] == "extra_forbidden":
        return f'unknown key "{key}". {suggest(key, _keys_at(path[:-1]))}'
    if error["type"] == "literal_error":
        known = re.findall(r"'([^']*)'", error["ctx"]["expected"])  # pydantic gives the choices only as text
        return f'unknown {key} "{error["input"]}". {suggest(str(error["input"]), known)}'
    if key in ("str", "int", "bool"):  # pydantic tries each type that a single value may have
        return "this is not a single value. Write text, a whole number, true, false or null."
    expected = _EXPECTED.get(error["type"].partition("_")[0], "what `gitops-gen schema kinds` says")
    return f'"{key}" has the wrong type. Make it {expected}.'


def _keys_at(path: FieldPath) -> list[str]:
    """The keys that the map at a path may have. Steps that are no field are indexes and headings."""
    model: type[DescriptionPart] = GroupDescription
    for step in path:
        for field in model.model_fields.values():
            if field.alias == step:
                model = _model_in(field.annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: object) -> type[DescriptionPart] | None:
    for argument in get_args(annotation):
        if model := _model_in(argument):
            return model
    is_model = not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, DescriptionPart)
    return annotation if is_model else None  # type: ignore[return-value]
