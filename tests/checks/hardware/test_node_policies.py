"""The objects of the network operators, each on both sides of what the operator accepts."""

import json

import pytest

from tests.support.hardware import (
    BOTH_POOLS,
    CPU_POOL,
    GPU_POOL,
    IN_A_ZONE,
    ON_CPU,
    ON_GPU,
    assert_finds,
    chart,
    findings,
    term,
)
from tests.support.in_memory import make

POLICY, ADDRESSES = "rdma-node-policy", "rdma-address-pool"
SRIOV, IPAM, MELLANOX = "sriovnetwork.openshift.io/v1", "nv-ipam.nvidia.com/v1alpha1", "mellanox.com/v1alpha1"
ATTACHMENT = "k8s.cni.cncf.io/v1/NetworkAttachmentDefinition"


def policy(spec="", nics="pfNames: [eth0]", name="a", selector=ON_GPU):
    body = f"spec: {{{selector}, nicSelector: {{{nics}}}, {spec}}}"
    return make(f"{SRIOV}/SriovNetworkNodePolicy", name, body, None)


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (make(f"{MELLANOX}/NicClusterPolicy", "nic-cluster-policy"), None),
        (make(f"{MELLANOX}/NicClusterPolicy", "mine"), 'error … metadata.name: … only the name "nic-cluster-policy"'),
        (make(f"{SRIOV}/SriovOperatorConfig", "default"), None),
        (make(f"{SRIOV}/SriovOperatorConfig", "mine"), 'only the name "default"'),
        (policy("resourceName: rdma_0"), None),
        (policy("resourceName: rdma-0"), "spec.resourceName: … letters, digits and _"),
        (policy("resourceName: rdmä"), "spec.resourceName: "),
        (policy(nics="pfNames: []"), "spec.nicSelector: it selects no NIC"),
        (policy(nics="pfNames: [], vendor: 15b3"), None),
        (policy(nics="", name="default"), None),
        (policy("numVfs: 128", "vendor: 15b3"), None),
        (policy("numVfs: 129", "vendor: 15b3"), "error … spec.numVfs: … at most 128"),
        (policy("numVfs: 129", "vendor: '8086'"), None),
        (policy("isRdma: true, deviceType: vfio-pci"), "spec.deviceType: vfio-pci excludes RDMA"),
        (policy("isRdma: false, deviceType: vfio-pci"), None),
        (policy("isRdma: true, deviceType: netdevice"), None),
        (policy("eSwitchMode: switchdev, linkType: IB"), "spec.eSwitchMode: switchdev needs Ethernet"),
        (policy("eSwitchMode: switchdev, linkType: eth"), None),
        (policy("eSwitchMode: legacy, linkType: ib"), None),
        (policy("numVfs: 4", "pfNames: ['eth0#3-3']"), None),
        (policy("numVfs: 4", "pfNames: ['eth0#3-4']"), "spec.nicSelector.pfNames.0: … end below numVfs"),
        (policy("numVfs: 4", "pfNames: ['eth0#3-2']"), "must be first-last"),
        (policy("numVfs: 4", "pfNames: ['eth0#3']"), "must be first-last"),
        (policy(selector="nodeSelector: {pool: none}"), "error … spec.nodeSelector: it selects no pool"),
        (policy(nics="deviceID: '1019'", selector=IN_A_ZONE), None),
        (policy(nics="deviceID: '1021'"), None),
        (policy(nics="deviceID: '1019'"), "warning … spec.nicSelector.deviceID: … pool gpu have the id 1021"),
        (policy(nics="deviceID: '1019'", selector=ON_CPU), None),
    ],
)
def test_one_object(manifest, expected):
    assert_finds(findings(POLICY, manifest), expected)


def test_without_a_site_any_selector_may_be_right():
    assert findings(POLICY, policy(selector="nodeSelector: {pool: none}"), pools=None) == []


