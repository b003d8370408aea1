"""Container image references."""

from typing import NamedTuple


class Image(NamedTuple):
    name: str
    tag: str = ""
    digest: str = ""

    @classmethod
    def parse(cls, reference: str) -> "Image":
        named, _, digest = reference.partition("@")
        name, colon, tag = named.rpartition(":")
        # A colon before the last slash belongs to the registry's port.
        return cls(name, tag, digest) if colon and "/" not in tag else cls(named, "", digest)

    @classmethod
    def from_kustomize(cls, entry: dict[str, str]) -> "Image":
        return cls(entry["name"], entry.get("newTag", ""), entry.get("digest", ""))

    def as_kustomize(self) -> dict[str, str]:
        """An entry of a kustomization's `images`."""
        return {key: part for key, part in zip(("name", "newTag", "digest"), self, strict=True) if part}

    def __str__(self) -> str:
        return self.name + (f":{self.tag}" if self.tag else "") + (f"@{self.digest}" if self.digest else "")


def qualified(address: str) -> str:
    """With the registry that a runtime would assume. A registry alone stays as it is."""
    first, slash, _ = address.partition("/")
    if "." in first.partition(":")[0] or (slash and (":" in first or first == "localhost")):
        return address
    return f"docker.io/{address}" if slash else f"docker.io/library/{address}"
