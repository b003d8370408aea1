"""What every component and app takes, and charts and folders that we know nothing about."""

import pytest

from gitops_gen import components
from gitops_gen.kube import yaml
from gitops_gen.model import argo

APP = "image: a\nworkloads: {web: {replicas: 2}}\n"
CHART = "platform:\n  traefik:\n    chart: {repo: https://charts.example.org/, name: traefik, version: 1.2.3}\n"


def test_values_merge_into_one_file(repo):
    repo.site("""
        platform:
          cert-manager: {values: {image: {tag: 1.10}, crds: null, replicaCount: 2, a: {enabled: no}, b: null, c: "3"}}
        environments:
          prod: {cluster: {version: "1.34"}, platform: {cert-manager: {values: {replicaCount: null}}}}
    """).run("render")
    assert yaml.load(repo.read("overlays/prod/cert-manager/values.yaml")) == {
        "global": {"leaderElection": {"namespace": "cert-manager"}},
        "extraArgs": ["--acme-http01-solver-resource-request-cpu=100m"],
        "image": {"tag": "1.10"},
        "a": {"enabled": False},
        "b": None,
        "c": "3",
    }


def test_the_users_patches_run_last(repo):
    repo.write("apps/a/p.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a-web}\nspec: {replicas: 7}")
    repo.site().app(
        "a",
        APP
        + """
patches: [p.yaml]
environments:
  prod:
    tag: b
    workloads: {web: {replicas: 3}}
    patches:
      - target: {kind: Deployment}
        patch: '[{op: replace, path: /spec/template/spec/containers/0/image, value: "a:patched"}]'
""",
    ).run("render")
    spec = repo.built("a")["Deployment/a-web"]["spec"]
    assert (spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]) == (7, "a:patched")


def test_a_patch_for_a_charts_output_points_to_values(repo):
    repo.write("p.yaml", "kind: Deployment\nmetadata: {name: argocd-server}")
    (problem,) = repo.site("platform:\n  argocd:\n    patches: [p.yaml]").problems()
    assert problem.startswith("site.yaml:6: ")
    assert 'use "values"' in problem


def test_a_patch_may_miss_an_environment_that_lacks_its_object(example):
    example.write(
        "apps/portal/p.yaml",
        "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: portal-usage-report}\nspec: {suspend: true}",
    )
    example.edit("apps/portal/app.yaml", "env:", "patches: [p.yaml]\nenv:").run("render")
    assert example.built("portal")["CronJob/portal-usage-report"]["spec"]["suspend"] is True
    assert not example.unit("portal", "review").patches


def test_own_manifests_get_the_namespace_unless_they_have_none(repo):
    repo.write("extra/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {b: 'no'}")
    repo.write("extra/b.yml", "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nmetadata: {name: b}")
    repo.site("platform: {extra: {path: extra, namespace: tools}}").run("render")
    built = repo.built("extra")
    assert built["ConfigMap/a"]["metadata"]["namespace"] == "tools"
    assert "namespace" not in built["ClusterIssuer/b"]["metadata"]
    assert {"group": "cert-manager.io", "kind": "ClusterIssuer"} in repo.argo("extra")["AppProject"]["spec"][
        "clusterResourceWhitelist"
    ]


def test_an_app_can_be_its_own_kustomization(repo):
    repo.write("apps/a/own/kustomization.yaml", "resources: [pod.yaml]")
    repo.write(
        "apps/a/own/pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: a}]}",
    )
    repo.site().app("a", "path: own\nimage: a\ntag: 1.10").run("render")
    pod = repo.built("a")["Pod/p"]
    assert (pod["metadata"]["namespace"], pod["spec"]["containers"][0]["image"]) == ("a-prod", "a:1.10")


def test_any_chart_waits_for_what_it_needs(repo):
    repo.site(CHART + "    needs: [cert-manager]\n    version: 2.0.0\n  cert-manager: {}")
    unit = repo.unit("traefik")
    assert (unit.wave, unit.chart.version, unit.chart.repository) == (1, "2.0.0", "https://charts.example.org")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CHART + "    needs: [argo]", 'Did you mean "argocd"?'),
        (CHART + "    needs: [argocd]\n  argocd: {needs: [traefik]}", "wait for each other"),
        (CHART.replace("1.2.3", "1.x"), "not an exact version"),
        (CHART.replace(", version: 1.2.3", ""), "has no version"),
        ("platform: {ingress: {values: {a: b}}}", "has none"),
        ("platform: {web: {chart: web}}", "Write `chart: {repo: "),
        ("platform: {cert-manager: {chart: web}}", "is built in"),
        ("platform: {cert-manager: false}", "Write `cert-manager: {enabled: false}`"),
        ("projects: {argocd: {}}", "is taken by"),
        ("projects: {root: {}}", "two Applications"),
        ("projects: {a: {namespace: one}, b: {namespace: one}}", "is written by prod-a too"),
    ],
)
def test_refusals(repo, text, words):
    assert words in "".join(repo.site(text).problems())


def test_a_shared_namespace_has_one_owner(repo):
    for name in "ab":
        repo.app(name, APP + "tag: c\nnamespace: shared")
    units = repo.site().load().environments["prod"].units
    assert [name for name in "ab" if units[name].objects[0]["kind"] == "Namespace"] == ["a"]
    assert units["a"].wave < units["b"].wave


@pytest.mark.parametrize("name", components.platform())
def test_a_components_folder_has_its_name(name):
    assert components.platform()[name].name == name


def test_a_shared_namespace_outlives_its_owner(repo):
    for name in "ab":
        repo.app(name, APP + "tag: c\nnamespace: shared\nonRemove: delete")
    assert repo.site().objects("a")["Namespace/shared"]["metadata"]["annotations"] == argo.protection()


@pytest.mark.parametrize(
    "spelling",
    [
        "chart: oci://r.example.org:5000/charts/web:1.2.3",
        "chart: oci://r.example.org:5000/charts/web@1.2.3",
        "chart: oci://r.example.org:5000/charts/web\n    version: 1.2.3",
    ],
)
def test_a_chart_can_be_an_address(repo, spelling):
    chart = repo.site(f"platform:\n  web:\n    {spelling}").unit("web").chart
    assert (chart.repository, chart.name, chart.version) == ("oci://r.example.org:5000/charts", "web", "1.2.3")


def test_needs_brings_a_built_in_component(repo):
    assert repo.site(CHART + "    needs: [cert-manager]").unit("cert-manager").wave < repo.unit("traefik").wave


def test_a_patch_can_be_written_as_yaml(repo):
    patch = "{target: {kind: Deployment}, patch: [{op: replace, path: /spec/replicas, value: 7}]}"
    repo.site().app("a", f"{APP}tag: b\npatches: [{patch}]").run("render")
    assert repo.built("a")["Deployment/a-web"]["spec"]["replicas"] == 7


def test_a_components_operator_takes_its_values_version_and_sync(example):
    example.edit("site.yaml", "  minio:\n", "  minio:\n    values: {a: b}\n    version: 7.0.0\n    sync: manual\n")
    operator = example.unit("minio-operator")
    assert (operator.values["a"], operator.chart.version, operator.manual) == ("b", "7.0.0", True)


def test_values_may_miss_an_environment_that_does_not_install_the_chart(repo):
    repo.site("""
        platform: {argocd: {values: {a: b}}}
        environments:
          prod: {cluster: {version: "1.34"}}
          edge: {cluster: {version: "1.34", server: "https://edge.example.org"}}
    """)
    assert repo.unit("argocd").values["a"] == "b"
