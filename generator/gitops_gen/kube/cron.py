"""Schedules, as the CronJob controller parses them."""

import re

_MONTHS = dict(zip("jan feb mar apr may jun jul aug sep oct nov dec".split(), range(1, 13), strict=True))  # noqa: SIM905
_DAYS = dict(zip("sun mon tue wed thu fri sat".split(), range(7), strict=True))  # noqa: SIM905
_FIELDS: tuple[tuple[str, int, int, dict[str, int]], ...] = (
    ("minute", 0, 59, {}),
    ("hour", 0, 23, {}),
    ("day of the month", 1, 31, {}),
    ("month", 1, 12, _MONTHS),
    ("day of the week", 0, 6, _DAYS),
)
_SHORTHAND = re.compile(r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every ([0-9.]+(ns|us|ms|s|m|h))+)")
_RANGE = re.compile(r"(?:[*?]|(\w+)(?:-(\w+))?)(?:/0*[1-9][0-9]*)?", re.ASCII)


def fault(schedule: str) -> str | None:
    """What is wrong with a schedule, if anything."""
    if _SHORTHAND.fullmatch(schedule):
        return None
    if len(fields := schedule.split()) != len(_FIELDS):
        return f"it has {len(fields)} fields, not 5"
    for field, (what, low, high, words) in zip(fields, _FIELDS, strict=True):
        for part in filter(None, field.split(",")):
            match = _RANGE.fullmatch(part)
            ends = [end for end in match.groups() if end] if match else []
            numbers = [int(end) if end.isdigit() else words.get(end.lower(), -1) for end in ends]
            if not match or [low, *numbers, high] != sorted([low, *numbers, high]):
                return f'"{part}" is no {what} ({low} to {high})'
    return None
