import json

import pytest

from tests.components.test_argocd import health
from tests.support.gpus import A3, CPU, DGX, H100, prod, site


def test_sixteen_functions_are_one_on_each_of_sixteen_ports(repo):
    made = site(repo, H100, "rdma: {networks: {net: {resource: example.org/vf}}}").objects("rdma")
    policy, config = made["SriovNetworkNodePolicy/h100"]["spec"], made["SriovNetworkPoolConfig/h100"]["spec"]
    assert (policy["numVfs"], len(policy["nicSelector"]["rootDevices"])) == (1, 16)
    assert policy["resourceName"] == made["SriovNetwork/net"]["spec"]["resourceName"] == "vf"
    assert repo.unit("network-operator").values["sriov-network-operator"]["operator"]["resourcePrefix"] == "example.org"
    assert (config["maxUnavailable"], config["rdmaMode"]) == (1, "exclusive")
    assert made["IPPool/net"]["spec"]["perNodeBlockSize"] >= 16


@pytest.mark.parametrize(("pool", "kind"), [(H100, "SriovNetwork"), (DGX, "SriovIBNetwork")])
def test_a_project_has_the_operators_network_under_its_bare_name(repo, pool, kind):
    site(repo, pool, "rdma: {networks: {net: {}}}", f"gpus: {{{pool.partition(':')[0]}: 8}}")
    original, copy = repo.objects("rdma")[f"{kind}/net"]["spec"], repo.objects("p")["NetworkAttachmentDefinition/net"]
    main, *chained = json.loads(copy["spec"]["config"])["plugins"]
    assert (main["ipam"], chained) == (json.loads(original["ipam"]), json.loads(f"[{original['metaPlugins']}]"))
    assert {"type": "rdma"} in chained
    resource = "nvidia.com/ib_vf" if "IB" in kind else "nvidia.com/rdma_vf"
    assert copy["metadata"]["annotations"] == {"k8s.v1.cni.cncf.io/resourceName": resource}
    assert repo.unit("p").wave > repo.unit("rdma").wave > repo.unit("network-operator").wave


def test_shared_devices_are_picked_by_name_and_need_no_sriov(repo):
    made = site(repo, DGX, "rdma: {networks: {ib: {mode: shared}}}").objects("rdma")
    plugin = made["NicClusterPolicy/nic-cluster-policy"]["spec"]["rdmaSharedDevicePlugin"]
    assert len(json.loads(plugin["config"])["configList"][0]["selectors"]["ifNames"]) == 8
    assert set(made) == {"NicClusterPolicy/nic-cluster-policy", "IPPool/ib", "IPoIBNetwork/ib"}
    assert "sriovNetworkOperator" not in repo.unit("network-operator").values


def test_the_hook_that_installs_the_crds_is_on(repo):
    """The chart's other hook fails without them, and runs before Argo CD applies any."""
    assert site(repo, H100, "rdma: {}").unit("network-operator").values["upgradeCRDs"] is True


def test_the_hosts_network_needs_no_operator(repo):
    assert set(prod(site(repo, H100, "rdma: {networks: {host: {mode: hostNetwork}}}")).units) == {"argocd"}


def test_each_fabric_gets_a_network_by_default(repo):
    made = site(repo, f"{H100}, {DGX}, {CPU}", "rdma: {}").objects("rdma")
    assert {"SriovNetwork/roce", "SriovIBNetwork/infiniband"} < set(made)


@pytest.mark.parametrize(
    ("platform", "owners"),
    [
        ("gpu-operator: {}, rdma: {}", ["gpu-operator"]),
        ("rdma: {}", ["network-operator"]),
        ("gpu-operator: {managed: false}, rdma: {}", []),
        ("gpu-operator: {nfd: false}, rdma: {}", []),
    ],
)
def test_a_cluster_gets_one_nfd(repo, platform, owners):
    charts = {name: unit.values for name, unit in prod(site(repo, H100, platform)).units.items() if "operator" in name}
    assert [name for name, values in charts.items() if values["nfd"]["enabled"]] == owners


def test_what_drains_nodes_is_never_pruned(repo):
    site(repo, f"{H100}, {A3}", "gpu-operator: {}, rdma: {}, tcpx: {}").run("render")
    for name in ("gpu-operator", "network-operator", "rdma", "tcpx"):
        application = repo.argo(name)["Application"]
        assert application["spec"]["syncPolicy"]["automated"]["prune"] is False
        assert "finalizers" not in application["metadata"]


def test_the_operands_follow_the_charts_version(repo):
    spec = site(repo, H100, "rdma: {version: 26.7.0}").objects("rdma")["NicClusterPolicy/nic-cluster-policy"]["spec"]
    assert spec["nvIpam"]["version"] == spec["secondaryNetwork"]["multus"]["version"] == "network-operator-v26.7.0"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("networks: {n: {pools: [h10]}}", 'Did you mean "h100"?'),
        ("networks: {n: {pools: [cpu]}}", "neither RoCE nor InfiniBand"),
        ("networks: {n: {}}", "cannot join RoCE and InfiniBand"),
        ("networks: {n: {pools: [h100], subnet: 10.0.0.0/26}}", "Make it a /24"),
        ("networks: {n: {pools: [h100], subnet: 10.0.0.1/16}}", "not an IPv4 subnet"),
        ("networks: {n: {pools: [h100], resource: rdma-vf}}", "letters, digits and _"),
        ("networks: {n: {pools: [h100], mode: shared}}", "nics.interfaces"),
        ("networks: {n: {pools: [dgx], vlan: 5}}", "takes a VLAN"),
        ("networks: {n: {pools: [h100]}, m: {pools: [h100]}}", "List each pool once"),
        ("networks: {n: {pools: [h100]}, m: {pools: [dgx], subnet: 192.168.0.0/20}}", "overlaps"),
        ("networks: {n: {pools: [h100]}, m: {pools: [dgx], resource: a.org/b}}", "share one prefix"),
        ("values: {nfd: {enabled: true}}", "only one"),
    ],
)
def test_what_the_operators_would_fail_at_is_refused(repo, settings, words):
    (problem,) = site(repo, f"{H100}, {DGX}, {CPU}", f"gpu-operator: {{}}, rdma: {{{settings}}}").problems()
    assert problem.startswith("site.yaml:4: ")
    assert words in problem


def test_tcpx_has_four_networks_and_prepares_only_its_own_nodes(repo):
    made = site(repo, f"{A3}, {H100}", distribution="gke").objects("tcpx")
    assert [it["spec"]["vpc"] for name, it in made.items() if "ParamSet" in name] == [
        f"test-gpunet-{i}" for i in "0123"
    ]
    for name in ("nccl-tcpx-installer", "device-injector"):
        selector = made[f"DaemonSet/{name}"]["spec"]["template"]["spec"]["nodeSelector"]
        assert selector == {"node.kubernetes.io/instance-type": "a3-highgpu-8g"}
    assert "Name four" in site(repo, A3, "tcpx: {networks: {a: {vpc: a, subnet: a}}}").problems()[0]


@pytest.mark.parametrize("kind", ["NicClusterPolicy", "MacvlanNetwork", "IPoIBNetwork"])
@pytest.mark.parametrize(
    ("state", "wanted"),
    [
        (None, "Progressing"),
        ("notReady", "Progressing"),
        ("ready", "Healthy"),
        ("error", "Degraded"),
        ("ignore", "Degraded"),
    ],
)
def test_health(kind, state, wanted):
    assert health(f"mellanox.com_{kind}", {"status": state and {"state": state}}) == wanted
