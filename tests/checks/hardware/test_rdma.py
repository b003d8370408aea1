"""From a node policy's resource, through a network, to the pod that asks for both."""

import json

import pytest

from gitops_gen.model.units import Prerequisite
from tests.support.hardware import (
    BOTH_POOLS,
    IN_A_ZONE,
    ON_CPU,
    ON_GPU,
    TOLERATES_ALL,
    assert_finds,
    chart,
    findings,
    limits,
    load,
)
from tests.support.in_memory import make, workload

SRIOV, MELLANOX = "sriovnetwork.openshift.io/v1", "mellanox.com/v1alpha1"
NETWORKS, RESOURCE_NAME = "k8s.v1.cni.cncf.io/networks", "k8s.v1.cni.cncf.io/resourceName"
SRIOV_ON = {"sriovNetworkOperator": {"enabled": True}}
OWN_PREFIX = {"operator": {"resourcePrefix": "example.org"}}
NETWORK_OPERATOR = chart("network-operator", SRIOV_ON)


def policy(spec="resourceName: vf", name="a"):
    return make(f"{SRIOV}/SriovNetworkNodePolicy", name, f"spec: {{{spec}}}")


def device_plugin(key, kind="NicClusterPolicy", **entry):
    config = json.dumps({key: [{"resourceName": "hca", **entry}]})
    return make(f"{MELLANOX}/{kind}") | {"spec": {"plugin": {"config": config}}}


def network(kind, resource):
    return make(kind, body=f"spec: {{resourceName: '{resource}'}}")


def attachment(resource, name="net"):
    return make("k8s.cni.cncf.io/v1/NetworkAttachmentDefinition", name, annotations={RESOURCE_NAME: resource})


@pytest.mark.parametrize(
    ("manifest", "beside", "expected"),
    [
        (network(f"{SRIOV}/SriovNetwork", "vf"), [policy()], None),
        (network(f"{SRIOV}/SriovNetwork", ""), [NETWORK_OPERATOR], None),
        (network(f"{SRIOV}/SriovNetwork", "vf"), [policy("")], 'error … spec.resourceName: … "vf". Add one.'),
        (network(f"{SRIOV}/SriovIBNetwork", "vfs"), [policy()], 'Did you mean "vf"?'),
        (network(f"{SRIOV}/SriovNetwork", "hca"), [device_plugin("resourceList")], None),
        (network(f"{MELLANOX}/HostDeviceNetwork", "hca"), [device_plugin("resourceList")], None),
        (network(f"{MELLANOX}/HostDeviceNetwork", "nvidia.com/hca"), [device_plugin("resourceList")], None),
        (network(f"{MELLANOX}/HostDeviceNetwork", "hca"), [device_plugin("configList")], '"nvidia.com/hca"'),
        (attachment("a.org/vf"), [], None),
        (attachment("a.org/vf"), [policy()], None),
        (attachment("a.org/other"), [policy()], f"metadata.annotations.{RESOURCE_NAME}: no node policy makes"),
        (attachment("rdma/hca"), [policy(), device_plugin("configList", "NicNodePolicy")], None),
        (attachment("a.org/hca"), [device_plugin("configList", resourcePrefix="a.org")], None),
    ],
)
def test_a_network_needs_a_policy_that_makes_its_resource(manifest, beside, expected):
    assert_finds(findings("rdma-resource", manifest, beside=beside), expected)


def test_a_path_on_its_own_may_lack_the_policy():
    assert_finds(findings("rdma-resource", network(f"{SRIOV}/SriovNetwork", "vf"), fragment=True), "warning")


@pytest.mark.parametrize(
    ("operator", "prefix"),
    [
        (NETWORK_OPERATOR, "nvidia.com"),
        (chart("network-operator", SRIOV_ON | {"sriov-network-operator": OWN_PREFIX}), "example.org"),
        (chart("sriov-network-operator-chart"), "openshift.io"),
        (chart("sriov-network-operator", OWN_PREFIX), "example.org"),
        (chart("network-operator"), None),
        (chart("other", SRIOV_ON), None),
    ],
)
def test_the_prefix_of_a_resource_is_the_operators(operator, prefix):
    lines = findings("rdma-resource", attachment("a.org/vf"), beside=[operator, policy()])
    assert_finds(lines, prefix and f"{prefix}/vf")


