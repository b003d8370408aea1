import pytest

from gitops_gen.argocd.destinations import Destination
from gitops_gen.argocd.projects import Permissions
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Identity

CLUSTER = Destination("https://prod.example.org", "prod")


@pytest.mark.parametrize(
    ("patterns", "address", "permitted"),
    [
        ([], "https://git.example/site.git", False),
        (["*"], "https://git.example/hpc/sub/site.git", True),
        (["https://git.example/hpc/*"], "https://git.example/hpc/site.git", True),
        (["https://git.example/hpc/*"], "https://git.example/hpc/sub/site.git", False),
        (["https://git.example/hpc/**"], "https://git.example/hpc/sub/site.git", True),
        (["https://Git.example/site"], " https://git.example/SITE.git", True),
        (["https://charts.example"], "https://charts.example/", False),
        (["registry.example/org/*"], "oci://registry.example/org/x", False),
        (["ssh://git@git.example/hpc/site"], "git@git.example:hpc/site.git", True),
        (["https://git.example/hpc/site"], "git@git.example:hpc/site.git", False),
        (["*", "!https://git.example/hpc/*"], "https://git.example/hpc/site", False),
        (["!https://git.example/other"], "https://git.example/site", True),
        (["https://git.example/[site"], "https://git.example/[site", False),
    ],
)
def test_sources(patterns, address, permitted):
    assert Permissions({"sourceRepos": patterns}).permits_source(address) is permitted


@pytest.mark.parametrize(
    ("entries", "namespace", "permitted"),
    [
        ("{server: 'https://*', namespace: 'team-*'}", "team-a", True),
        ("{name: prod, namespace: '{a,b}'}", "b", True),
        ("{name: prod, namespace: 'team-[!a-c]'}", "team-b", False),
        ("{name: staging, namespace: '*'}", "web", False),
        ("{server: '*', namespace: web}", "", False),
        ("{server: '*', namespace: '*'}, {server: '*', namespace: '!kube-*'}", "kube-system", False),
        ("{server: '*', namespace: '*'}, {name: prod, namespace: '!kube-*'}", "kube-system", True),
        ("{server: '*', namespace: '*'}, {name: '!prod', namespace: other}", "web", False),
        ("{server: '*', namespace: '*'}, {server: '!https://prod*', namespace: other}", "web", True),
    ],
)
def test_destinations(entries, namespace, permitted):
    assert Permissions({"destinations": yaml.load(f"[{entries}]")}).permits_destination(CLUSTER, namespace) is permitted


def test_a_cluster_that_is_known_by_its_address_may_have_the_permitted_name():
    permits, cluster = Permissions({"destinations": [{"name": "prod", "namespace": "web"}]}), CLUSTER._replace(name="")
    assert (permits.permits_destination(cluster, "web"), permits.permits_destination(cluster, "other")) == (None, False)


@pytest.mark.parametrize(
    ("spec", "namespace", "permitted"),
    [
        ("", "web", True),
        ("", "", False),
        ("namespaceResourceWhitelist: []", "web", False),
        ("namespaceResourceBlacklist: [{group: '*', kind: Thing}]", "web", False),
        ("clusterResourceWhitelist: [{group: '', kind: thing}]", "", False),
        ("clusterResourceWhitelist: [{group: '', kind: '*', name: 'team-*'}]", "", True),
        ("clusterResourceWhitelist: [{group: '', kind: '*', name: 'other-*'}]", "", False),
    ],
)
def test_kinds(spec, namespace, permitted):
    assert Permissions(yaml.load(f"{{{spec}}}")).permits_kind(Identity("", "Thing", namespace, "team-a")) is permitted
