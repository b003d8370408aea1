"""Getting in: a person's token, a GitLab job's, and all that can be in the way."""

import base64
import json
import socket
import time

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from hvac.exceptions import Forbidden

from gitops_gen.clients import loopback
from gitops_gen.rehearsal import credentials
from tests.support import vault as vault_support

KEY = rsa.generate_private_key(65537, 2048)
PROTECTED = {"ref": "main", "ref_protected": "true"}


def id_token(**claims):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    job = {"iss": "https://git.example.org", "aud": "vault", "iat": (now := int(time.time())), "exp": now + 300}
    job |= {"project_path": "hpc/site", "project_id": "22", "ref": "x", "ref_type": "branch", "ref_protected": "false"}
    signed = b".".join(encode(json.dumps(part).encode()) for part in ({"alg": "RS256", "typ": "JWT"}, job | claims))
    return (signed + b"." + encode(KEY.sign(signed, padding.PKCS1v15(), hashes.SHA256()))).decode()


@pytest.fixture
def pipeline(complete, monkeypatch):
    public = KEY.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    complete.write("gitlab.pem", public)
    complete.edit("site.yaml", "vault: {", "vault: {gitlab: {keys: gitlab.pem, projectId: 22}, ")
    complete.run("vault", "apply", "prod")
    monkeypatch.delenv("VAULT_TOKEN")
    return complete


def test_any_job_of_the_project_can_audit_and_reads_no_value(pipeline, vault, monkeypatch):
    monkeypatch.setenv("VAULT_ID_TOKEN", id_token())
    assert "no problems" in pipeline.run("vault", "audit", "prod").output
    pipeline.app("new", "secrets: {A: {from: provided}}\nimage: a:1\nworkloads: {web: {}}")
    output = pipeline.run("vault", "audit", "prod", exits=1).output
    assert "missing    secret secret/prod/new A" in output and "unreadable" not in output
    for role in ("test_prod_ci_audit", "test_prod_ci_write"):
        job = vault.client()
        job.auth.jwt.jwt_login(role, id_token(**PROTECTED), path="gitlab")
        with pytest.raises(Forbidden):
            job.read("secret/data/prod/shop")


@pytest.mark.parametrize(
    ("claims", "exits"),
    [
        (PROTECTED, 0),
        ({}, 2),
        ({"ref": "main"}, 2),
        (PROTECTED | {"ref_type": "tag"}, 2),
        (PROTECTED | {"project_id": "23"}, 2),
        (PROTECTED | {"project_path": "hpc/other"}, 2),
        (PROTECTED | {"aud": "elsewhere"}, 2),
    ],
)
def test_only_the_protected_branch_writes(pipeline, vault, monkeypatch, claims, exits):
    monkeypatch.setenv("VAULT_ID_TOKEN", token := id_token(**claims))
    assert token not in pipeline.run("vault", "put", "prod", "shop", "PASSWORD", input="new", exits=exits).output
    assert (vault.values("prod/shop")["PASSWORD"] == "new") == (exits == 0)


def test_the_token_file_is_read(shop, monkeypatch, tmp_path):
    monkeypatch.delenv("VAULT_TOKEN")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "vault login" in shop.run("vault", "plan", "prod", exits=2).stderr
    (tmp_path / ".vault-token").write_text(vault_support.ROOT_TOKEN + "\n")
    shop.run("vault", "plan", "prod")


@pytest.mark.parametrize("command", ["plan", "audit"])
def test_an_expired_token_is_named(shop, vault, monkeypatch, command):
    monkeypatch.setenv("VAULT_TOKEN", token := vault.token('path "x" { capabilities = ["read"] }'))
    vault.root.auth.token.revoke(token)
    message = shop.run("vault", command, "prod", exits=2).stderr
    assert "has expired" in message and token not in message


def test_a_weak_token_is_told_what_it_lacks(shop, vault, monkeypatch):
    monkeypatch.setenv("VAULT_TOKEN", vault.token('path "x" { capabilities = ["read"] }'))
    assert "denied permission to read sys/mounts" in shop.run("vault", "apply", "prod", exits=2).stderr


@pytest.mark.parametrize("command", ["plan", "audit"])
def test_an_address_that_finds_nothing_is_not_an_empty_vault(shop, vault, monkeypatch, command):
    monkeypatch.setenv("VAULT_ADDR", f"{vault.url}/v1/sys/mistyped")
    assert "There is no Vault at" in shop.run("vault", command, "prod", exits=2).stderr


def test_a_sealed_vault_is_named(shop, monkeypatch, tmp_path):
    with vault_support.start(tmp_path, unsealed=False) as sealed:
        monkeypatch.setenv("VAULT_ADDR", sealed.url)
        assert "is sealed" in shop.run("vault", "audit", "prod", exits=2).stderr


def test_a_silent_or_absent_server_is_named(shop, monkeypatch):
    monkeypatch.setattr("gitops_gen.clients.vault.TIMEOUT", 0.2)
    with socket.create_server((loopback.HOST, 0)) as silent:
        monkeypatch.setenv("VAULT_ADDR", f"http://{loopback.HOST}:{silent.getsockname()[1]}")
        assert "did not answer" in shop.run("vault", "plan", "prod", exits=2).stderr
    assert "is unreachable" in shop.run("vault", "plan", "prod", exits=2).stderr


def test_a_private_authority_is_trusted_once_it_is_named(shop, monkeypatch, tmp_path):
    keys, (port,) = credentials.create(tmp_path), loopback.free_ports(1)
    files = f'tls_cert_file = "{keys.certificate}"\ntls_key_file = "{keys.key}"'
    listener = f'listener "tcp" {{\naddress = "{loopback.HOST}:{port}"\n{files}\n}}'
    with vault_support.start(tmp_path, f'storage "inmem" {{}}\n{listener}'):
        monkeypatch.setenv("VAULT_ADDR", f"https://{loopback.HOST}:{port}")
        assert "Set VAULT_CACERT" in shop.run("vault", "plan", "prod", exits=2).stderr
        monkeypatch.setenv("VAULT_CACERT", str(keys.certificate))
        shop.run("vault", "plan", "prod")
