import pytest

from gitops_gen.build.builder import Builder
from gitops_gen.clients import helm
from gitops_gen.components import argocd
from gitops_gen.errors import UserError

SHOWS_HELM = """
apiVersion: v1
kind: ConfigMap
metadata: {name: helm}
data: {major: {{ .Capabilities.HelmVersion.Version | trunc 2 }} }
"""


def add_chart(sources):
    sources.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    sources.write("chart/templates/helm.yaml", SHOWS_HELM)
    sources.application("web", path="chart")


def rendered_by(build):
    return [each.manifest["data"]["major"] for each in build.resources if each.id.name == "helm"]


@pytest.mark.parametrize(
    ("settings", "major"),
    [
        ("{}", 3),
        ("{version: 10.2.2}", 3),
        ("{version: 10.2.3}", 4),
        ("{version: 10.10.0, appVersion: 3.4.4}", 4),
        ("{values: {global: {image: {tag: v3.5.1}}}}", 4),
        ("{version: 11.0.0, values: {repoServer: {image: {tag: v3.4.7}}}}", 3),
        ("{version: 11.0.0, values: {global: {image: {tag: latest}}}}", 4),
        ("{managed: false}", 3),
        ("{managed: false, appVersion: v3.10.0}", 4),
    ],
)
def test_the_site_tells_the_major(repo, settings, major):
    env = repo.site(f"platform: {{argocd: {settings}}}").load().environment("prod")
    assert argocd.helm_major(env) == major


def test_guests_and_remote_clusters_follow_the_argo_cd_that_syncs_them(repo):
    repo.site("""
        environments:
          prod: {cluster: {version: "1.34"}, platform: {argocd: {version: 10.4.0}}}
          staging: {runsOn: prod}
          edge: {cluster: {version: "1.34", server: "https://edge.example.org"}}
    """)
    assert [argocd.helm_major(env) for env in repo.load().environments.values()] == [4, 4, 4]


def test_an_upgrade_of_argo_cd_renders_the_other_charts_anew(sources):
    repo = sources.repo
    (repo.root / "argocd/prod/root.yaml").unlink()
    repo.site("platform: {argocd: {managed: false, appVersion: 3.4.4}}").run("render")
    add_chart(sources)
    assert rendered_by(sources.build()) == ["v3"]
    repo.commit()

    repo.edit("site.yaml", "3.4.4", "3.5.1").run("render")
    assert rendered_by(sources.build()) == rendered_by(Builder(repo.root).paths(["argocd/prod/web.yaml"])) == ["v4"]
    assert "ConfigMap/web/helm" in repo.run("diff", "--base", "HEAD").output


def test_bootstrap_installs_argo_cd_with_its_own_major(repo):
    repo.site("platform: {argocd: {version: 10.4.0}}").run("render")
    assert "gitops-gen tools which helm4" in repo.run("bootstrap", "prod").output
    assert repo.run("tools", "which", "helm4").output.strip() == str(helm.program(4))


@pytest.mark.parametrize(
    ("chart", "variable", "major"), [("10.1.1", "", "v3"), ("10.4.0", "", "v4"), ("10.1.1", "3.5", "v4")]
)
def test_a_repository_with_no_site(sources, monkeypatch, chart, variable, major):
    monkeypatch.setenv("GITOPS_GEN_ARGOCD_VERSION", variable)
    add_chart(sources)
    sources.application("argocd", repoURL="https://charts.example.org", chart="argo-cd", targetRevision=chart)
    assert rendered_by(Builder(sources.repo.root).paths(["argocd"])) == [major]


def test_a_variable_that_is_no_version_is_refused(sources, monkeypatch):
    monkeypatch.setenv("GITOPS_GEN_ARGOCD_VERSION", "newest")
    with pytest.raises(UserError, match="Set it to a version of Argo CD"):
        Builder(sources.repo.root).paths(["argocd"])


def test_a_helm_on_path_serves_only_for_its_own_major(sources, monkeypatch, tmp_path):
    three, four = helm.program(3).parent, helm.program(4).parent
    add_chart(sources)
    monkeypatch.setenv("GITOPS_GEN_TOOLS", str(tmp_path))

    monkeypatch.setenv("PATH", str(four))
    assert sources.faults() == [helm.lacking(3)]
    monkeypatch.setenv("PATH", f"{four}:{three}")
    assert rendered_by(sources.build()) == ["v3"]
