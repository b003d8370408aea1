"""Private certificate authorities. A certificate is no secret, but most operators and charts take it only as one."""

import base64
import re

from gitops_gen.components.context import Context
from gitops_gen.kube import objects
from gitops_gen.kube.objects import FieldPath
from gitops_gen.model.units import Unit

KEY = "ca.crt"
CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\s\w+/=]+-----END CERTIFICATE-----")


def read(ctx: Context, path: str | None, at: FieldPath = ("ca",)) -> str:
    """The certificates in a PEM file, without any text between them; empty if no file is named."""
    if not path or (content := ctx.read(path, at)) is None:
        return ""
    certificates = in_text(content)
    if b"PRIVATE KEY" in content or not certificates:
        ctx.refuse(at, "this file must hold certificates and no key. Name the CA's PEM.")
    return certificates


def in_text(content: bytes) -> str:
    found = CERTIFICATE.findall(content.decode(errors="replace").replace("\r", ""))
    return "".join(f"{certificate}\n" for certificate in found)


def add_secret(unit: Unit, name: str, certificates: str, at: FieldPath, key: str = KEY) -> str | None:
    """Returns the Secret's name, or None if there are no certificates."""
    if not certificates:
        return None
    data = {key: base64.b64encode(certificates.encode()).decode()}
    unit.add(objects.make("v1", "Secret", name, unit.namespace, data=data), at, note="A public certificate.")
    return name
