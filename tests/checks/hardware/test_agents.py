import pytest

from tests.support.hardware import (
    BOTH_POOLS,
    CPU_POOL,
    GPU_POOL,
    IN_A_ZONE,
    ON_CPU,
    ON_GPU,
    TOLERATES_ALL,
    affinity,
    assert_finds,
    chart,
    findings,
    inline,
    load,
    term,
)
from tests.support.in_memory import make, workload

MISSES, TWICE = "agent-misses-pool", "agent-runs-twice"
TEAM_TAINT = BOTH_POOLS.replace("{key: nvidia.com/gpu}", "{key: team, value: a}")
CPU_TAINTED_TOO = BOTH_POOLS.replace("count: 3", "count: 3, taints: [{key: team}]")
NFD_WORKER = "node-feature-discovery: {worker: {tolerations: []}}"
AT_NFD = "node-feature-discovery.worker.tolerations: Node Feature Discovery would not run on pool gpu"
TOLERATIONS = "spec.template.spec.tolerations: it would not run on pool gpu: untolerated taint {nvidia.com/gpu: }"


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("gpu-operator", "", None),
        ("gpu-operator", "daemonsets: {tolerations: []}", "error … daemonsets.tolerations: the GPU driver … taint"),
        ("gpu-operator", f"daemonsets: {{{ON_CPU}}}", "daemonsets: … didn't match … Correct daemonsets."),
        ("gpu-operator", f"daemonsets: {{{IN_A_ZONE}}}", None),
        ("gpu-operator", NFD_WORKER, f"{AT_NFD} … Correct node-feature-discovery.worker.tolerations."),
        ("gpu-operator", f"{NFD_WORKER}, nfd: {{enabled: false}}", None),
        ("gpu-operator", "daemonsets: {tolerations: []}, nfd: {enabled: false}", "the GPU driver"),
        ("network-operator", "", None),
        ("network-operator", NFD_WORKER, AT_NFD),
        ("node-feature-discovery", "", "worker.tolerations: Node Feature Discovery"),
        ("headlamp", "daemonsets: {tolerations: []}", None),
    ],
)
def test_a_charts_agents_must_reach_the_pools_that_need_them(name, given, expected):
    assert_finds(findings(MISSES, chart(name, inline(given)), pools=CPU_TAINTED_TOO), expected)


def test_a_charts_own_toleration_covers_only_the_gpu_taint():
    assert_finds(findings(MISSES, chart("network-operator"), pools=TEAM_TAINT), "untolerated taint {team: a}")
    evicting = BOTH_POOLS.replace("nvidia.com/gpu", "nvidia.com/gpu, effect: NoExecute")
    assert_finds(findings(MISSES, chart("network-operator"), pools=evicting), "untolerated taint")
    with_value = BOTH_POOLS.replace("nvidia.com/gpu", "nvidia.com/gpu, value: present")
    assert findings(MISSES, chart("network-operator"), pools=with_value) == []


def test_a_pool_without_rdma_needs_nothing_of_the_network_operator():
    without_fabric = TEAM_TAINT.replace("fabric: roce, ", "")
    assert findings(MISSES, chart("network-operator"), pools=without_fabric) == []
    on_the_host = load(TEAM_TAINT, "rdma: {networks: {host: {mode: hostNetwork}}}")
    assert findings(MISSES, chart("network-operator"), environment=on_the_host) == []


@pytest.mark.parametrize("installed", [chart("network-operator"), make("mellanox.com/v1alpha1/NicClusterPolicy")])
def test_every_pool_is_looked_at(installed):
    reached = GPU_POOL.replace("gpu: {", "first: {").replace("pool: gpu", "pool: first")
    assert_finds(findings(MISSES, installed, pools=f"{reached}, {TEAM_TAINT}"), "would not run on pool gpu")


@pytest.mark.parametrize(
    ("name", "given", "driver", "pool", "expected"),
    [
        ("csi-wekafsplugin", "", "csi.weka.io", "gpu", "nodePluginTolerations: the WEKA driver"),
        ("csi-wekafsplugin", "", "csi.weka.io", "cpu", None),
        ("csi-wekafsplugin", "", "nfs.csi.k8s.io", "gpu", None),
        ("csi-wekafsplugin", "nodePluginTolerations: [{operator: Exists}]", "csi.weka.io", "gpu", None),
        ("csi-wekafsplugin", f"node: {{{ON_GPU}}}", "csi.weka.io", "cpu", "node: … pool cpu"),
        ("csi-driver-nfs", "", "nfs.csi.k8s.io", "gpu", None),
        ("csi-driver-nfs", "node: {tolerations: []}", "nfs.csi.k8s.io", "gpu", "node.tolerations: the NFS driver"),
    ],
)
def test_a_csi_driver_must_run_where_its_volumes_can_be_mounted(name, given, driver, pool, expected):
    reach = f"nodeAffinity: {{required: {{nodeSelectorTerms: [{{{term('pool', 'In', pool)}}}]}}}}"
    volume = make("PersistentVolume", body=f"spec: {{csi: {{driver: {driver}}}, {reach}}}", namespace=None)
    other = make("PersistentVolume", "other", f"spec: {{csi: {{driver: {driver}}}, {reach.replace(pool, 'x')}}}", None)
    assert_finds(findings(MISSES, chart(name, inline(given)), beside=[volume, other]), expected)


