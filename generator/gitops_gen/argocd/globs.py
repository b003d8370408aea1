"""The patterns of AppProjects, `ignoreDifferences` and directory sources. Unlike `fnmatch`, they have `{a,b}` and `**`.

They are not turned into regular expressions, since a pattern from a merge request could make one run for hours.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

_TOKEN = re.compile(r"(?s)\*+|\\.|\[!?[^\]]+\]|.")
_MAX_DEPTH = 50

_Part = str | list["_Sequence"]
"""A token, or the alternatives between a pair of braces."""
_Sequence = list[_Part]


@lru_cache(maxsize=16384)
def matches(pattern: str, value: str, separator: str = "") -> bool:
    """`*` and `?` stop at the separator and `**` does not. A malformed pattern matches nothing."""
    sequence = _parsed(pattern)
    return sequence is not None and len(value) in _ends(sequence, {0}, value, separator)


def is_valid(pattern: str) -> bool:
    return _parsed(pattern) is not None


@lru_cache(maxsize=4096)
def _parsed(pattern: str) -> _Sequence | None:
    open_groups: list[list[_Sequence]] = [[[]]]  # the whole pattern is a group with one alternative
    for token in _TOKEN.findall(pattern):
        is_in_braces = len(open_groups) > 1
        if token == "[" or len(open_groups) > _MAX_DEPTH:  # a bracket on its own is never closed
            return None
        if token == "{":
            open_groups.append([[]])
        elif token == "," and is_in_braces:
            open_groups[-1].append([])
        else:
            part = open_groups.pop() if token == "}" and is_in_braces else token
            open_groups[-1][-1].append(part)
    return open_groups[0][0] if len(open_groups) == 1 else None


def _ends(sequence: _Sequence, starts: set[int], value: str, separator: str) -> set[int]:
    """Every position in the value at which a match can end, given those at which it can start."""
    positions = starts
    for part in sequence:
        reached: set[int] = set()
        if isinstance(part, list):
            for alternative in part:
                reached |= _ends(alternative, positions, value, separator)
        else:
            for start in positions:
                reached.update(_token_ends(part, start, value, separator))
        positions = reached
    return positions


def _token_ends(token: str, start: int, value: str, separator: str) -> Iterator[int]:
    if token.startswith("*"):
        is_stopped = token == "*" and separator and separator in value[start:]
        last = value.index(separator, start) if is_stopped else len(value)
        yield from range(start, last + 1)
    elif start < len(value) and _fits(token, value[start], separator):
        yield start + 1


def _fits(token: str, character: str, separator: str) -> bool:
    if token == "?":
        return character != separator
    if not token.startswith("["):
        return character == token[-1]  # the last, since it may follow a backslash
    members = token[1:-1].removeprefix("!")
    is_range = len(members) == 3 and members[1] == "-"  # brackets hold one range or a list, never both
    is_member = members[0] <= character <= members[2] if is_range else character in members
    return is_member != token.startswith("[!")
