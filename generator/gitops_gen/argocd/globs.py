"""The patterns of AppProjects and of `ignoreDifferences`. Unlike `fnmatch`, they have `{a,b}`, `**` and escapes."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"(?s)\*+|\\.|\[!?[^\]]+\]|.")


def matches(pattern: str, value: str, separator: str = "") -> bool:
    """`*` and `?` stop at the separator and `**` does not. A malformed pattern matches nothing."""
    compiled = _compiled(pattern, separator)
    return bool(compiled and compiled.fullmatch(value))


def is_valid(pattern: str) -> bool:
    return _compiled(pattern, "") is not None


@lru_cache(maxsize=4096)
def _compiled(pattern: str, separator: str) -> re.Pattern[str] | None:
    any_character = f"[^{separator}]" if separator else "."
    expression, open_braces = "", 0
    for token in _TOKEN.findall(pattern):
        if token == "[":  # never closed
            return None
        if token == "?":
            expression += any_character
        elif token == "*":
            expression += f"{any_character}*"
        elif token.startswith("**"):
            expression += ".*"
        elif token.startswith("["):
            expression += _character_class(token)
        elif token == "{":
            expression += "(?:"
            open_braces += 1
        elif token == "," and open_braces:
            expression += "|"
        elif token == "}" and open_braces:
            expression += ")"
            open_braces -= 1
        else:
            expression += re.escape(token[-1])  # the last, since it may follow a backslash
    try:
        return re.compile(expression, re.DOTALL)
    except (re.error, RecursionError):
        return None


def _character_class(token: str) -> str:
    """It holds at most one range."""
    members = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-", 1)
    return f"[^{members}]" if token.startswith("[!") else f"[{members}]"
