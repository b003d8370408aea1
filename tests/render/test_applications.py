import pytest

from gitops_gen.argocd import argoproj
from gitops_gen.kube import yaml


def test_each_application_has_its_own_project_and_comes_after_what_it_needs(example):
    example.run("render")
    for name, unit in (units := example.load().environments["prod"].units).items():
        project, application = example.argo(name).values()
        assert application["spec"]["project"] == project["metadata"]["name"] == f"prod-{name}"
        assert "*" not in yaml.dump(project["spec"])
        assert int(application["metadata"]["annotations"].get(argoproj.WAVE, 0)) == unit.wave
        assert all(units[need].wave < unit.wave for need in unit.needs & units.keys())
    assert units["vault"].wave < units["storage"].wave < units["vision"].wave


def test_argo_cd_is_never_pruned_or_cascaded(repo):
    repo.site().run("render")
    application = repo.argo("argocd")["Application"]
    assert application["spec"]["syncPolicy"]["automated"] == {"prune": False, "selfHeal": True}
    assert application["metadata"]["annotations"][argoproj.SYNC_OPTIONS] == "Prune=false,Delete=false"
    assert "finalizers" not in application["metadata"]


def test_manual_sync_revision_and_mirrors(repo):
    repo.site("""
        revision: stable
        mirrors: {charts: {"oci://quay.io": "oci://wrong.example.org", "oci://quay.io/jetstack": "oci://in.example.org/j"}}
        platform: {cert-manager: {sync: manual}}
    """).run("render")
    project, application = repo.argo("cert-manager").values()
    chart, overlay = application["spec"]["sources"]
    assert (chart["repoURL"], overlay["targetRevision"]) == ("in.example.org/j/charts", "stable")
    assert chart["repoURL"] in project["spec"]["sourceRepos"]
    assert "automated" not in application["spec"]["syncPolicy"]


def test_one_argo_cd_serves_several_clusters(repo, judge):
    repo.site("""
        platform: {cert-manager: {}}
        environments:
          hub: {cluster: {version: "1.34"}}
          edge: {cluster: {version: "1.34", server: "https://edge.example.org:6443"}}
    """)
    judge.accept_site(repo)
    assert not (repo.root / "argocd/edge/argocd.yaml").exists()
    assert repo.argo("root", "edge")["Application"]["spec"]["destination"]["server"] == argoproj.IN_CLUSTER
    project, application = repo.argo("cert-manager", "edge").values()
    destination = {"server": "https://edge.example.org:6443", "namespace": "cert-manager"}
    assert [application["spec"]["destination"]] == project["spec"]["destinations"] == [destination]


@pytest.mark.parametrize("address", ["https://h.org/g/n.git", "git@h.org:g/n.git", "ssh://git@h.org:2222/g/n.git"])
def test_the_ui_links_to_the_source(repo, address):
    repo.site().edit("site.yaml", "https://git.example.org/hpc/site.git", address).run("render")
    annotations = repo.argo("root")["Application"]["metadata"]["annotations"]
    assert annotations["link.argocd.argoproj.io/source"] == "https://h.org/g/n/-/tree/HEAD/argocd/prod"


def test_a_project_is_not_deleted_before_its_application(repo):
    repo.site("platform: {cert-manager: {}}").run("render")
    assert repo.argo("cert-manager")["AppProject"]["metadata"]["finalizers"] == [argoproj.FINALIZER]


def test_two_environments_cannot_own_one_cluster(repo):
    cluster = '{cluster: {version: "1.34", server: "https://edge.example.org"}}'
    (problem,) = repo.site(f"environments: {{one: {cluster}, two: {cluster}}}").problems()
    assert "`runsOn: one`" in problem
