import lupa.lua51
import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.components.argocd import health_checks
from gitops_gen.components.kubedb import catalog
from gitops_gen.components.kubedb.engines import ENGINES
from gitops_gen.kube import yaml

POSTGRES = "engine: postgres, version: 16.10"


def wave(manifest):
    return int(manifest["metadata"].get("annotations", {}).get(argoproj.WAVE, 0))


def is_protected(manifest):
    return "Prune=false,Delete=false" in manifest["metadata"].get("annotations", {}).values()


@pytest.mark.parametrize("backups", ["kubestash", "stash"])
def test_the_server_accepts_every_engine_alone_and_replicated(site, versions, judge, backups):
    site.platform(kubedb=f"{{backups: {backups}}}")
    for engine, version in versions.items():
        for replicas in (1, 4):
            settings = f"engine: {engine}, version: {version}, replicas: {replicas}, backup: {{}}"
            site.shop(f"database: {{{settings}}}", name=f"{engine}{replicas}")
    units = site.load().environments["prod"].units.values()
    manifests = [manifest for unit in units for manifest in unit.objects]
    assert sum(manifest["apiVersion"] == "kubedb.com/v1" for manifest in manifests) == 10
    judge.accept([manifest for manifest in manifests if manifest["kind"] != "Namespace"])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("engine: postgres, version: 17", "Choose from 17.2, 17.4"),
        ("engine: mariadb, version: 11.8.6", 'has no MariaDB "11.8.6"'),
        ("engine: oracle, version: 1", "oracle"),
        ("engine: mariadb, version: 11.8.5, replicas: 2", "1, or 3 or more"),
        ("engine: mysql, version: 8.4.8, replicas: 2", "1, or 3 to 9"),
        ("engine: mysql, version: 8.4.8, replicas: 10", "1, or 3 to 9"),
        ("engine: mysql, version: 8.4.8, name: root", "for itself"),
        ('engine: mysql, version: 8.4.8, name: "a\';b"', "not a database name"),
        ("engine: redis, version: 8.2.2, shards: 3", 'Raise "replicas"'),
        ("engine: redis, version: 8.2.2, name: a", "no named databases"),
        (f"{POSTGRES}, shards: 3", "only Redis"),
        (f"{POSTGRES}, size: 10", "Give the unit"),
        (f"{POSTGRES}, pool: gpus", 'unknown pool "gpus"'),
    ],
)
def test_what_the_webhook_would_refuse_is_refused_on_the_input(site, settings, words):
    (problem,) = [line for line in site.shop(f"database: {{{settings}}}").problems() if "app.yaml" in line]
    assert problem.startswith("apps/shop/app.yaml:3: ")
    assert words in problem


@pytest.mark.parametrize(
    ("platform", "settings", "words"),
    [
        ({"kubedb": ""}, POSTGRES, "Add `kubedb: {}`"),
        ({"minio": ""}, f"{POSTGRES}, backup: {{}}", "needs an object store"),
        ({"kubedb": "{backups: none}"}, f"{POSTGRES}, backup: {{}}", "backups: none"),
        ({"kubedb": "{backups: stash}"}, "engine: postgres, version: 18.3, backup: {}", "Stash cannot back up"),
        ({}, "engine: redis, version: 4.0.11", "Redis 4 only without a password"),
    ],
)
def test_a_database_names_what_the_platform_lacks(site, platform, settings, words):
    assert words in site.platform(**platform).shop(f"database: {{{settings}}}").problems()[0]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("a" * 30, "engine: mariadb, version: 11.8.5, replicas: 3"), ("a" * 15, "engine: mysql, version: 5.7.44")],
)
def test_names_fit_the_engines_limits(site, name, settings):
    assert "characters" in site.shop(f"database: {{{settings}}}", name=name).problems()[0]


def test_a_workload_cannot_take_the_name_of_the_databases_service(site):
    site.app("shop", f"image: a:1\nworkloads: {{db: {{port: 80}}}}\ndatabase: {{{POSTGRES}}}")
    assert "taken by the database" in site.problems()[0]


def test_a_version_outside_the_catalog_passes_if_the_cluster_has_it(site):
    site.platform('{cluster: {version: "1.34"}, provided: [PostgresVersion/19.1]}')
    site.shop("database: {engine: postgres, version: 19.1}")
    assert site.objects("shop")["Postgres/shop-db"]["spec"]["version"] == "19.1"


def test_the_catalog_is_the_pinned_charts(upstream):
    theirs = yaml.load((upstream.folder / "kubedb/versions.yaml").read_bytes())
    assert {kind: list(versions) for kind, versions in theirs.items()} == catalog.VERSIONS
    for kind, versions in theirs.items():
        for version, entry in versions.items():
            assert catalog.has_stash_task(kind, version) == bool(entry["stash_backup_task"])


