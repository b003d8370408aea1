"""Installs the `argocd` program from its makers' release, since conda-forge has none."""

import hashlib
import platform
from pathlib import Path

from gitops_gen.clients import downloads
from gitops_gen.clients.tools import Package
from gitops_gen.errors import UserError

RELEASES = "https://github.com/argoproj/argo-cd/releases/download"
_CHECKSUMS = "cli_checksums.txt"
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def file_name() -> str:
    machine = platform.machine().lower()
    return f"argocd-{platform.system().lower()}-{_ARCHITECTURES.get(machine, machine)}"


def install(package: Package, releases: str, trusted: Path) -> None:
    """`releases` has a folder for each version. A file that fails its checksum never reaches the disk."""
    folder, name = f"{releases.rstrip('/')}/v{package.version}", file_name()
    expected = _checksums(_get(f"{folder}/{_CHECKSUMS}", trusted)).get(name)
    if not expected:
        raise UserError(f"{folder}/{_CHECKSUMS} does not list {name}. Check the mirror, or put argocd on PATH.")
    content = _get(f"{folder}/{name}", trusted)
    if (actual := hashlib.sha256(content).hexdigest()) != expected:
        raise UserError(
            f"{folder}/{name} has the SHA-256 {actual}, but {_CHECKSUMS} says {expected}. "
            "It was not installed. Try again, or check the mirror."
        )
    partial = package.prefix / "bin" / "argocd.partial"
    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.write_bytes(content)
    partial.chmod(0o755)
    partial.replace(partial.with_name("argocd"))


def _get(url: str, trusted: Path) -> bytes:
    try:
        return downloads.get(url, trusted)
    except UserError as error:
        raise UserError(
            f"Could not download {url}: {error}\n"
            "Give --mirror, or --ca-file for a private authority. An argocd on PATH serves too."
        ) from None


def _checksums(listing: bytes) -> dict[str, str]:
    """By file name, from lines as sha256sum writes them."""
    rows = [line.split() for line in listing.decode(errors="replace").splitlines()]
    return {row[1]: row[0].lower() for row in rows if len(row) == 2}