TWO_PORTS = "resourceName: vf, numVfs: 3, nicSelector: {pfNames: [a, b]}"


@pytest.mark.parametrize(
    ("resource", "beside", "count"),
    [
        ("nvidia.com/vf", [policy(TWO_PORTS)], 6),
        ("openshift.io/vf", [policy(f"{TWO_PORTS}, {IN_A_ZONE}")], 6),
        ("openshift.io/vf", [NETWORK_OPERATOR, policy(TWO_PORTS)], "none"),
        ("nvidia.com/vf", [NETWORK_OPERATOR, policy(TWO_PORTS), policy(TWO_PORTS, "b")], 12),
        ("nvidia.com/vf", [policy(f"{TWO_PORTS}, {ON_CPU}"), policy(TWO_PORTS, "b")], 6),
        ("nvidia.com/vf", [policy("resourceName: vf, numVfs: 3, nicSelector: {rootDevices: [a]}")], 3),
        ("nvidia.com/vf", [policy("resourceName: vf, numVfs: 3, nicSelector: {vendor: 15b3}")], 192),
        ("rdma/hca", [device_plugin("configList", rdmaHcaMax=7)], 7),
        ("nvidia.com/hca", [device_plugin("resourceList")], 1024),
    ],
)
def test_a_node_advertises_what_the_policies_in_git_make(resource, beside, count):
    job = workload(limits(f"{resource}: 9999"), f"{ON_GPU}, {TOLERATES_ALL}")
    assert_finds(findings("pod-fits-no-pool", job, beside=beside), f"gpu: Insufficient … of a node with {count};")


def test_a_device_plugin_finds_nothing_on_a_node_without_nics():
    lines = findings("pod-fits-no-pool", workload(limits("rdma/hca: 1"), ON_CPU), beside=[device_plugin("configList")])
    assert_finds(lines, "cpu: Insufficient rdma/hca, 1 asked of a node with none")


def job(requests, networks):
    return workload(limits(requests), template=f"annotations: {{{NETWORKS}: '{networks}'}}")


AT_ANNOTATION = f"spec.template.metadata.annotations.{NETWORKS}: "
FABRIC = [
    policy(),
    policy("resourceName: dpdk, deviceType: vfio-pci", "b"),
    attachment("a.org/vf"),
    attachment("vf", "bare"),
    attachment("rdma/hca", "shared"),
    attachment("", "plain"),
]


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (job("a.org/vf: 2", "net, bare"), None),
        (job("a.org/vf: 2", "net"), f"error … {AT_ANNOTATION}it requests 2 of a.org/vf … attaches 1."),
        (job("a.org/vf: 1", "net, net"), "error … requests 1 … attaches 2"),
        (job("a.org/vf: 1", "plain"), "error … containers.0.resources.limits.a.org/vf: … attaches 0"),
        (job("", "net"), "error … requests 0 … attaches 1"),
        (job("a.org/vf: 2", "net, unknown"), None),
        (job("a.org/vf: 1", "net, net, unknown"), "requests 1 … attaches 2"),
        (job("a.org/vf: 2", "shared, unknown, net"), "requests 0 of rdma/hca"),
        (job("a.org/vf: 1, rdma/hca: 1", "shared, shared"), "requests 1 of a.org/vf"),
        (job("a.org/dpdk: 1", ""), None),
        (job("rdma/hca: 1", "shared, shared"), None),
        (job("", "shared"), "requests 0 of rdma/hca"),
        (workload(annotations={NETWORKS: "net"}), f"error … web metadata.annotations.{NETWORKS}: Multus reads only"),
        (job("", "plain") | {"metadata": workload(annotations={NETWORKS: "plain"})["metadata"]}, None),
        (make("Pod", body="spec: {containers: [{name: a}]}", annotations={NETWORKS: "[]"}), None),
    ],
)
def test_a_pod_names_a_network_once_for_each_device(manifest, expected):
    assert_finds(findings("rdma-attachments", manifest, *FABRIC), expected)


