"""Apps and components that are the user's own manifests or kustomization."""

import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.model import argo

POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: 'a:old'}]}\n---\n"
CLAIM = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n---\n"
NAMESPACE = """apiVersion: v1
kind: Namespace
metadata: {name: a-prod, labels: {pod-security.kubernetes.io/enforce: privileged}}
"""
PROTECTED = "Prune=false,Delete=false"


@pytest.fixture(params=["folder", "kustomization"])
def own(repo, request):
    repo.write("apps/a/own/objects.yaml", POD + CLAIM + NAMESPACE)
    if request.param == "kustomization":
        repo.write("apps/a/own/kustomization.yaml", "resources: [objects.yaml]")
    return repo.site()


def options(manifest):
    return manifest["metadata"].get("annotations", {}).get(argoproj.SYNC_OPTIONS)


def test_they_get_the_tag_and_protection_and_keep_their_namespace(own):
    own.app("a", "path: own\nimage: a\ntag: new").run("render")
    built = own.built("a")
    assert built["Pod/p"]["spec"]["containers"][0]["image"] == "a:new"
    assert {name: options(manifest) for name, manifest in built.items()} == {
        "Namespace/a-prod": PROTECTED,
        "PersistentVolumeClaim/data": PROTECTED,
        "Pod/p": None,
    }
    labels = built["Namespace/a-prod"]["metadata"]["labels"]
    assert (labels["pod-security.kubernetes.io/enforce"], labels[argo.APP_LABEL]) == ("privileged", "a")
    assert {"group": "", "kind": "Namespace"} in own.argo("a")["AppProject"]["spec"]["clusterResourceWhitelist"]


def test_on_remove_delete_protects_nothing(own):
    own.site("platform: {a: {path: apps/a/own, namespace: a-prod, onRemove: delete}}").run("render")
    assert list(map(options, own.built("a").values())) == [None] * 3


def test_the_objects_may_lie_beside_app_yaml(repo):
    repo.write("apps/a/pod.yaml", POD).site().app("a", "path: .")
    assert "Pod/p" in repo.objects("a")
    repo.write("apps/a/kustomization.yaml", "resources: [pod.yaml]").app("a", "")
    assert repo.unit("a").folders == ["apps/a"]


@pytest.mark.parametrize(
    ("app", "words"),
    [
        ("path: own\ntag: b", 'Add "image"'),
        ("path: own\nenv: {A: b}", '"env" is for "workloads"'),
        ("chart: oci://r.example.org/a:1.2.3\ntag: b", 'Set it in "values"'),
        ("path: chart", "is a Helm chart"),
    ],
)
def test_no_setting_is_lost_in_silence(repo, app, words):
    repo.write("apps/a/own/pod.yaml", POD).write("apps/a/chart/Chart.yaml", "name: a")
    (problem,) = repo.site().app("a", app).problems()
    assert words in problem


def test_a_malformed_object_is_left_to_validate(repo):
    repo.write("apps/a/b.yaml", "{apiVersion: v1, kind: RoleBinding, metadata: {name: b}, subjects: 3}")
    repo.site().app("a", "manifests: [b.yaml]").run("render")
    assert "subjects: 3" in repo.read("overlays/prod/a/rolebinding-b.yaml")


def test_what_is_set_for_a_kustomization_changes_no_other_object(example):
    example.write("apps/portal/own/kustomization.yaml", "resources: [pod.yaml]").write("apps/portal/own/pod.yaml", POD)
    example.write("apps/portal/far.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: far}}")
    example.edit("apps/portal/app.yaml", "  prod:\n", "  prod:\n    manifests: [own, far.yaml]\n")
    example.edit("apps/portal/app.yaml", "  size: 50Gi", "  size: 50Gi\n  onRemove: delete")
    old = "{old: {image: 'registry.example.org/hpc/portal:0.1'}}"
    example.edit("apps/portal/app.yaml", "replicas: 4", f"sidecars: {old}").run("render", "prod")
    built = example.built("portal")
    assert built["Secret/s"]["metadata"]["namespace"] == "far"
    assert built["Deployment/portal-web"]["spec"]["template"]["spec"]["containers"][1]["image"].endswith(":0.1")
    assert options(built["MariaDB/portal-db"]) is None