@pytest.mark.parametrize(
    ("kind", "namespace", "is_ignored"),
    [
        (f"{SRIOV}/SriovNetworkPoolConfig", "operator", False),
        (f"{SRIOV}/SriovNetworkPoolConfig", None, False),
        (f"{SRIOV}/SriovNetworkPoolConfig", "other", True),
        (f"{IPAM}/CIDRPool", "other", True),
        (f"{SRIOV}/SriovNetwork", "other", False),
        (f"{SRIOV}/SriovIBNetwork", "other", False),
    ],
)
def test_the_operator_reads_its_own_namespace(kind, namespace, is_ignored):
    manifests = [make("ConfigMap", namespace="other"), make(kind, namespace=namespace)]
    operator, other = chart("sriov-network-operator", namespace="operator"), chart("web", namespace="other")
    expected = 'error … metadata.namespace: … Move it to "operator"' if is_ignored else None
    assert_finds(
        findings(POLICY, *manifests, beside=[operator, other, chart("network-operator", namespace="z")]), expected
    )
    assert findings(POLICY, *manifests, beside=[other]) == []


@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        ("pfNames: [eth0, eth1]", "pfNames: [eth1]", True),
        ("pfNames: [eth0]", "pfNames: [eth1]", False),
        ("rootDevices: [a]", "rootDevices: [a]", True),
        ("rootDevices: [a], pfNames: ['eth0#0-1']", "rootDevices: [a], pfNames: ['eth0#2-3']", False),
        ("pfNames: ['eth0#2-3']", "pfNames: ['eth0#0-1']", False),
        ("pfNames: ['eth0#0-2']", "pfNames: ['eth0#2-3']", True),
        ("pfNames: ['eth0#2-3']", "pfNames: ['eth0#0-2']", True),
        ("pfNames: ['eth0#0-2']", "pfNames: ['eth1#0-2']", False),
        ("pfNames: ['eth0#0-2']", "pfNames: [eth1]", False),
        ("pfNames: [eth1]", "pfNames: ['eth0#0-2']", False),
    ],
)
def test_two_policies_cannot_take_the_same_virtual_functions(first, second, overlap):
    expected = "error SriovNetworkNodePolicy/b spec.nicSelector: SriovNetworkNodePolicy/a takes the same ports"
    lines = findings(POLICY, policy("numVfs: 4", first), policy("numVfs: 4", second, "b"))
    assert_finds(lines, expected if overlap else None)


def test_of_several_rivals_the_first_by_name_is_named():
    lines = findings(
        POLICY, policy(nics="pfNames: [eth1]", name="b"), policy(), policy(nics="pfNames: [eth0, eth1]", name="c")
    )
    assert_finds(lines, "SriovNetworkNodePolicy/a takes the same ports")


def test_a_policy_is_no_rival_on_another_pool_or_of_itself():
    assert findings(POLICY, policy(), policy(), policy(name="b", selector=ON_CPU)) == []


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (
            "nodeSelector: {matchLabels: {pool: gpu}}",
            "error … SriovNetworkPoolConfig/b spec.nodeSelector: … SriovNetworkPoolConfig/a selects pool gpu",
        ),
        ("nodeSelector: {matchLabels: {pool: cpu}}", None),
        ("rdmaMode: shared", None),
    ],
)
def test_a_node_is_in_one_pool_config(second, expected):
    kind = f"{SRIOV}/SriovNetworkPoolConfig"
    first = make(kind, "a", "spec: {nodeSelector: {matchLabels: {pool: gpu}}}", None)
    assert_finds(findings(POLICY, first, make(kind, "b", f"spec: {{{second}}}", None)), expected)


def ip_pool(spec="subnet: 10.0.0.0/16", kind="IPPool"):
    return make(f"{IPAM}/{kind}", "fabric", f"spec: {{{spec}}}")


FOR_GPUS = f"nodeSelector: {{nodeSelectorTerms: [{{{term('pool', 'In', 'gpu')}}}]}}"
AUTOSCALED = BOTH_POOLS.replace("count: 2, ", "")


