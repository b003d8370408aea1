"""What the operators of AppsCode need around them, and what Argo CD makes of their objects."""

import datetime

import lupa.lua51
import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.components.argocd import health_checks
from gitops_gen.kube import yaml
from tests.support.in_memory import assert_says, bare, said, scope_of

POSTGRES = "engine: postgres, version: 17.9"


@pytest.mark.parametrize(
    "platform",
    [
        {},
        {"kubedb": "{backups: stash}"},
        {"kubedb": "{backups: none}"},
        {"kubedb": "", "stash": "{}", "kubestash": "{}"},
    ],
)
def test_the_licence_roles_have_one_owner_that_comes_first(site, platform):
    units = site.platform(**platform).load().environments["prod"].units
    (owner,) = [unit for unit in units.values() if "appscode:license-checker" in yaml.dump(unit.objects)]
    operators = [unit for unit in units.values() if unit.name in ("kubedb", "kubestash", "stash")]
    assert operators and all(unit.wave > owner.wave for unit in operators)


def test_a_cluster_that_has_the_operators_has_their_roles(site):
    assert "appscode-roles" not in site.platform(kubedb="{managed: false}").load().environments["prod"].units


@pytest.mark.parametrize(
    ("petset", "expected"),
    [
        ("{}", ["kubedb-petset-cert"]),
        ("{fullnameOverride: pets}", ["pets-cert"]),
        ("{apiserver: {servingCerts: {certManager: {enabled: false}}}}", []),
    ],
)
def test_cert_manager_may_inject_from_the_secrets_that_it_fills(site, petset, expected):
    made = site.platform(kubedb=f"{{values: {{petset: {petset}}}}}").unit("kubedb").objects
    secrets = [each for each in made if each["kind"] == "Secret"]
    assert [each["metadata"]["name"] for each in secrets] == ["kubedb-kubedb-webhook-server-cert", *expected]
    for secret in secrets:
        assert secret["metadata"]["annotations"] == {"cert-manager.io/allow-direct-injection": "true"}
        assert secret.keys() == {"apiVersion", "kind", "metadata"}


def test_the_time_that_kubedb_writes_is_ignored_in_the_users_own_databases_too(site):
    site.write("apps/shop/cache.yaml", "{apiVersion: kubedb.com/v1, kind: Redis, metadata: {name: cache}}")
    site.shop(f"database: {{{POSTGRES}}}", "manifests: [cache.yaml]")
    pointers = ["/spec/authSecret/activeFrom", "/metadata/generation"]
    rules = site.unit("shop").ignore_differences
    assert {rule["kind"]: rule["jsonPointers"] for rule in rules} == {"Postgres": pointers, "Redis": pointers}


@pytest.mark.parametrize("operator", ["kubestash", "stash"])
def test_a_replicated_mongodb_loads_its_own_backup(site, operator):
    site.platform(kubedb=f"{{backups: {operator}}}")
    site.shop("database: {engine: mongodb, version: 8.0.17, replicas: 3, backup: {}, restoreFrom: prod}")
    made = site.objects("shop")
    assert said(scope_of(bare(*made.values())), "restore-cannot-read-backup") == []
    for variable in made["Job/shop-db-restore"]["spec"]["template"]["spec"]["containers"][0]["env"]:
        variable["value"] = variable["value"].replace("--db=shop", "--quiet")
    assert_says(said(scope_of(bare(*made.values())), "restore-cannot-read-backup"), "error … oplog")


def test_nothing_waits_for_the_health_of_a_backup(site):
    made = site.shop(f"database: {{{POSTGRES}, backup: {{}}}}").objects("shop")
    waves = {name: int(each["metadata"].get("annotations", {}).get(argoproj.WAVE, 0)) for name, each in made.items()}
    assert waves.pop("BackupConfiguration/shop-db") > max(waves.values())
    assert "storage.kubestash.com_BackupStorage" not in health_checks.scripts()


def health(group, minutes, status, spec=None):
    created = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=minutes)
    manifest = {"metadata": {"creationTimestamp": f"{created:%Y-%m-%dT%H:%M:%SZ}"}, "spec": spec or {}, **status}
    lua = lupa.lua51.LuaRuntime()
    lua.globals().obj = lua.table_from(manifest, recursive=True)
    return lua.execute(health_checks.scripts()[f"{group}_BackupConfiguration"])


@pytest.mark.parametrize("group", ["core.kubestash.com", "stash.appscode.com"])
@pytest.mark.parametrize(
    ("phase", "minutes", "paused", "expected"),
    [
        ("Ready", 60, False, "Healthy"),
        ("NotReady", 60, True, "Healthy"),
        ("NotReady", 1, False, "Progressing"),
        (None, 1, False, "Progressing"),
        ("NotReady", 11, False, "Degraded"),
        (None, 11, False, "Degraded"),
        ("Invalid", 1, False, "Degraded"),
    ],
)
def test_a_backup_that_does_not_start_turns_red(group, phase, minutes, paused, expected):
    status = {"status": {"phase": phase}} if phase else {}
    assert health(group, minutes, status, {"paused": paused}).status == expected


def test_the_health_of_a_backup_names_the_fault_of_its_storage():
    status = {"phase": "NotReady", "backends": [{"ready": False, "storage": {"reason": "no such bucket"}}]}
    assert health("core.kubestash.com", 11, {"status": status}).message == "NotReady: no such bucket"


def test_on_openshift_kubestash_may_apply_its_constraints(site):
    site.platform('{cluster: {version: "1.34", distribution: openshift}}').run("render", "prod")
    permitted = site.argo("kubestash")["AppProject"]["spec"]["clusterResourceWhitelist"]
    assert {"group": "security.openshift.io", "kind": "SecurityContextConstraints"} in permitted
