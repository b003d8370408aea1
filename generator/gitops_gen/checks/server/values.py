"""The shapes of text and numbers that many types share."""

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from gitops_gen.checks.server.tables import Fault, Faults, Test, at_least, between, form, keys, must, one_of
from gitops_gen.kube import names, quantity
from gitops_gen.kube.cel import expressions
from gitops_gen.kube.objects import Manifest


def matching(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.ASCII).fullmatch


@lru_cache(maxsize=1024)
def amount(value: Any) -> Fraction:
    """The server reads a quantity without digits, such as `Mi`, as zero."""
    try:
        return quantity.parse(str(value).strip())
    except ValueError:
        return Fraction(0)


def address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return None if "%" in text else ipaddress.ip_address(_without_leading_zeros(text))
    return None


def network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    with suppress(ValueError):
        if text.partition("/")[2].isdigit():
            return ipaddress.ip_network(_without_leading_zeros(text), strict=False)
    return None


def _without_leading_zeros(text: str) -> str:
    return re.sub(r"\b0+(?=[0-9])", "", text)


def percentage(value: Any) -> int:
    """The number in `3` or `"3%"`; -1 for anything else."""
    return value if isinstance(value, int) else int(value[:-1]) if re.fullmatch("[0-9]{1,18}%", value) else -1


def _is_port_name(text: str) -> bool:
    return len(text) <= 15 and names.is_dns_label(text) and "--" not in text and bool(re.search("[a-z]", text))


def port_or_name(value: int | str) -> Faults:
    if isinstance(value, str) and value.isdigit():
        yield Fault((), f'is the text "{value}", which is taken for the name of a port', "Remove the quotes.")
    else:
        yield from PORT_NAME(value) if isinstance(value, str) else PORT(value)


def is_config_key(text: str) -> bool:
    return bool(re.fullmatch(r"[-._a-zA-Z0-9]{1,253}", text)) and text != "." and not text.startswith("..")


def any_case(test: Test) -> Test:
    return lambda text: test(text.lower())


def prefix(test: Test) -> Test:
    """The start of a name. The server masks a final dash, and with it the character before."""
    return lambda text: test(text[:-2] + "a" if len(text) > 1 and text.endswith("-") else text)


def ordered(low: str, high: str, *, strictly: bool = False) -> Test:
    def test(spec: Manifest) -> Faults:
        if low in spec and high in spec and spec[low] + strictly > spec[high]:
            problem = f"is {spec[high]}, but must be {'more than' if strictly else 'at least'} {low}, {spec[low]}"
            yield Fault((high,), problem, "Raise it.")

    return test


def cel(result: str = "") -> Test:
    def test(expression: str) -> Faults:
        if fault := expressions.fault(expression, result):
            yield Fault((), f"is not valid CEL: {fault}")

    return test


UNPADDED = form(lambda text: text == text.strip(), "free of spaces at its ends", "Remove them.")
_LOWER = "lower-case letters, digits"
_ENDS = "with a letter or digit at each end"
DNS_LABEL = form(names.is_dns_label, "a DNS label", f'Use at most 63 {_LOWER} and "-", {_ENDS}.')
LETTER_FIRST_LABEL = form(
    lambda text: names.is_dns_label(text) and text[0].isalpha(),
    "a DNS label that starts with a letter",
    f'Use at most 63 {_LOWER} and "-", and end with a letter or digit.',
)
SUBDOMAIN = form(names.is_dns_subdomain, "a DNS name", f'Use at most 253 {_LOWER}, "-" and ".", {_ENDS}.')
HOST_PATTERN = form(
    lambda text: len(text) <= 253 and names.is_dns_subdomain(text.removeprefix("*.")),
    "a host name",
    f'Use {_LOWER}, "-" and ".", with no scheme, port or path. Only the first part may be "*".',
)
PATH_SEGMENT = form(
    lambda text: text not in (".", "..") and not {"/", "%"} & set(text), "usable in a URL", 'Leave out "/" and "%".'
)
_WORD = f'at most 63 letters, digits, "-", "_" and ".", {_ENDS}'
QUALIFIED = form(names.is_qualified_name, "a valid key", f'Use {_WORD}, after an optional "dns.name/".')
LABEL_VALUE = form(names.is_label_value, "a valid label value", f"Use {_WORD}.")
DOMAIN_PATH = form(
    lambda text: names.is_dns_subdomain(text.partition("/")[0]) and text.partition("/")[2],
    "a path under a domain",
    "Write it like example.com/name.",
)
CONFIG_KEY = form(is_config_key, "a valid key", 'Use letters, digits, "-", "_" and ".".')
LABELS = (keys(QUALIFIED), {"*": LABEL_VALUE})
ANNOTATIONS = (
    keys(any_case(QUALIFIED)),
    must(
        lambda data: sum(len(f"{key}{value}".encode()) for key, value in data.items()) <= 256 * 1024,
        "be at most 256 KiB in all",
        "Move the large ones to a ConfigMap.",
    ),
)
TAGS = {"labels": LABELS, "annotations": ANNOTATIONS}

PORT = between(1, 65535)
PORT_NAME = form(_is_port_name, "a port name", f'Use at most 15 {_LOWER} and single "-", with at least one letter.')
PROTOCOL = one_of("TCP UDP SCTP")
IP = form(address, "an IP address")
CIDR = form(network, "an address range", "Write it like 10.0.0.0/16.")

NOT_NEGATIVE, POSITIVE = at_least(0), at_least(1)
ID = between(0, 2**31 - 1)
AMOUNT = form(lambda value: amount(value) >= 0, "zero or more")
POSITIVE_AMOUNT = form(lambda value: amount(value) > 0, "more than zero")
COUNT_OR_PERCENT = form(lambda value: percentage(value) >= 0, "a count or a percentage", 'Write it like 1 or "25%".')
COUNT_OR_SHARE = (COUNT_OR_PERCENT, form(lambda value: isinstance(value, int) or percentage(value) <= 100, "0 to 100%"))

NO_BACKSTEPS = form(lambda path: ".." not in path.split("/"), 'a path without ".."')
ABSOLUTE = form(lambda path: path.startswith("/"), "an absolute path", 'Start it with "/".')
RELATIVE = (form(lambda path: path[:1] != "/", "a relative path", 'Remove the first "/".'), NO_BACKSTEPS)
DRIVER = (any_case(SUBDOMAIN), form(lambda name: len(name) <= 63, "within 63 characters"))
