import re

import pytest

from tests.support.repository import Repository

PUT = ("vault", "put", "prod", "shop")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (b"p\xc3\xa4ss {{x}} \n", "päss {{x}} "),
        (b"word\r\n", "word"),
        ("word\r\n".encode("utf-16"), "word"),
        (b"two\nlines\n", "two\nlines\n"),
    ],
)
def test_put_stores_the_text_and_keeps_the_other_keys(complete, vault, given, stored):
    before = vault.values("prod/shop")
    assert stored.strip() not in complete.run(*PUT, "PASSWORD", input=given).output
    assert vault.values("prod/shop") == before | {"PASSWORD": stored}


@pytest.mark.parametrize(
    ("arguments", "given", "message"),
    [
        (("shop", "PASWORD"), "x", 'Did you mean "PASSWORD"?'),
        (("shoq", "PASSWORD"), "x", 'Did you mean "shop"?'),
        (("shop", "PASSWORD"), "\n", "is empty"),
        (("shop", "PASSWORD"), b"\x80", "base64"),
        (("shop", "PASSWORD", "hunter2"), "", "never an argument"),
        (("shop", "PASSWORD=hunter2"), "", "never an argument"),
        (("shop", "SESSION_KEY"), "hunter2", "--replace"),
    ],
)
def test_put_refuses(complete, vault, arguments, given, message):
    before = vault.values("prod/shop")
    output = complete.run(*PUT[:-1], *arguments, input=given, exits=2).output
    assert message in output and "hunter2" not in output
    assert vault.values("prod/shop") == before


def test_a_token_that_may_only_read_and_update_can_put(complete, vault, monkeypatch):
    monkeypatch.setenv("VAULT_TOKEN", vault.token('path "secret/data/*" { capabilities = ["read", "update"] }'))
    complete.run(*PUT, "SESSION_KEY", "--replace", input="kept from before")
    assert vault.values("prod/shop") == {"PASSWORD": "open sesame", "SESSION_KEY": "kept from before"}


def test_put_takes_a_component(example, vault):
    example.run("vault", "apply", "prod")
    example.run("vault", "put", "prod", "storage", "WEKA_PASSWORD", input="x")
    assert vault.values("prod/storage") == {"WEKA_PASSWORD": "x"}


def test_each_command_of_the_prerequisites_stores_its_own_key(repo, vault):
    repo.run("init", "site", "--preset", "apps-only")
    site = Repository(repo.root / "site")
    site.run("vault", "apply", "prod")
    commands = re.findall(r"`gitops-gen (vault put [^`]+)`", site.run("show", "prod", "--prerequisites").output)
    assert "vault put prod portal bucket/AWS_ACCESS_KEY_ID" in commands
    for command in commands:
        site.run(*command.split(), input="x")
    site.run("vault", "audit", "prod")
