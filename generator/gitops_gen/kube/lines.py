"""Finds the line of a field in a YAML file. Only findings need one, so nothing keeps lines for every field."""

from functools import lru_cache

from yaml import MappingNode, Node, SequenceNode

from gitops_gen.errors import InputError, Origin
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import FieldPath


def locate(source: bytes, document: Origin, path: FieldPath) -> Origin:
    """The line of the longest existing start of a path, in the document that starts at or after a line."""
    node = next((each for each in _documents(source) if each.start_mark.line + 1 >= document.line), None)
    line = document.line
    for step in path:
        if isinstance(node, MappingNode):
            key, node = {str(key.value): (key, value) for key, value in yaml.pairs(node)}.get(str(step), (None, None))
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            key = node = node.value[step]
        else:
            break
        line = key.start_mark.line + 1 if key else line
    return Origin(document.file, line)


@lru_cache(maxsize=16)
def _documents(source: bytes) -> list[Node]:
    try:
        return yaml.compose_all(source, "")
    except InputError:
        return []
