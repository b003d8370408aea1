"""Reads site.yaml and app.yaml into trees that know their lines."""

from pathlib import Path
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from gitops_gen.errors import InputError, Origin, Problem, UserError
from gitops_gen.kube import yaml
from gitops_gen.model import files
from gitops_gen.model.tree import Blank, Items, Map, Plain

_ENDINGS = (".yaml", ".yml")


def find_root(start: Path) -> Path | None:
    """The nearest folder, from this one up, that has a site file."""
    folders = (start.resolve(), *start.resolve().parents)
    return next((folder for folder in folders if any((folder / f"site{end}").exists() for end in _ENDINGS)), None)


def require_root(start: Path) -> Path:
    if root := find_root(start):
        return root
    raise UserError("There is no site.yaml in this folder or above it. Use -C DIR, or start one: `gitops-gen init`.")


def find(root: Path, stem: str) -> str | None:
    """The file with this path and either ending."""
    found = [stem + end for end in _ENDINGS if (root / (stem + end)).exists()]
    if len(found) > 1:
        raise InputError([Problem(Origin(found[1]), f"{found[0]} exists too. Keep one of them.")])
    return next(iter(found), None)


def read(root: Path, file: str, problems: list[Problem]) -> Map:
    """The file's settings. Raises InputError if there is nothing to go on with; lesser faults go to `problems`."""
    try:
        source = files.inside(root, "", file).read_bytes()
    except ValueError as error:
        raise InputError([Problem(Origin(file), str(error))]) from None
    except OSError as error:
        raise InputError([Problem(Origin(file), f"cannot be read: {error.strerror}. Make it a file.")]) from None
    return parse(source, file, problems)


def parse(source: bytes, file: str, problems: list[Problem]) -> Map:
    documents = [node for node in yaml.compose_all(source, file) if node.value]
    if not documents or not isinstance(documents[0], MappingNode):
        raise InputError([Problem(Origin(file), "the file holds no settings. Write them as `key: value` lines.")])
    for extra in documents[1:]:
        problems.append(Problem(_origin(extra, file), "a second document starts here. Remove the `---` above it."))
    tree: Map = _tree(documents[0], file, problems)
    return tree.without(*(key for key in tree if key.startswith("x-")))  # a place for anchors


def _origin(node: Node, file: str) -> Origin:
    return Origin(file, node.start_mark.line + 1)


def _tree(node: Node, file: str, problems: list[Problem]) -> Any:
    if node.tag.startswith("!"):
        message = f'YAML reads "{node.tag}" as a tag, which means nothing here. Put the text in quotes.'
        problems.append(Problem(_origin(node, file), message))
    if isinstance(node, MappingNode):
        return _map(node, file, problems)
    if isinstance(node, SequenceNode):
        items = Items()
        for item in node.value:
            items.put(_tree(item, file, problems), _origin(item, file))
        return items
    if node.tag != yaml.PLAIN_TAG:
        return node.value
    if not node.value:
        return Blank()
    return None if yaml.resolve(node.value) is None else Plain(node.value)


def _map(node: MappingNode, file: str, problems: list[Problem]) -> Map:
    first_lines: dict[str, int] = {}
    for key, value in node.value:
        origin = _origin(key, file)
        if not isinstance(key, ScalarNode):
            problems.append(Problem(origin, "YAML reads these braces as a map. Put the text in quotes."))
        elif key.tag == yaml.MERGE_TAG:
            merged = value.value if isinstance(value, SequenceNode) else [value]
            if not all(isinstance(item, MappingNode) for item in merged):
                problems.append(Problem(origin, "`<<` merges only maps. Give it an alias of one: `<<: *name`."))
        elif key.value in first_lines:
            message = f'duplicate key "{key.value}", first on line {first_lines[key.value]}. Merge the two.'
            problems.append(Problem(origin, message))
        else:
            first_lines[key.value] = origin.line
    tree = Map()
    for key, value in yaml.pairs(node):
        if isinstance(key, ScalarNode):
            tree.put(key.value, _tree(value, file, problems), _origin(key, file))
    return tree