def daemon_set(pod=""):
    return workload(pod=pod, kind="apps/v1/DaemonSet")


@pytest.mark.parametrize(
    ("pod", "expected"),
    [
        (TOLERATES_ALL, None),
        (ON_CPU, None),
        (IN_A_ZONE, None),
        ("", f"warning … {TOLERATIONS}"),
        ("nodeSelector: {kubernetes.io/os: linux}", f"warning … {TOLERATIONS}"),
        ("nodeSelector: {kubernetes.io/arch: amd64}", f"error … {TOLERATIONS}"),
        (f"affinity: {{{affinity(term('pool', 'In', 'gpu'))}}}", f"error … {TOLERATIONS}"),
        ("nodeSelector: {pool: none}", "warning … spec.template.spec.nodeSelector: … runs nowhere"),
    ],
)
def test_a_daemon_set_must_reach_the_nodes_that_it_selects(pod, expected):
    assert_finds(findings(MISSES, daemon_set(pod)), expected)


def test_only_your_own_daemon_sets_are_judged_and_only_against_known_pools():
    assert findings(MISSES, workload(), chart("agent", {}, daemon_set())) == []
    assert findings(MISSES, daemon_set(), pools=None) == []


@pytest.mark.parametrize(
    ("spec", "pools", "expected"),
    [
        ("", CPU_TAINTED_TOO, None),
        ("", TEAM_TAINT, "error … spec.tolerations: Multus … pool gpu: untolerated taint"),
        ("", f"{CPU_POOL}, {GPU_POOL.replace('nvidia.com/gpu', 'team')}", "pool gpu"),
        (TOLERATES_ALL, TEAM_TAINT, None),
        (affinity(term("pool", "In", "cpu")), BOTH_POOLS, "spec.nodeAffinity: … didn't match"),
        (affinity(term("topology.kubernetes.io/zone", "In", "a")), BOTH_POOLS, None),
    ],
)
def test_the_nic_agents_must_reach_the_pools_with_rdma(spec, pools, expected):
    policy = make("mellanox.com/v1alpha1/NicClusterPolicy", body=f"spec: {{{spec}}}")
    assert_finds(findings(MISSES, policy, pools=pools), expected)


@pytest.mark.parametrize(
    ("second", "given", "expected"),
    [
        ("network-operator", "", 'error … nfd.enabled: "gpu-operator" runs Node Feature Discovery too'),
        ("node-feature-discovery", "", "runs Node Feature Discovery too"),
        ("network-operator", "nfd: {enabled: false}", None),
        ("headlamp", "", None),
    ],
)
def test_a_cluster_has_one_node_feature_discovery(second, given, expected):
    assert_finds(findings(TWICE, chart("gpu-operator"), chart(second, inline(given))), expected)


def test_a_discovery_may_be_the_second_source_of_an_application():
    second = chart("headlamp")
    second.charts += chart("network-operator").charts
    assert_finds(findings(TWICE, chart("gpu-operator"), second), "runs Node Feature Discovery too")


def test_a_second_discovery_is_reported_only_where_it_is_judged_and_shares_a_cluster():
    first, second = chart("gpu-operator"), chart("network-operator")
    assert findings(TWICE, beside=[first, second]) == []
    second.manifest["spec"]["destination"]["server"] = "https://other.example.org"
    assert findings(TWICE, first, second) == []


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (ON_GPU, "", "error NVIDIADriver/b spec.nodeSelector: NVIDIADriver/a selects pool gpu too"),
        (ON_GPU, "default: false", "selects pool gpu too"),
        (ON_GPU, "default: true", None),
        (ON_GPU, ON_CPU, None),
        (ON_CPU, ON_CPU, None),
    ],
)
def test_a_node_has_one_gpu_driver(first, second, expected):
    kind = "nvidia.com/v1alpha1/NVIDIADriver"
    drivers = [make(kind, "a", f"spec: {{{first}}}", None), make(kind, "b", f"spec: {{{second}}}", None)]
    assert_finds(findings(TWICE, *drivers), expected)
