"""The order of versions of charts, programs, drivers and Kubernetes, which `packaging` decides."""

import re

from packaging.version import InvalidVersion, Version


def order(text: str) -> Version:
    """A key to sort or compare by. A release comes after its own release candidates."""
    try:
        return Version(text)
    except InvalidVersion:
        pass
    # Tags such as doca3.4.1-26.04-1.1.0.0-1 or 1.2.0-nightly.7 follow no standard, so only their numbers count.
    release, *suffix = re.split(r"-(?=[a-z])", text, maxsplit=1)
    numbers = ".".join(re.findall(r"[0-9]+", release)) or "0"
    if not suffix:
        return Version(numbers)
    suffix_numbers = ".".join(re.findall(r"[0-9]+", suffix[0])) or "0"
    return Version(f"{numbers}.dev0+{suffix_numbers}")
