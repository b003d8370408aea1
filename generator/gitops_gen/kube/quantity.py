"""Kubernetes quantities, as exact numbers."""

import math
import re
from fractions import Fraction
from functools import lru_cache

_BINARY = {suffix: Fraction(1024) ** power for power, suffix in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1)}
_DECIMAL = {suffix: Fraction(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)}
_QUANTITY = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))(?:[eE]([-+]?[0-9]{1,3})|([KMGTPE]i|[numkMGTPE]))?")


@lru_cache(maxsize=4096, typed=True)
def parse(quantity: str | int | float) -> Fraction:
    """The amount; ValueError if it is no quantity."""
    match = _QUANTITY.fullmatch(str(quantity))
    if not match:
        raise ValueError(f'"{quantity}" is not a quantity. Write a number with an optional suffix: 2, 500m, 64Gi.')
    number, exponent, suffix = match.groups("")
    scale = Fraction(10) ** int(exponent) if exponent else _BINARY.get(suffix) or _DECIMAL[suffix]
    return Fraction(number) * scale


def text(amount: Fraction | int, *, binary: bool = False) -> str:
    """An amount as the API server writes it: a whole number with the largest suffix that allows one."""
    if not amount:
        return "0"
    for suffix, scale in reversed((_DECIMAL | _BINARY if binary else _DECIMAL).items()):
        if (amount / scale).denominator == 1:
            return f"{amount / scale}{suffix}"
    return f"{math.ceil(amount * 10**9)}n"


@lru_cache(maxsize=4096, typed=True)
def canonical(quantity: str | int | float) -> str:
    """The spelling that the server would store. Argo CD compares quantities in custom resources as text."""
    return text(parse(quantity), binary=str(quantity).endswith("i"))


def is_less(one: object, other: object) -> bool:
    """False if either is no quantity."""
    try:
        return parse(str(one)) < parse(str(other))
    except ValueError:
        return False
