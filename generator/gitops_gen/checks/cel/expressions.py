"""Compiles and evaluates. What the server would fail on is kept apart from what only we cannot run."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_lists, ext_optional, ext_strings

from gitops_gen.checks.cel import library

_VARIABLES = ("self", "object", "oldObject", "params", "request", "namespaceObject")
# Python passes the exceptions of our library as OUT_OF_RANGE.
_SERVER_FAILS_TOO = re.compile(r"NOT_FOUND|OUT_OF_RANGE|.*(divi(de|sion) by zero|index|no_such_field)", re.IGNORECASE)


class Unsupported(Exception):
    """We cannot tell what the server would answer."""


class Malformed(Unsupported):
    """It is not CEL."""


class Failed(Exception):
    """The evaluation ends in an error on the server too, as it does for a missing key."""


@cache
def _environment() -> Any:
    return cel.NewEnv(
        variables=dict.fromkeys(_VARIABLES, cel.Type.DYN),
        extensions=[
            ext_bindings.ExtBindings(),
            ext_lists.ExtLists(),
            ext_optional.ExtOptional(),
            ext_strings.ExtStrings(),
            library.extension(),
        ],
    )


@cache
def _compile(expression: str) -> Any:
    try:
        return _environment().compile(expression)
    except RuntimeError as error:
        if name := re.search(r"undeclared reference to '(.*?)'", str(error)):
            return Unsupported(f'"{name[1]}" is not available offline')
        cause = re.sub(r"^.*?<input>:\S+ | \[INVALID_ARGUMENT\]$", "", str(error).splitlines()[0])
        return Malformed(cause) if "Syntax error" in cause else Unsupported(cause)


def syntax_fault(expression: str) -> str | None:
    compiled = _compile(expression)
    return str(compiled) if isinstance(compiled, Malformed) else None


def evaluate(expression: str, data: Mapping[str, Any]) -> Any:
    if isinstance(compiled := _compile(expression), Unsupported):
        raise compiled.with_traceback(None)
    try:
        result = compiled.eval(data=data)
        value = result.plain_value()
    except RuntimeError as error:
        too_long = "budget" in str(error)
        raise Unsupported("it takes too many steps" if too_long else "its result has an unsupported type") from None
    if result.type() == cel.Type.ERROR:
        raise (Failed if _SERVER_FAILS_TOO.match(value) else Unsupported)(value.partition(": ")[2] or value)
    return value


def bind(name: str, value: str, expression: str) -> str:
    """The value is computed only if it is used. Line breaks end any comment."""
    return f"cel.bind({name}, ({value}\n), ({expression}\n))"


def matches(pattern: str, text: str) -> bool:
    """With RE2, whose syntax is Go's."""
    return bool(evaluate("self[0].matches(self[1])", {"self": [text, pattern]}))
