"""Throwaway credentials. One self-signed certificate serves every program, as server, client and authority."""

import ipaddress
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gitops_gen.clients.loopback import HOST


class Credentials(NamedTuple):
    certificate: Path
    key: Path
    signing_key: Path
    token_file: Path
    token: str


def create(folder: Path) -> Credentials:
    made = Credentials(
        folder / "tls.crt", folder / "tls.key", folder / "accounts.key", folder / "tokens.csv", secrets.token_hex(16)
    )
    key = _write_key(made.key)
    _write_key(made.signing_key)
    name = x509.Name.from_rfc4514_string("CN=gitops-gen rehearsal")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + 2 * day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(HOST))]), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    made.certificate.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    made.token_file.write_text(f"{made.token},admin,admin,system:masters\n")
    return made


def _write_key(file: Path) -> ec.EllipticCurvePrivateKey:
    key = ec.generate_private_key(ec.SECP256R1())
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    file.write_bytes(key.private_bytes(encoding, layout, serialization.NoEncryption()))
    return key