def test_workloads_log_in_as_their_own_user(site):
    site.shop(f"database: {{{POSTGRES}}}")
    variables, made = site.variables(), site.objects("shop")
    assert made["Postgres/shop-db"]["spec"]["version"] == "16.10"
    assert [variables[f"DATABASE_{key}"] for key in ("HOST", "PORT", "NAME", "USER")] == [
        "shop-db",
        "5432",
        "shop",
        "shop",
    ]
    assert variables["DATABASE_URL"] == {"secretKeyRef": {"name": "shop-db-user", "key": "url"}}
    secret = made["VaultStaticSecret/shop-db-user"]["spec"]
    url = secret["destination"]["transformation"]["templates"]["url"]["text"]
    assert url == 'postgresql://shop:{{ get .Secrets "PASSWORD" | urlquery }}@shop-db:5432/shop'
    trigger = made["VaultStaticSecret/shop-db-user-restarts-shop-web"]["spec"]
    assert trigger["rolloutRestartTargets"] == [{"kind": "Deployment", "name": "shop-web"}]
    assert "shop-db-auth" not in yaml.dump(made["Deployment/shop-web"])


def test_the_first_sync_goes_from_database_to_workloads(example):
    review, staging = example.objects("portal", "review"), example.objects("portal", "staging")
    order = ["MariaDB/portal-db", "Job/portal-db-setup", "Job/portal-db-restore", "Job/portal-migrate"]
    assert [wave(review[name]) for name in [*order, "Deployment/portal-web"]] == [0, 0, 1, 2, 3]
    assert wave(staging["BackupConfiguration/portal-db"]) > wave(review["Job/portal-db-restore"])
    units = example.load().environments["prod"].units
    chain = ["cert-manager", "kubestash", "kubedb", "portal"], ["minio-operator", "minio", "portal-backups", "portal"]
    for names in chain:
        waves = [units[name].wave for name in names]
        assert waves == sorted(set(waves))


@pytest.mark.parametrize(("setting", "policy"), [("", "Halt"), (", onRemove: delete", "Delete")])
def test_data_and_the_keys_to_it_are_kept_unless_told(site, setting, policy):
    made = site.shop(f"database: {{{POSTGRES}, backup: {{}}{setting}}}").objects("shop")
    secrets = [f"VaultStaticSecret/shop-db-{name}" for name in ("auth", "backup-key", "backups")]
    assert made["Postgres/shop-db"]["spec"]["deletionPolicy"] == policy
    assert {is_protected(made[name]) for name in ["Postgres/shop-db", "BackupStorage/shop-db", *secrets]} == {
        not setting
    }


def test_a_review_copy_protects_nothing(example):
    assert not any(map(is_protected, example.unit("portal", "review").objects))


def test_a_review_copys_quota_has_room_for_every_shard(site):
    database = "database: {engine: redis, version: 8.2.2, replicas: 2, size: 1Gi}"
    site.shop(database, "environments: {review: {mergeRequests: {project: a/b}}}")
    assert site.objects("shop", "review")["ResourceQuota/shop"]["spec"]["hard"]["requests.storage"] == "12Gi"


def test_argo_cd_allows_for_what_the_webhook_adds(site):
    site.shop(f"database: {{{POSTGRES}}}").run("render", "prod")
    options = site.argo("shop")["Application"]["metadata"]["annotations"][argoproj.COMPARE_OPTIONS]
    assert "IncludeMutationWebhook=true" in options


@pytest.mark.parametrize("name", ["kubedb", "kubestash"])
def test_copies_of_cert_managers_crds_are_left_to_it(site, name):
    site.run("render", "prod")
    spec = site.argo(name)["Application"]["spec"]
    assert {"certificates.cert-manager.io", "issuers.cert-manager.io"} <= {e["name"] for e in spec["ignoreDifferences"]}
    assert "RespectIgnoreDifferences=true" in spec["syncPolicy"]["syncOptions"]


def test_the_licence_comes_from_vault(site):
    unit = site.unit("kubedb")
    destination = site.objects("kubedb")["VaultStaticSecret/kubedb-license"]["spec"]["destination"]
    assert destination["name"] == unit.values["global"]["licenseSecretName"]
    assert list(destination["transformation"]["templates"]) == ["key.txt"]


def test_a_cluster_that_has_the_operators_gets_only_the_database(site):
    site.platform(kubedb="{managed: false}").shop(f"database: {{{POSTGRES}, backup: {{}}}}")
    assert not {"kubedb", "kubestash", "cert-manager"} & site.load().environments["prod"].units.keys()
    assert {"Postgres/shop-db", "BackupConfiguration/shop-db"} <= site.objects("shop").keys()


def test_openshift_chooses_the_users(site):
    site.platform('{cluster: {version: "1.34", distribution: openshift}}')
    site.shop(f"database: {{{POSTGRES}, backup: {{}}, restoreFrom: prod}}")
    assert "runAsUser" not in yaml.dump([*site.unit("shop").objects, *site.unit("minio").objects])


@pytest.mark.parametrize("kind", [engine.kind for engine in ENGINES.values()])
def test_a_database_is_healthy_once_it_is_ready(kind):
    def health(phase):
        lua = lupa.lua51.LuaRuntime()
        lua.globals().obj = lua.table_from({"status": {"phase": phase}}, recursive=True)
        return lua.execute(health_checks.scripts()[f"kubedb.com_{kind}"]).status

    phases = ["Provisioning", "NotReady", "Ready", "Critical", "Halted"]
    assert list(map(health, phases)) == ["Progressing", "Progressing", "Healthy", "Degraded", "Suspended"]
