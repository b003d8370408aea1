"""Another back end is one more component: invented ones take over, and no other component knows of it."""

import pytest

from gitops_gen import components
from gitops_gen.components import backends
from gitops_gen.components.backends.databases import Connection, DatabasesBackend
from gitops_gen.components.backends.routes import RoutesBackend
from gitops_gen.components.backends.secrets import SecretsBackend
from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.kube import objects


def invented(kind, name, namespace, **spec):
    return objects.make("example.org/v1", kind, name, namespace, spec=spec)


class OtherSecrets(SecretsBackend):
    component, group_kind = "other-secrets", ("example.org", "Synced")

    def add_login(self, ctx, unit, access, ca_secret):
        unit.add(invented("Login", unit.name, unit.namespace, role=access.role))

    def add_secret(self, unit, secret, at):
        unit.add(invented("Synced", secret.name, unit.namespace, path=str(secret.path)), at)

    def restart_on_change(self, unit, secret, workload):
        pass

    def secret_for_workload(self, unit, secret, keys, workload):
        return secret

    def prune_last(self, unit, secret):
        pass


class OtherRoutes(RoutesBackend):
    component = "other-routes"

    def manifests(self, ctx, route):
        return [invented("Way", route.name, route.namespace, host=route.host, port=route.port)]

    def url(self, env, manifest):
        return f"https://{manifest['spec']['host']}" if manifest["kind"] == "Way" else None


class OtherDatabases(DatabasesBackend):
    component, api_group = "other-databases", "example.org"

    def connection(self, request):
        return Connection("primary", 5000, "schema", "user", "user-login", "root-login")

    def add_database(self, request):
        request.unit.add(invented("Server", request.ctx.name, request.unit.namespace), request.at)


@pytest.fixture(autouse=True)
def other_backends(monkeypatch):
    known = dict(components.platform())
    for backend in (OtherSecrets(), OtherRoutes(), OtherDatabases()):
        name = backend.component
        known[name] = Component(name, PlatformSettings, lambda settings, ctx: None, backend=backend)
    monkeypatch.setattr(components, "platform", lambda: known)
    yield
    backends._backends_among.cache_clear()


VAULT = "vault: {address: https://vault.example.org, reviewer: false}"
DATABASE = 'database: {engine: postgres, version: "16.10"}'


def kinds(made):
    return {each["kind"] for each in made.values()}


def test_other_back_ends_serve_an_app(repo):
    site = f"platform: {{{VAULT}, other-secrets: {{}}, other-routes: {{}}, other-databases: {{}}}}"
    app = f"""
image: shop:1
{DATABASE}
secrets: {{TOKEN: {{from: generated}}}}
workloads: {{web: {{port: 8080, host: shop.example.org}}}}
"""
    made = repo.site(site).app("shop", app).objects("shop")
    assert made["Synced/shop-secrets"]["spec"] == {"path": "secret/prod/shop"}
    assert made["Way/shop-web"]["spec"] == {"host": "shop.example.org", "port": 8080}
    assert {"Login", "Server"} <= kinds(made)
    assert not kinds(made) & {"VaultAuth", "VaultStaticSecret", "Ingress", "Postgres"}
    assert "user-login" in str(made["Deployment/shop-web"])


def test_the_vault_secrets_operator_is_not_installed_beside_another(repo):
    assert "vault" in repo.site(f"platform: {{{VAULT}}}").load().environments["prod"].units
    assert "vault" not in repo.site(f"platform: {{{VAULT}, other-secrets: {{}}}}").load().environments["prod"].units


def test_a_second_database_operator_moves_no_database(repo):
    site = f"platform: {{{VAULT}, other-databases: {{}}, kubedb: {{backups: none}}}}"
    made = repo.site(site).app("shop", f"image: shop:1\n{DATABASE}\nworkloads: {{web: {{}}}}").objects("shop")
    assert "Postgres" in kinds(made) and "Server" not in kinds(made)
