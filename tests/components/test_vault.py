import re
from datetime import UTC, datetime, timedelta

import lupa
import pytest

from gitops_gen.clients import process, tools
from gitops_gen.components.argocd import health_checks
from gitops_gen.model import argo
from tests.support import vault as vault_support

TWO = 'environments: {prod: {cluster: {version: "1.34"}}, test: {cluster: {version: "1.34"}%s}}'
APP = """
image: shop:1
secrets:
  KEY: {from: generated}
  CERTIFICATE: {from: provided, file: /vault/secrets/tls/client.pem}
workloads:
  web: {sidecars: {proxy: {image: "nginx:1"}}}
  migrate: {run: beforeRollout}
"""


def site(repo, settings, rest=""):
    return repo.site(f"platform:\n  vault: {{address: 'https://vault.example.org', {settings}}}\n{rest}")


def said(pod):
    return {name.removeprefix("vault.hashicorp.com/"): text for name, text in pod["metadata"]["annotations"].items()}


@pytest.mark.parametrize(
    ("settings", "override", "is_refused"),
    [
        ("", "", True),
        ("mount: 'kv-{env}'", "", False),
        ("sharedPaths: true", "", False),
        ("", ", platform: {vault: {sharedPaths: true}}", True),
        ("", ", platform: {vault: {address: 'https://other.example.org'}}", False),
    ],
)
def test_environments_share_secrets_only_if_they_say_so(repo, settings, override, is_refused):
    site(repo, f"path: 'apps/{{app}}', {settings}", TWO % override).app(
        "shop", APP + "environments: {prod: {}, test: {}}"
    )
    result = repo.run("render", exits=2 if is_refused else 0)
    assert ("site.yaml:5: prod and test would have the same secrets" in result.output) == is_refused


def test_the_injector_writes_files_and_the_operator_variables(repo):
    made = site(repo, "injector: true").app("shop", APP).objects("shop")
    assert made["VaultStaticSecret/shop-secrets"]["spec"]["destination"]["transformation"]["includes"] == ["^KEY$"]
    web, job = (said(made[name]["spec"]["template"]) for name in ("Deployment/shop-web", "Job/shop-migrate"))
    assert job["agent-pre-populate-only"] == "true" and "agent-pre-populate-only" not in web
    assert web["agent-inject-containers"] == "web" and web["agent-inject-file-0"] == "tls/client.pem"
    assert web["role"] == made["VaultAuth/shop"]["spec"]["kubernetes"]["role"]
    assert all(web[f"agent-limits-{kind}"] == web[f"agent-requests-{kind}"] for kind in ("cpu", "mem"))


def test_the_injector_refuses_a_file_outside_its_folder(repo):
    site(repo, "injector: true").app("shop", APP.replace("/vault/secrets", "/app"))
    assert "only in /vault/secrets" in repo.problems()[0]


def test_a_real_agent_writes_the_value_and_never_a_missing_one(repo, vault, tmp_path):
    pod = site(repo, "injector: true").app("shop", APP).objects("shop")["Job/shop-migrate"]["spec"]["template"]
    repo.run("vault", "apply", "prod")
    (tmp_path / "token").write_text(vault_support.ROOT_TOKEN)
    (tmp_path / "template").write_text(said(pod)["agent-inject-template-0"])
    (tmp_path / "agent.hcl").write_text("""
        exit_after_auth = true
        auto_auth { method "token_file" { config = { token_file_path = "token" } } }
        template_config { exit_on_retry_failure = true }
        template { source = "template", destination = "file" }
    """)
    agent = [tools.require("vault"), "agent", "-config=agent.hcl"]
    with pytest.raises(process.ProgramFailed):
        process.run(agent, cwd=tmp_path, env=vault_support.QUIET, timeout=60)
    assert not (tmp_path / "file").exists()
    repo.run("vault", "put", "prod", "shop", "CERTIFICATE", input='two "{{\nlines\n')
    process.run(agent, cwd=tmp_path, env=vault_support.QUIET, timeout=60)
    assert (tmp_path / "file").read_text() == 'two "{{\nlines\n'


def test_vault_in_the_cluster_comes_first_and_its_replicas_find_each_other(repo):
    env = repo.site("platform: {vault: {server: {replicas: 5}}}").app("shop", APP).load().environments["prod"]
    assert env.units["vault-server"].wave < env.units["vault"].wave < env.units["shop"].wave
    raft = env.units["vault-server"].values["server"]["ha"]["raft"]["config"]
    assert re.findall(r"http://vault-(\d)\.vault-internal:8200", raft) == list("01234")
    assert repo.objects("shop")["VaultConnection/shop"]["spec"]["address"] == "http://vault-active.vault.svc:8200"
    assert "Secret/vault-reviewer" not in repo.objects("vault")


def test_the_charts_know_our_values_and_the_server_our_objects(repo, upstream, judge):
    site(repo, "injector: true, server: {tlsSecret: tls, storageClass: fast}, ca: ca.pem").app("shop", APP)
    repo.write("ca.pem", "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n")
    assert [upstream.unknown_values(repo.unit(name)) for name in ("vault-server", "vault-injector")] == [[], []]
    judge.accept(repo.unit("shop").objects)


def health(status, *, healthy, age=3600, **metadata):
    created = datetime.now(UTC) - timedelta(seconds=age)
    metadata["creationTimestamp"] = created.strftime("%Y-%m-%dT%H:%M:%SZ")
    conditions = [{"type": "SecretSynced", "status": "False"}, {"type": "Healthy", "status": str(healthy)}]
    lua = lupa.LuaRuntime()
    lua.execute("string, math, os = nil, nil, nil; getmetatable('').__index = nil")  # Argo CD does not open these
    lua.globals().obj = lua.table_from(
        {"metadata": metadata, "status": status | {"conditions": conditions}}, recursive=True
    )
    return lua.execute(health_checks.scripts()["secrets.hashicorp.com_VaultStaticSecret"]).status


@pytest.mark.parametrize(("healthy", "expected"), [(True, "Healthy"), (False, "Degraded")])
def test_a_secret_recovers_from_an_outage_although_its_sync_condition_does_not(healthy, expected):
    assert health({"secretMAC": "x"}, healthy=healthy) == expected


def test_only_a_first_login_may_fail_and_only_for_a_while():
    assert health({"vaultClientMeta": {}}, healthy=False, age=5) == "Progressing"
    assert health({"vaultClientMeta": {}}, healthy=False, age=300) == "Degraded"
    assert health({"vaultClientMeta": {"cacheKey": "kubernetes-1"}}, healthy=False, age=5) == "Degraded"


def test_a_wave_waits_until_the_operator_has_seen_a_changed_secret():
    assert health({"secretMAC": "x", "lastGeneration": 1}, healthy=True, generation=2) == "Progressing"
    assert health({"secretMAC": "x", "lastGeneration": 2}, healthy=True, generation=2) == "Healthy"


def test_a_kept_secret_is_healthy_once_it_has_been_written():
    assert health({"secretMAC": "x"}, healthy=False, annotations=argo.protection()) == "Healthy"
    assert health({}, healthy=False, annotations=argo.protection()) == "Degraded"
