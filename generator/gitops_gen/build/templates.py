"""The templates of an ApplicationSet: plain `{{name}}`, and Go's fields and simple pipelines.

Conditions, loops and other functions are not evaluated. Such a set is reported as unchecked.
"""

import re
from collections.abc import Callable
from typing import Any

from gitops_gen.build.checkout import SourceUnavailable
from gitops_gen.kube.objects import Manifest, dig

_ACTION = re.compile(r"(?:\s*\{\{-\s|\{\{)(.*?)(?:\s-\}\}\s*|\}\})", re.DOTALL)
_WORD = re.compile(r'"[^"\\]*"|\||[^\s|]+')


class MissingParameter(Exception):
    pass


def normalise(text: str) -> str:
    return re.sub(r"[^a-z0-9.-]", "-", text.lower())[:253].strip("-.")


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "default": lambda fallback, value: value or fallback,
    "index": dig,
    "lower": str.lower,
    "normalize": normalise,
    "quote": lambda text: f'"{text}"',
    "replace": lambda old, new, text: text.replace(old, new),
    "toString": lambda value: _text(value),
    "trim": str.strip,
    "trimPrefix": lambda prefix, text: text.removeprefix(prefix),
    "trimSuffix": lambda suffix, text: text.removesuffix(suffix),
    "trunc": lambda length, text: text[:length] if length >= 0 else text[length:],
    "upper": str.upper,
}


def fill(data: Any, parameters: Manifest, *, go: bool, strict: bool = False) -> Any:
    """The data with every key and text filled in. `strict` is Go's `missingkey=error`."""
    flat = {} if go else flatten(parameters)

    def replace(action: re.Match[str]) -> str:
        return _text(_evaluate(action[1], parameters, strict)) if go else flat.get(action[1].strip(), action[0])

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {filled(key): filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        return _ACTION.sub(replace, value) if isinstance(value, str) and "{{" in value else value

    return filled(data)


def flatten(parameters: object, prefix: str = "") -> dict[str, str]:
    if not isinstance(parameters, dict | list):
        return {prefix.removesuffix("."): _text(parameters)}
    items = parameters.items() if isinstance(parameters, dict) else enumerate(parameters)
    return {name: text for key, value in items for name, text in flatten(value, f"{prefix}{key}.").items()}


def _text(value: object) -> str:
    """As Go prints it."""
    if value is None:
        return "<no value>"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _evaluate(action: str, parameters: Manifest, strict: bool) -> object:
    commands: list[list[str]] = [[]]
    for word in _WORD.findall(action):
        if word == "|":
            commands.append([])
        else:
            commands[-1].append(word)
    piped: list[object] = []
    try:
        for first, *rest in commands:
            if first in _FUNCTIONS:
                piped = [_FUNCTIONS[first](*(_operand(word, parameters, strict) for word in rest), *piped)]
            elif rest or piped:
                raise ValueError(first)
            else:
                piped = [_operand(first, parameters, strict)]
    except (ValueError, TypeError, AttributeError):
        raise SourceUnavailable("its template uses more of Go's language than fields and simple functions") from None
    return piped[0]


def _operand(word: str, parameters: Manifest, strict: bool) -> object:
    if word.startswith('"'):
        return word[1:-1]
    if not re.fullmatch(r"\.[\w.]*", word):
        return int(word)
    value = dig(parameters, *filter(None, word.split(".")))
    if value is None and strict:
        raise MissingParameter(word)
    return value
