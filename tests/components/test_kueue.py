import pytest

from gitops_gen.kube import yaml
from tests.components.test_argocd import health
from tests.support.gpus import CPU, DGX, H100, site

GPU, VF = "nvidia.com/gpu", "nvidia.com/rdma_vf"


def quotas_by_flavor(manifest):
    """By flavor and resource: the share, and how much more may be borrowed."""
    (group,) = manifest["spec"]["resourceGroups"]
    for flavor in group["flavors"]:  # Kueue's webhook demands this, and its CRD does not check it
        assert [each["name"] for each in flavor["resources"]] == group["coveredResources"]
    return {
        flavor["name"]: {
            each["name"]: (each["nominalQuota"], each.get("borrowingLimit")) for each in flavor["resources"]
        }
        for flavor in group["flavors"]
    }


@pytest.mark.parametrize(
    ("kueue", "project", "gpus", "functions", "ceiling"),
    [
        ("", "", ("8", "24"), ("16", "48"), "32"),
        ("", "maxGpus: {h100: 16}", ("8", "8"), ("16", "16"), "16"),
        ("borrowing: false", "", ("8", None), ("16", None), "8"),
    ],
)
def test_gpus_are_the_share_and_the_resource_quota_is_the_ceiling(repo, kueue, project, gpus, functions, ceiling):
    made = site(repo, H100, f"rdma: {{}}, kueue: {{{kueue}}}", f"gpus: {{h100: 8}}, {project}").objects("p")
    flavor = quotas_by_flavor(made["ClusterQueue/p"])["h100"]
    assert (flavor[GPU], flavor[VF]) == (gpus, functions)
    assert set(flavor) == {"cpu", "memory", "ephemeral-storage", GPU, VF}
    assert made["ResourceQuota/quota"]["spec"]["hard"][f"requests.{GPU}"] == ceiling
    assert made["LocalQueue/default"]["spec"] == {"clusterQueue": "p"}


def test_other_pools_lend_no_gpus_and_slurms_have_no_flavor(repo):
    pools = f"{H100}, {DGX}, {CPU}, slurm: {{machine: BM.GPU4.8, count: 2, scheduler: slurm}}"
    flavors = quotas_by_flavor(site(repo, pools, "kueue: {}", "gpus: {h100: 8}").objects("p")["ClusterQueue/p"])
    assert list(flavors) == ["cpu", "dgx", "h100"]
    assert flavors["dgx"][GPU] == ("0", "0")
    assert {name for name in repo.objects("kueue") if "Flavor" in name} == {f"ResourceFlavor/{it}" for it in flavors}


def test_gpus_that_are_nobodys_share_can_be_borrowed(repo):
    cohort = site(repo, H100, "kueue: {}", "gpus: {h100: 8}").objects("kueue")["Cohort/projects"]
    assert quotas_by_flavor(cohort)["h100"][GPU] == ("24", None)


def test_shares_may_not_promise_more_than_there_is(repo):
    site(repo, H100, "kueue: {}", "gpus: {h100: 24}}, q: {gpus: {h100: 16}")
    (problem,) = repo.problems()
    assert "add up to 40 GPUs, and it has 32" in problem


def test_it_manages_projects_only_and_takes_back_half_started_jobs(repo):
    values = site(repo, H100, "kueue: {}", "").unit("kueue-controller").values
    config = yaml.load(values["managerConfig"]["controllerManagerConfigYaml"])
    wanted = config["managedJobsNamespaceSelector"]["matchLabels"].items()
    namespaces = {name: repo.objects(unit)[f"Namespace/{name}"] for name, unit in (("p", "p"), ("argocd", "argocd"))}
    assert [name for name, it in namespaces.items() if wanted <= it["metadata"]["labels"].items()] == ["p"]
    assert config["waitForPodsReady"] == {
        "timeout": "15m",
        "blockAdmission": False,
        "requeuingStrategy": {"backoffLimitCount": 5},
    }


def test_a_topology_ends_with_the_host_and_needs_nodes_that_exist(repo):
    made = site(repo, H100, "kueue: {topology: [kubernetes.io/hostname, example.org/rack]}").objects("kueue")
    levels = [level["nodeLabel"] for level in made["Topology/nodes"]["spec"]["levels"]]
    assert levels == ["example.org/rack", "kubernetes.io/hostname"]
    assert made["ResourceFlavor/h100"]["spec"]["topologyName"] == "nodes"
    assert "a count" in repo.edit("site.yaml", ", count: 4", "").problems()[0]


@pytest.mark.parametrize("kind", ["ClusterQueue", "LocalQueue"])
@pytest.mark.parametrize(
    ("active", "wanted"),
    [
        ({}, "Progressing"),
        ({"type": "Active", "status": "True"}, "Healthy"),
        ({"type": "Active", "status": "False", "reason": "FlavorNotFound"}, "Progressing"),
        ({"type": "Active", "status": "False", "reason": "Stopped"}, "Suspended"),
    ],
)
def test_health(kind, active, wanted):
    assert health(f"kueue.x-k8s.io_{kind}", {"status": {"conditions": [active]}}) == wanted
