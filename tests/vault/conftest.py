import pytest

SITE = """
platform:
  vault: {address: "https://vault.example.org"}
environments:
  prod: {cluster: {version: "1.34"}}
  staging: {cluster: {version: "1.34"}}
"""
APP = """
image: registry.example.org/shop:1
secrets:
  SESSION_KEY: {from: generated}
  PASSWORD: {from: provided, purpose: ask the directory's owner}
workloads: {web: {}}
environments: {prod: {}, staging: {}}
"""


@pytest.fixture
def shop(repo, vault):
    """A site with one app and an empty Vault."""
    return repo.site(SITE).app("shop", APP)


@pytest.fixture
def complete(shop):
    shop.run("vault", "apply", "prod")
    shop.run("vault", "put", "prod", "shop", "PASSWORD", input="open sesame\n")
    return shop