@pytest.mark.parametrize(
    ("spec", "pools", "expected"),
    [
        ("subnet: 10.0.0.1/24, gateway: 10.0.0.255", None, None),
        ("subnet: 10.0.0.0/24, gateway: 10.0.1.0", None, "error … spec.gateway: the gateway is outside 10.0.0.0/24"),
        ("subnet: 10.0.0/24", None, "spec.subnet: … Write the subnet as in"),
        (f"subnet: 10.0.0.0/24, perNodeBlockSize: 128, {FOR_GPUS}", BOTH_POOLS, None),
        (f"subnet: 10.0.0.0/24, perNodeBlockSize: 129, {FOR_GPUS}", BOTH_POOLS, "spec.subnet: 2 nodes need 258"),
        ("subnet: 10.0.0.0/24, perNodeBlockSize: 128", AUTOSCALED, "4 nodes need 512"),
        ("subnet: 10.0.0.0/24, perNodeBlockSize: 257", None, "1 nodes need 257"),
    ],
)
def test_a_subnet_holds_its_gateway_and_a_block_for_each_node(spec, pools, expected):
    assert_finds(findings(ADDRESSES, ip_pool(spec), pools=pools), expected)


def ipam(pool_name="fabric", type="nv-ipam"):
    return {"type": type, "poolName": pool_name}


def network(config, kind=f"{SRIOV}/SriovNetwork", resource="rdma_vf"):
    key = "config" if kind == ATTACHMENT else "ipam"
    return make(kind) | {"spec": {key: json.dumps(config), "resourceName": resource}}


@pytest.mark.parametrize(
    ("manifest", "pools", "expected"),
    [
        (network(ipam()), [ip_pool()], None),
        (network(ipam()), [ip_pool(kind="CIDRPool")], None),
        (network(ipam()), [], 'error … spec.ipam: there is no IPPool "fabric". Add it.'),
        (network(ipam(), f"{MELLANOX}/MacvlanNetwork"), [], "there is no IPPool"),
        (network(ipam(), "example.org/v1/Network"), [], None),
        (network(ipam(type="whereabouts")), [], None),
        (network(ipam("fabric, fabrik")), [ip_pool()], 'no IPPool "fabrik". Did you mean "fabric"?'),
        (network(ipam("other"), f"{MELLANOX}/MacvlanNetwork"), [ip_pool()], "there is no IPPool"),
        (network({"ipam": ipam()}, ATTACHMENT), [], None),
        (network({"ipam": ipam("other")}, ATTACHMENT), [ip_pool()], "spec.config: there is no IPPool"),
        (network({"plugins": [{"ipam": ipam("other")}]}, ATTACHMENT), [ip_pool()], "there is no IPPool"),
        (network(ipam()), [ip_pool("perNodeBlockSize: 2")], None),
        (network(ipam()), [ip_pool("perNodeBlockSize: 1")], "error … spec.ipam: … attach it 2 times … gives it 1"),
        (network(ipam(), resource="vf"), [ip_pool("perNodeBlockSize: 1")], None),
    ],
)
def test_a_network_needs_an_address_pool_that_covers_a_node(manifest, pools, expected):
    assert_finds(findings(ADDRESSES, make("ConfigMap"), manifest, beside=pools), expected)


def test_the_pool_with_the_most_devices_decides():
    small = GPU_POOL.replace("gpu: {", "small: {").replace("pool: gpu", "pool: small").replace(", eth1", "")
    lines = findings(ADDRESSES, network(ipam()), beside=[ip_pool("perNodeBlockSize: 1")], pools=f"{GPU_POOL}, {small}")
    assert_finds(lines, "attach it 2 times")


def test_a_path_on_its_own_may_lack_the_address_pool():
    assert_finds(findings(ADDRESSES, network(ipam()), pools=CPU_POOL, fragment=True), "warning … no IPPool")
