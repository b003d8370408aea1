"""Deliberate changes, named with `--accept` or in the merge request's description."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from gitops_gen.model.changes import Change, Risk

DESCRIPTION_VARIABLE = "CI_MERGE_REQUEST_DESCRIPTION"

_LINE = re.compile(
    r"(?im)^[ \t]*(?:[-*][ \t]+(?:\[x\][ \t]+)?)?`?(?:gitops-gen[: -]+)?(?:--)?accept[: \t=]+`?([^\s`]+/[^\s`]+)"
)
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


def in_description(description: str) -> list[str]:
    """A line inside a comment does not count, as reviewers cannot see it."""
    return _LINE.findall(_COMMENT.sub("", description))


def accept(changes: list[Change], patterns: Iterable[str]) -> list[str]:
    """Marks the changes that a pattern names, as OBJECT or ENV:OBJECT. Returns the patterns that name none."""
    idle = []
    for pattern in patterns:
        named = [
            change
            for change in changes
            if fnmatchcase(change.object, pattern) or fnmatchcase(f"{change.environment}:{change.object}", pattern)
        ]
        for change in named:
            change.accepted = change.risk > Risk.NONE
        if not named:
            idle.append(pattern)
    return idle
