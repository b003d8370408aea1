"""Secrets as declared. Manifests, Vault's policies and roles, and the prerequisites all follow from these."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SecretKey:
    name: str
    source: Literal["generated", "provided"]
    """Whether `vault apply` makes up the value, or a person puts it there."""
    purpose: str = ""
    """For a provided value: what it is and where to get it."""


@dataclass
class VaultAccess:
    """One Vault role: who logs in with it, and all that it may read."""

    role: str
    service_account: str
    namespace: str
    """Ends in `*` for review copies."""
    paths: dict[str, list[SecretKey]] = field(default_factory=dict)
    """Paths below the KV mount, and the keys read from each."""