@pytest.mark.parametrize(("requests", "severity"), [("", "warning"), ("a.org/vf: 2", "error")])
def test_openshift_may_write_a_missing_request(requests, severity):
    manifests, openshift = [job(requests, "net"), *FABRIC], load(BOTH_POOLS, cluster="distribution: openshift")
    assert_finds(findings("rdma-attachments", *manifests, environment=openshift), severity)
    assert_finds(findings("rdma-attachments", *manifests, pools=None), severity)


def test_a_shared_device_that_a_policy_makes_needs_its_network_too():
    assert_finds(findings("rdma-attachments", job("rdma/vf: 1", ""), policy()), "attaches 0")


def test_each_resource_is_counted_on_its_own():
    manifest = job("a.org/vf: 1", "net, shared")
    assert_finds(findings("rdma-attachments", manifest, *FABRIC), "requests 0 of rdma/hca")


def test_an_attachment_in_git_is_read_although_the_site_is_said_to_provide_it():
    environment = load(BOTH_POOLS)
    environment.prerequisites.append(Prerequisite("provided", "NetworkAttachmentDefinition/vision/net"))
    assert_finds(
        findings("rdma-attachments", job("a.org/vf: 2", "net"), *FABRIC, environment=environment), "attaches 1"
    )


SHM, LOCK = "volumeMounts: [{mountPath: /dev/shm}]", "securityContext: {capabilities: {add: [IPC_LOCK]}}"


@pytest.mark.parametrize(
    ("resource", "container", "pod", "expected"),
    [
        ("a.org/vf", f"{SHM}, {LOCK}", "", None),
        ("a.org/vf", f"{SHM}, {LOCK.replace('IPC_LOCK', 'ALL')}", "", None),
        ("a.org/vf", f"{SHM}, securityContext: {{privileged: true}}", "", None),
        ("a.org/vf", SHM, "", "warning … spec.template.spec.containers.0: RDMA cannot pin memory"),
        ("rdma/hca", SHM, "", "cannot pin memory"),
        ("a.org/vf", LOCK, "", "warning … spec.template.spec.containers.0: /dev/shm has only 64 MiB"),
        ("a.org/vf", LOCK, "hostIPC: true", None),
        ("a.org/ethernet", SHM, "", None),
    ],
)
def test_a_container_with_rdma_devices_needs_to_pin_and_share_memory(resource, container, pod, expected):
    manifest = workload(f"{limits(f'cpu: 1, {resource}: 1')}, {container}", pod)
    manifest["spec"]["template"]["spec"]["initContainers"] = [{"name": "a", "resources": {"limits": {"cpu": 1}}}]
    policies = [policy("resourceName: vf, isRdma: true"), policy("resourceName: ethernet", "b")]
    assert_finds(findings("rdma-pod-setup", manifest, beside=policies), expected)


def test_a_container_after_one_without_devices_is_judged_too():
    manifest = workload(pod=f"initContainers: [{{name: a, {limits('rdma/hca: 1')}, {SHM}}}]")
    assert_finds(findings("rdma-pod-setup", manifest), "initContainers.0: RDMA cannot pin memory")


@pytest.mark.parametrize(
    ("context", "expected"), [("", None), ("securityContext: {runAsUser: 1}", "cannot pin memory")]
)
def test_an_operator_may_fill_in_a_security_context_that_is_left_out(context, expected):
    container = f"name: a, {limits('rdma/hca: 1')}, {SHM}, {context}"
    database = make(
        "kubedb.com/v1/Postgres", body=f"spec: {{podTemplate: {{spec: {{containers: [{{{container}}}]}}}}}}"
    )
    assert_finds(findings("rdma-pod-setup", database), expected)
