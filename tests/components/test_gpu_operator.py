import pytest

from gitops_gen.components.shared import nodes
from gitops_gen.kube import yaml
from tests.components.test_argocd import health
from tests.support.gpus import A3, DGX, H100, prod, site

ON = "gpu-operator: {}"


def values(repo, *arguments, **options):
    return site(repo, *arguments, **options).unit("gpu-operator").values


def test_the_driver_stays_at_the_locked_version(repo):
    site(repo, H100, ON).run("render")
    repo.edit("site.lock", repo.unit("gpu-operator").values["driver"]["version"], "570.1.2")
    assert repo.unit("gpu-operator").values["driver"] == {"version": "570.1.2"}


@pytest.mark.parametrize(
    ("pool", "platform", "distribution"),
    [
        (H100, "gpu-operator: {driver: {managed: false}}", "oke"),
        ("x: {machine: DGX-H100, driver: {managed: false}}", ON, "kubernetes"),
        (A3, ON, "gke"),
    ],
)
def test_a_preinstalled_driver_is_left_alone(repo, pool, platform, distribution):
    assert values(repo, pool, platform, distribution=distribution)["driver"] == {"enabled": False}


def test_pools_that_differ_get_a_driver_each(repo):
    old, own = "machine: BM.GPU4.8, driver: {version: 570.10}", "machine: DGX-H100, driver: {managed: false}"
    found = values(repo, f"{H100}, old: {{{old}}}, own: {{{own}}}", "gpu-operator: {driver: {version: 580.1.2}}")
    assert found["driver"] == {"nvidiaDriverCRD": {"enabled": True, "deployDefaultCR": False}}
    drivers = {name: it["spec"] for name, it in repo.objects("gpu-operator").items() if "Driver" in name}
    assert {name: it["version"] for name, it in drivers.items()} == {
        "NVIDIADriver/h100": "580.1.2",
        "NVIDIADriver/old": "570.10",
    }
    assert drivers["NVIDIADriver/old"]["nodeSelector"] == {"node.kubernetes.io/instance-type": "BM.GPU4.8"}


def test_the_operands_and_nfd_tolerate_every_pool(repo):
    found = values(repo, "x: {machine: DGX-H100, taints: [{key: team, value: a, effect: NoExecute}]}", ON)
    for tolerations in (found["daemonsets"]["tolerations"], found["node-feature-discovery"]["worker"]["tolerations"]):
        assert {"key": "team", "operator": "Exists", "effect": "NoExecute"} in tolerations
        assert "nvidia.com/gpu" in [each["key"] for each in tolerations]


@pytest.mark.parametrize(("distribution", "start"), [("k3s", "/run/k3s/"), ("microk8s", "/var/snap/")])
def test_the_toolkit_finds_the_distributions_containerd(repo, distribution, start):
    variables = values(repo, H100, ON, distribution=distribution)["toolkit"]["env"]
    assert next(each["value"] for each in variables if each["name"] == "CONTAINERD_SOCKET").startswith(start)


@pytest.mark.parametrize(("others", "is_default"), [("", True), (f", {H100}", False)])
def test_time_slicing_reaches_only_its_own_pool(repo, others, is_default):
    config = values(repo, "l4: {machine: g2-standard-4, timeSlicing: 4}" + others, ON)["devicePlugin"]["config"]
    label = nodes.labels(prod(repo), "l4").get("nvidia.com/device-plugin.config")
    assert ("default" in config, label is None) == (is_default, is_default)
    sharing = yaml.load(config["data"][label or config["default"]])["sharing"]["timeSlicing"]
    assert sharing["resources"] == [{"name": "nvidia.com/gpu", "replicas": 4}]


def test_a_mig_layout_is_a_label_that_the_site_must_set(repo):
    env = prod(site(repo, "x: {machine: DGX-H100, mig: all-3g.40gb}", ON))
    assert any("nvidia.com/mig.config=all-3g.40gb" in each.description for each in env.prerequisites)


@pytest.mark.parametrize("managed", [True, False])
def test_peermem_and_the_nic_driver_never_wait_for_each_other(repo, managed):
    platform = f"gpu-operator: {{gpuDirectRdma: peermem}}, rdma: {{nicDriver: {{managed: {managed}}}}}"
    units = prod(site(repo, DGX, platform)).units
    assert units["gpu-operator"].values["driver"]["rdma"] == {"enabled": True, "useHostMofed": not managed}
    assert (units["gpu-operator"].wave == units["rdma"].wave) == managed


@pytest.mark.parametrize(
    ("pool", "distribution", "words"),
    [
        ("x: {machine: DGX-H100, mig: all-balanced}", "kubernetes", "strategy: mixed"),
        ("x: {machine: a3-highgpu-8g, driver: {version: 580.1.2}}", "gke", "Google's installer"),
    ],
)
def test_what_the_operator_cannot_do_is_refused(repo, pool, distribution, words):
    (problem,) = site(repo, pool, ON, distribution=distribution).problems()
    assert problem.startswith("site.yaml:9: ")
    assert words in problem


def failing(reason):
    return {"state": "notReady", "conditions": [{"type": "Error", "status": "True", "reason": reason}]}


@pytest.mark.parametrize("kind", ["ClusterPolicy", "NVIDIADriver"])
@pytest.mark.parametrize(
    ("status", "wanted"),
    [
        (None, "Progressing"),
        ({"state": "ready"}, "Healthy"),
        ({"state": "ignored"}, "Degraded"),
        (failing("OperandNotReady"), "Progressing"),
        (failing("DriverNotReady"), "Progressing"),
        (failing("ReconcileFailed"), "Degraded"),
    ],
)
def test_health(kind, status, wanted):
    assert health(f"nvidia.com_{kind}", {"status": status}) == wanted
