"""What cert-manager's webhook refuses in a Certificate, and the keys of the Secret that it makes."""

import re

from gitops_gen.kinds.logic import KindLogic, Refusals
from gitops_gen.kube.fields import get_str
from gitops_gen.kube.objects import Manifest

_NAMES = ("commonName", "dnsNames", "emailAddresses", "ipAddresses", "literalSubject", "otherNames", "uris")
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_SPAN = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ms|us|µs|ns|h|m|s)")
_DEFAULT_DURATION = 90 * 24 * 3600.0


def _refusals(spec: Manifest) -> Refusals:
    if not any(spec.get(key) for key in _NAMES):
        yield (), "it certifies no name. Add dnsNames."
    if len(get_str(spec, "commonName")) > 64:
        yield ("commonName",), "a common name has at most 64 bytes. Put the name in dnsNames."
    if spec.get("renewBefore") and spec.get("renewBeforePercentage"):
        yield ("renewBefore",), "renewBefore excludes renewBeforePercentage. Remove one."
    yield from _wrong_durations(spec)


def _wrong_durations(spec: Manifest) -> Refusals:
    seconds = {"duration": _DEFAULT_DURATION, "renewBefore": 0.0}
    for key, least, shown in (("duration", 3600, "1h"), ("renewBefore", 300, "5m")):
        written = get_str(spec, key)
        if not written or "$" in written or "{" in written:  # a placeholder that a later step fills in
            continue
        seconds[key] = sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(written))
        if _SPAN.sub("", written) or seconds[key] < least:
            yield (key,), f'"{written}" is not a duration of at least {shown}. Write days as hours: 2160h.'
            return
    if seconds["renewBefore"] >= seconds["duration"]:
        yield ("renewBefore",), "it would be renewed before it is issued. Keep renewBefore below the duration."


def _secret_keys(spec: Manifest) -> set[str] | None:
    return None if spec.get("keystores") or spec.get("additionalOutputFormats") else {"ca.crt", "tls.crt", "tls.key"}


LOGIC = {"Certificate": KindLogic(refusals=_refusals, secret_keys=_secret_keys)}
