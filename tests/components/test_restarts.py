"""The operator restarts every target of a VaultStaticSecret whose spec or data changes."""

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.components.vault import operator

SITE = """
platform:
  vault: {address: https://vault.example.org}
  storage: {defaultClass: block}
  s3: {endpoint: https://s3.example.org}
  kubedb: {backups: none}
"""
APP = """
image: shop:1
database: {engine: postgres, version: "16.10"}
bucket: {}
secrets: {TOKEN: {from: generated}, KEY: {from: provided, file: /etc/key.pem}}
workloads:
  web: {}
  search: {volumes: {index: {size: 1Gi}}, env: {TOKEN: none, DATABASE_PASSWORD: none, DATABASE_URL: none}}
  cache: {inherit: false}
  report: {schedule: "@daily"}
"""


def secrets(made):
    return {each["metadata"]["name"]: each["spec"] for each in made.values() if each["kind"] == "VaultStaticSecret"}


def restarted_by(made, key):
    """For a rotated key: each workload that restarts, and the Secret that is written just before."""
    return {
        target["name"]: spec["destination"]["name"]
        for spec in secrets(made).values()
        if f'"{key}"' in str(spec) or f"^{key}$" in str(spec)
        for target in spec.get("rolloutRestartTargets", [])
    }


@pytest.mark.parametrize(
    ("key", "users"),
    [
        ("TOKEN", {"shop-web"}),
        ("KEY", {"shop-web", "shop-search"}),
        ("PASSWORD", {"shop-web"}),
        ("AWS_SECRET_ACCESS_KEY", {"shop-web", "shop-search"}),
    ],
)
def test_a_rotated_value_restarts_exactly_those_that_read_it(repo, key, users):
    made = repo.site(SITE).app("shop", APP).objects("shop")
    restarted = restarted_by(made, key)
    assert restarted.keys() == users
    for workload, secret in restarted.items():
        assert repr(secret) in str(made.get(f"Deployment/{workload}") or made[f"StatefulSet/{workload}"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  web: {}", "  web: {}\n  mailer: {}"),
        ("  web: {}", ""),
        ("inherit: false", "inherit: true"),
        ("secrets: {", "secrets: {MORE: {from: generated}, "),
        ("TOKEN: {from: generated}, ", ""),
        ("KEY: {", "RENAMED: {"),
    ],
)
def test_no_edit_of_workloads_or_secrets_changes_a_spec_that_has_targets(repo, old, new):
    before = secrets(repo.site(SITE).app("shop", APP).objects("shop"))
    after = secrets(repo.app("shop", APP.replace(old, new)).objects("shop"))
    assert before != after
    assert [name for name, spec in after.items() if before.get(name, spec) != spec] in ([], ["shop-secrets"])
    assert "rolloutRestartTargets" not in after["shop-secrets"]


def test_a_removed_secret_leaves_the_old_pods_theirs_and_rolls_only_its_readers(repo):
    before = repo.site(SITE).app("shop", APP).objects("shop")
    after = repo.app("shop", APP.replace("TOKEN: {from: generated}, ", "")).objects("shop")
    assert after["StatefulSet/shop-search"] == before["StatefulSet/shop-search"]
    old, new = (restarted_by(side, "KEY")["shop-web"] for side in (before, after))
    assert old not in secrets(after)
    assert secrets(after)[new]["destination"]["transformation"]["includes"] == operator.key_patterns(["KEY"])
    assert "'shop-secrets', 'key'" not in str(before["CronJob/shop-report"])


def test_writers_of_one_secret_agree_on_its_content(repo):
    specs = secrets(repo.site(SITE).app("shop", APP).objects("shop"))
    trigger, shared = specs["shop-bucket-restarts-shop-web"], specs["shop-bucket"]
    assert trigger["destination"] == shared["destination"] | {"create": False}
    assert trigger["path"] == shared["path"]


def test_only_kept_secrets_are_left_out_of_the_applications_health(repo):
    made = repo.site(SITE).app("shop", APP).objects("shop")
    ignored = [name for name, each in made.items() if argoproj.IGNORE_HEALTH in each["metadata"].get("annotations", {})]
    assert ignored == ["VaultStaticSecret/shop-db-auth"]


def test_a_review_copy_prunes_the_secrets_of_a_stateful_set_last(repo):
    environments = 'environments: {prod: {cluster: {version: "1.34"}}, review: {runsOn: prod}}'
    repo.site(SITE + environments).app("shop", APP + "environments: {review: {mergeRequests: {project: a/b}}}")
    made = repo.objects("shop", "review")
    last = {each["metadata"]["name"] for each in made.values() if "PruneLast=true" in str(each["metadata"])}
    assert last == {"shop-bucket", restarted_by(made, "KEY")["shop-search"]}
