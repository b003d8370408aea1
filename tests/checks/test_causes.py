"""One cause is one finding, at the line to edit."""

import json

import pytest

from tests.support.in_memory import assert_says, make, said, tried, workload
from tests.support.repository import Repository

REPEATED = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  a: b\n  a: c\n"


def findings(repository, *arguments):
    return json.loads(repository.run("validate", *arguments, "--format", "json", exits=1).stdout)["findings"]


@pytest.mark.parametrize("kustomized", [False, True])
def test_a_repeated_key_is_found_at_its_line_also_from_the_cache(tmp_path, kustomized):
    repository = Repository(tmp_path).write("web.yaml", REPEATED)
    if kustomized:
        repository.write("kustomization.yaml", "resources: [web.yaml]")
    for _ in range(2):
        assert [(each["file"], each["line"]) for each in findings(repository, "--path", tmp_path)] == [("web.yaml", 6)]


def test_render_does_not_drop_a_repeated_key_of_a_manifest(tmp_path):
    repository = Repository(tmp_path).site().app("web", "manifests: [web.yaml]").write("apps/web/web.yaml", REPEATED)
    assert repository.problems() == ['apps/web/web.yaml:6: the key "a" is also on line 5. Keep one of the two.']


def test_a_setting_that_breaks_two_workloads_is_one_finding(tmp_path):
    app = "image: example.org/Web\ntag: '1'\nworkloads: {one: {command: [a]}, two: {command: [b]}}"
    repository = Repository(tmp_path).site().app("web", app)
    repository.run("render")
    [finding] = findings(repository)
    assert finding["object"].endswith("web-one")
    assert finding["message"].endswith("web-two.")


def test_a_request_above_the_default_limit_is_not_also_put_before_the_policy():
    scope = tried(workload("image: 'web:1', resources: {requests: {cpu: 8}}", "restartPolicy: Never"))
    assert_says(said(scope, "limit-range", "policy"), "LimitRange … Set a limit too")


@pytest.mark.parametrize(
    ("names", "rule"), [(["A_b"], "applicationset-template"), (["a", "a"], "applicationset-collision")]
)
def test_the_names_that_an_application_set_makes(tmp_path, names, rule):
    elements = [{"name": name, "place": f"team-{index}"} for index, name in enumerate(names)]
    spec = {
        "project": "default",
        "source": {"repoURL": "https://git.example.org/other.git", "path": "web"},
        "destination": {"name": "in-cluster", "namespace": "{{place}}"},
    }
    manifest = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "set"}}
    template = {"metadata": {"name": "{{name}}"}, "spec": spec}
    manifest["spec"] = {"generators": [{"list": {"elements": elements}}], "template": template}
    found = findings(Repository(tmp_path).write("set.yaml", json.dumps(manifest)), "--path", tmp_path)
    assert [each["rule"] for each in found if each["severity"] == "error"] == [rule]


@pytest.mark.parametrize(
    ("patch", "line"),
    [
        ("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\nimmutable: maybe\n", 4),
        ("- op: add\n  path: /immutable\n  value: maybe\n", 3),
    ],
)
def test_a_fault_that_a_patch_file_brings_is_found_there_without_a_site(tmp_path, patch, line):
    repository = Repository(tmp_path).write("web.yaml", REPEATED.removesuffix("  a: c\n")).write("patch.yaml", patch)
    repository.write("kustomization.yaml", "resources: [web.yaml]\npatches: [{path: patch.yaml, target: {name: web}}]")
    assert [(each["file"], each["line"]) for each in findings(repository, "--path", tmp_path)] == [("patch.yaml", line)]


def test_a_whole_repository_is_judged_as_its_root_application_would_be(tmp_path):
    repository = Repository(tmp_path).write("web/web.yaml", REPEATED.removesuffix("  a: c\n"))
    for name, path in (("root", "argo"), ("one", "web"), ("two", "web")):
        spec = {"project": "default", "destination": {"name": "in-cluster", "namespace": "argocd"}}
        spec["source"] = {"repoURL": "https://git.example.org/site.git", "path": path}
        manifest = make("argoproj.io/v1alpha1/Application", name, namespace="argocd") | {"spec": spec}
        repository.write(f"argo/{name}.yaml", json.dumps(manifest))
    found = findings(repository, "--path", tmp_path)
    assert [each["rule"] for each in found if each["severity"] == "error"] == ["argocd-shared-object"]
