"""The functions that Kubernetes adds to CEL: quantities, lists, sets, regular expressions, URLs and addresses.

The engine cannot hold values of new types, so a quantity, URL, address or range is its canonical text, as bytes.
"""

import ipaddress
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from cel_expr_python import cel

from gitops_gen.kube import quantity


def _url(text: str) -> SplitResult:
    url = urlsplit(text)
    if not (url.scheme or text.startswith("/")) or " " in url.netloc:
        raise ValueError
    return url


def _cidr(text: str) -> ipaddress.IPv4Interface | ipaddress.IPv6Interface:
    if not text.partition("/")[2].isdigit():
        raise ValueError
    return ipaddress.ip_interface(text)


_PARSERS: dict[str, Callable[[str], Any]] = {
    # The server reads a suffix without digits as zero.
    "quantity": lambda text: quantity.parse(re.sub(r"^([-+]?)\.?(?=[A-Za-z])", r"\g<1>0", text)),
    "url": lambda text: _url(text).geturl(),
    "ip": ipaddress.ip_address,
    "cidr": _cidr,
}
_READERS: dict[bytes, Callable[[str], Any]] = {
    b"quantity": Fraction,
    b"url": urlsplit,
}


def _pack(tag: str, value: Any) -> bytes:
    """An address or range has no tag, so that `string()` of it is its text."""
    return (f"{tag}:{value}" if tag.encode() in _READERS else str(value)).encode()


def _unpack(value: Any) -> Any:
    return _read(bytes(value)) if isinstance(value, bytes | bytearray) else value


@lru_cache(maxsize=1024)
def _read(value: bytes) -> Any:
    tag, _, text = value.partition(b":")
    if tag in _READERS:
        return _READERS[tag](text.decode())
    return (ipaddress.ip_interface if b"/" in value else ipaddress.ip_address)(value.decode())


def _make(tag: str) -> Callable[[str], bytes]:
    @lru_cache(maxsize=1024)
    def make(text: str) -> bytes:
        try:
            return _pack(tag, _PARSERS[tag](text))
        except ValueError:
            raise ValueError(f"{tag}() was given text that is no {tag}") from None

    return make


def _is(tag: str) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        try:
            return _PARSERS[tag](text) is not None
        except ValueError:
            return False

    return test


def _is_integer(amount: Fraction) -> bool:
    return amount.denominator == 1 and abs(amount) < 2**63


def _integer(amount: Fraction) -> int:
    if not _is_integer(amount):
        raise ValueError("asInteger() was given a quantity that is no integer")
    return int(amount)


def _contains_range(outer: Any, inner: Any) -> bool:
    inner = _cidr(inner) if isinstance(inner, str) else inner
    return bool(inner.version == outer.version and inner.network.subnet_of(outer.network))


def _find_all(text: str, pattern: str, most: int = -1) -> list[str]:
    found = [match[0] for match in re.finditer(pattern, text, re.ASCII)]
    return found if most < 0 else found[:most]


# Each is `result name(parameters)`, where a dot makes the first parameter the receiver and `own` is one of our values.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"own {tag}(string)": _make(tag) for tag in _PARSERS},
    **{f"bool is{name}(string)": _is(name.lower()) for name in ("Quantity", "URL", "IP", "CIDR")},
    "bool .isInteger(own)": _is_integer,
    "int .asInteger(own)": _integer,
    "double .asApproximateFloat(own)": float,
    "int .sign(own)": lambda a: (a > 0) - (a < 0),
    "int .compareTo(own own)": lambda a, b: (a > b) - (a < b),
    "bool .isLessThan(own own)": lambda a, b: a < b,
    "bool .isGreaterThan(own own)": lambda a, b: a > b,
    **{f"own .add(own {other})": lambda a, b: _pack("quantity", a + b) for other in ("own", "int")},
    **{f"own .sub(own {other})": lambda a, b: _pack("quantity", a - b) for other in ("own", "int")},
    "bool .isSorted(list)": lambda items: items == sorted(items),
    "dyn .sum(list)": sum,
    "dyn .min(list)": min,
    "dyn .max(list)": max,
    "int .indexOf(list dyn)": lambda items, item: items.index(item) if item in items else -1,
    "int .lastIndexOf(list dyn)": lambda items, item: max((at for at, x in enumerate(items) if x == item), default=-1),
    "bool sets.contains(list list)": lambda a, b: all(each in a for each in b),
    "bool sets.intersects(list list)": lambda a, b: any(each in a for each in b),
    "bool sets.equivalent(list list)": lambda a, b: all(each in a and each in b for each in a + b),
    "string .find(string string)": lambda text, pattern: next(iter(_find_all(text, pattern)), ""),
    "list .findAll(string string)": _find_all,
    "list .findAll(string string int)": _find_all,
    "string .getScheme(own)": lambda url: url.scheme,
    "string .getHost(own)": lambda url: url.netloc.rpartition("@")[2],
    "string .getHostname(own)": lambda url: url.hostname or "",
    "string .getPort(own)": lambda url: str(url.port or ""),
    "string .getEscapedPath(own)": lambda url: quote(url.path, safe="/%:@!$&'()*+,;="),
    "dyn .getQuery(own)": lambda url: parse_qs(url.query, keep_blank_values=True),
    "int .family(own)": lambda address: address.version,
    "bool .isLoopback(own)": lambda address: address.is_loopback,
    "bool .isUnspecified(own)": lambda address: address.is_unspecified,
    "bool .isLinkLocalUnicast(own)": lambda address: address.is_link_local,
    "bool .isGlobalUnicast(own)": lambda a: (
        not (a.is_loopback or a.is_unspecified or a.is_link_local or a.is_multicast)
    ),
    "bool ip.isCanonical(string)": lambda text: str(ipaddress.ip_address(text)) == text,
    **{
        f"bool .containsIP(own {other})": lambda cidr, address: ipaddress.ip_address(address) in cidr.network
        for other in ("own", "string")
    },
    **{f"bool .containsCIDR(own {other})": _contains_range for other in ("own", "string")},
    "int .prefixLength(own)": lambda cidr: cidr.network.prefixlen,
    "own .masked(own)": lambda cidr: _pack("cidr", cidr.network),
    "own .ip(own)": lambda cidr: _pack("ip", cidr.ip),
}


def extension() -> Any:
    def cel_type(word: str) -> Any:
        return cel.Type.BYTES if word == "own" else getattr(cel.Type, word.upper())

    def unpacking(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: function(*map(_unpack, arguments))

    overloads: dict[str, list[Any]] = {}
    for signature, function in _FUNCTIONS.items():
        result, name, *parameters = re.findall(r"[\w.]+", signature)
        overload = cel.Overload(
            signature,
            cel_type(result),
            [*map(cel_type, parameters)],
            is_member=name[0] == ".",
            impl=unpacking(function),
        )
        overloads.setdefault(name.lstrip("."), []).append(overload)
    return cel.CelExtension("kubernetes", [cel.FunctionDecl(name, each) for name, each in overloads.items()])
