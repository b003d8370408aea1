"""What the output does for the syncs after the first: hooks that change, images that are missing, things that move."""

import pytest

from gitops_gen.argocd.waves import named_wave
from gitops_gen.model import argo

MIGRATING = """
image: registry.example.org/a
tag: "1"
workloads:
  migrate: {run: beforeRollout, command: [migrate]}
"""
WEB = "  web: {port: 80}\n"
ROLE = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: r}\n"


def receipt(repo, app):
    return repo.site().app("a", app).objects("a")["ConfigMap/a.hooks"]


def test_new_apps_and_projects_share_the_wave_that_the_root_does_not_await(example):
    units = example.load().environments["prod"].units
    assert {units[name].wave for name in ("portal", "speech", "vision")} == {max(each.wave for each in units.values())}
    example.run("render", "prod")
    assert "ApplyOutOfSyncOnly=true" in example.argo("root")["Application"]["spec"]["syncPolicy"]["syncOptions"]


@pytest.mark.parametrize(
    "changed",
    [
        MIGRATING.replace('"1"', '"2"'),
        MIGRATING.replace("[migrate]", "[migrate, -v]"),
        MIGRATING + "patches: [{patch: {kind: Job, metadata: {name: a-migrate}, spec: {backoffLimit: 0}}}]",
    ],
)
def test_a_change_to_a_hook_alone_changes_an_object_that_comes_after_it(repo, changed):
    before, after = receipt(repo, MIGRATING), receipt(repo, changed)
    assert before["data"] != after["data"]
    assert named_wave(after) > named_wave(repo.objects("a")["Job/a-migrate"])


def test_a_tag_that_a_workload_gets_too_leaves_the_receipt_alone(repo):
    assert receipt(repo, MIGRATING + WEB) == receipt(repo, MIGRATING.replace('"1"', '"2"') + WEB)


def test_a_review_copy_that_is_only_a_hook_takes_each_push(repo):
    app = MIGRATING.replace('"1"', '"{sha}"') + "mergeRequests: {project: g/a}"
    repo.site().app("a", app).run("render")
    spec = repo.argo("a")["ApplicationSet"]["spec"]["template"]["spec"]
    assert "registry.example.org/a:{{.head_sha}}" in spec["source"]["kustomize"]["patches"][-1]["patch"]
    deadline = repo.objects("a")["Job/a-migrate"]["spec"]["activeDeadlineSeconds"]
    assert deadline * (spec["syncPolicy"]["retry"]["limit"] + 1) <= 1800
    assert "PruneLast=true" not in spec["syncPolicy"]["syncOptions"]


def test_a_migration_has_as_long_as_its_sync_unless_it_says_otherwise(repo):
    repo.site("platform: {argocd: {syncTimeoutMinutes: 200}}").app("a", MIGRATING)
    job = repo.objects("a")["Job/a-migrate"]
    assert (job["spec"]["activeDeadlineSeconds"], job["metadata"]["annotations"][argo.START_MINUTES]) == (12000, "5")
    repo.app("a", MIGRATING.replace("run:", "timeoutMinutes: 3, startMinutes: 1, run:") + "  web: {startMinutes: 2}")
    job, web = (repo.objects("a")[name] for name in ("Job/a-migrate", "Deployment/a-web"))
    assert (job["spec"]["activeDeadlineSeconds"], job["metadata"]["annotations"][argo.START_MINUTES]) == (180, "1")
    assert web["spec"]["progressDeadlineSeconds"] == 120
    repo.app("a", MIGRATING + "  web: {timeoutMinutes: 2}")
    assert "only a job has a time limit" in repo.problems()[0]


def rights(repo):
    spec = repo.argo("a")["AppProject"]["spec"]
    return [each["namespace"] for each in spec["destinations"]] + [e["kind"] for e in spec["clusterResourceWhitelist"]]


def test_a_project_permits_what_must_be_pruned_until_it_is_rendered_afresh(repo):
    repo.write("apps/a/role.yaml", ROLE).site().app("a", MIGRATING + "manifests: [role.yaml]").run("render")
    repo.app("a", MIGRATING + "namespace: moved").run("render")
    assert rights(repo) == ["a-prod", "moved", "Namespace", "ClusterRole"]
    assert "prune what was there: a-prod, rbac.authorization.k8s.io/ClusterRole." in repo.read("argocd/prod/a.yaml")
    repo.run("render", "--check")
    repo.run("render", "--force")
    assert rights(repo) == ["moved", "Namespace"]
    repo.run("render", "--check")


def test_a_wildcard_is_not_kept(repo):
    repo.site().app("a", MIGRATING + 'clusterResources: ["*/*"]').run("render")
    repo.edit("argocd/prod/a.yaml", "namespace: a-prod", 'namespace: "*"').commit()
    repo.app("a", MIGRATING).run("render")
    assert rights(repo) == ["a-prod", "Namespace"]


def test_review_copies_that_end_can_still_be_deleted(repo):
    repo.site().app("a", MIGRATING + "mergeRequests: {project: g/a}").run("render")
    repo.app("a", MIGRATING).run("render")
    assert rights(repo) == ["a-prod", "a-prod-*", "Namespace"]
