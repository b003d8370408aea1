"""Files from the web."""

import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from gitops_gen.errors import UserError


@contextmanager
def authorities(private: Path | None) -> Iterator[Path]:
    """A file of the public authorities, this machine's and a private one. Alone, that would replace the others."""
    with tempfile.TemporaryDirectory() as folder:
        files = filter(None, (DEFAULT_CA_BUNDLE_PATH, ssl.get_default_verify_paths().cafile, private))
        (bundle := Path(folder, "authorities.pem")).write_bytes(
            b"\n".join(Path(str(file)).read_bytes() for file in files)
        )
        yield bundle


def get(url: str, trusted: Path) -> bytes:
    try:
        response = requests.get(url, verify=str(trusted), timeout=60)
        response.raise_for_status()
    except requests.RequestException as error:
        raise UserError(str(error)) from None
    return response.content
