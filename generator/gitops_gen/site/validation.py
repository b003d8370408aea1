"""Validates settings so that one run finds every problem, and no problem twice.

What is refused is left out and validation runs again, so the components still get to check the rest.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gitops_gen.errors import Origin, Problem, suggest
from gitops_gen.kube.objects import FieldPath, dig
from gitops_gen.model.settings import Settings
from gitops_gen.site import shaping

S = TypeVar("S", bound=Settings)

_EXPECTED = {
    "bool": "true or false",
    "dict": "a map of keys and values",
    "float": "a number",
    "int": "a whole number",
    "list": "a list, as in [a, b]",
    "model": "a map of keys and values",
    "string": "text; put it in quotes if it holds a colon or starts with { or [",
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


@dataclass
class Validator:
    locate: Callable[[FieldPath], Origin]
    problems: list[Problem]
    faulty: set[FieldPath] = field(default_factory=set)
    partial: bool = False
    """The settings need not be complete, since an environment adds to them."""

    def refuse(self, path: FieldPath, message: str) -> None:
        if message:
            self.problems.append(Problem(self.locate(path), message))
        self.faulty.add(path)

    def validate(self, model: type[S], tree: Any, path: FieldPath) -> S | None:
        """None if the thing is switched off, or too faulty to go on with."""
        data = shaping.shape(tree, model, path, self.refuse)
        while data is not None:
            try:
                return model.model_validate(data)
            except ValidationError as failure:
                errors = [
                    (error, tuple(step for step in error["loc"] if step != "[key]")) for error in failure.errors()
                ]
            for error, at in [(error, at) for error, at in errors if self._is_news(error, (*path, *at))]:
                self.refuse((*path, *at), _message(error, (*path, *at)))
            for error, at in errors:
                dropped = tuple(takewhile(lambda step: isinstance(step, str), at[:-1] if _is_missing(error) else at))
                self.faulty.add((*path, *dropped))
                if not dropped or not isinstance(parent := dig(data, *dropped[:-1], default=False), dict):
                    data = _without_first_step(data, dropped)
                elif parent.pop(dropped[-1], None) is None:
                    data = _without_first_step(data, dropped) if len(errors) == 1 else data
        return None

    def _is_news(self, error: ErrorDetails, path: FieldPath) -> bool:
        about_whole = error["type"] == "value_error" and isinstance(error["input"], dict)
        if self.partial and (about_whole or _is_missing(error)):
            return False
        return not any(path[: len(fault)] == fault[: len(path)] for fault in self.faulty)


def _without_first_step(data: Any, path: FieldPath) -> Any:
    """For a fault in a shorthand, whose path the data does not have."""
    if path and isinstance(data, dict) and path[0] in data:
        return {key: value for key, value in data.items() if key != path[0]}
    return None


def _is_missing(error: ErrorDetails) -> bool:
    return error["type"] == "missing"


def _message(error: ErrorDetails, path: FieldPath) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    key = next((step for step in reversed(path) if isinstance(step, str)), "the file")
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return f'"{key}" is missing{f" in {path[-2]}" if len(path) > 1 else ""}. Add it.'
    if kind == "literal_error":
        known = re.findall(r"'([^']*)'", context["expected"])
        return f'unknown {key} "{given}". {suggest(str(given), known)}'
    if kind == "too_short":
        return f'"{key}" is empty. Give it at least {context["min_length"]}.'
    for bound, words in _BOUNDS.items():
        if bound in context:
            return f'"{key}" is {given}. Make it {words} {context[bound]}.'
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        found = "a map" if isinstance(given, dict) else "a list" if isinstance(given, list) else f'"{given}"'
        return f'"{key}" is {"null" if given is None else found}. Make it {expected}.'
    return f'"{key}": {error["msg"]}. Correct it.'
