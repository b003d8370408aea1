"""Pod Security and LimitRanges, with a real kube-apiserver as the judge of the same pods."""

import copy

import pytest

from gitops_gen.clients.process import ProgramFailed
from gitops_gen.kube import yaml
from tests.support.in_memory import bare, make, said, scope_of

LEVEL = "pod-security.kubernetes.io/enforce"
CONTEXT = """allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true,
    seccompProfile: {type: RuntimeDefault}"""
OF_CONTEXT = [
    "",
    "privileged: true, allowPrivilegeEscalation: true",
    "allowPrivilegeEscalation: null",
    "capabilities: {}",
    *(f"capabilities: {{drop: [ALL], add: [{name}]}}" for name in ("IPC_LOCK", "CHOWN", "NET_BIND_SERVICE", "NET_RAW")),
    *(f"runAsNonRoot: {value}" for value in ("false", "null")),
    *(f"runAsUser: {value}" for value in (0, 1000)),
    *(f"seccompProfile: {value}" for value in ("null", "{type: Unconfined}", "{type: Localhost, localhostProfile: a}")),
    *(f"appArmorProfile: {{type: {value}}}" for value in ("Unconfined", "RuntimeDefault")),
    *(f"seLinuxOptions: {{{value}}}" for value in ("type: spc_t", "type: container_engine_t", "user: a", "level: s0")),
]
OF_CONTAINER = [
    *(f"ports: [{{containerPort: 80, hostPort: {port}}}]" for port in (0, 80)),
    "livenessProbe: {tcpSocket: {port: 80, host: example.org}}",
    "lifecycle: {preStop: {httpGet: {port: 80, host: example.org}}}",
]
OF_POD = [
    *(f"{key}: true" for key in ("hostNetwork", "hostPID", "hostIPC")),
    *(
        f"volumes: [{{name: a, {source}}}]"
        for source in ("hostPath: {path: /a}", "nfs: {server: a, path: /a}", "emptyDir: {}", "csi: {driver: a}")
    ),
    *(
        f"securityContext: {{sysctls: [{{name: net.{name}, value: '1'}}]}}"
        for name in ("core.somaxconn", "ipv4.tcp_rmem", "ipv4.tcp_keepalive_time", "ipv4.tcp_syncookies")
    ),
    *(f"securityContext: {{{each}}}" for each in ("runAsUser: 0", "runAsNonRoot: false")),
    "securityContext: {seccompProfile: {type: Unconfined}}",
    "initContainers: [{name: a, image: a}]",
    "hostUsers: false, containers: [{name: a, image: a, securityContext: {procMount: Unmasked}}]",
    "os: {name: windows}, containers: [{name: a, image: a, securityContext: {runAsNonRoot: true}}]",
]
RESOURCES = [
    "",
    "requests: {memory: 2Gi}",
    "requests: {memory: 1Gi}",
    "requests: {memory: 512Mi}",
    *(f"limits: {{cpu: {cpu}}}" for cpu in ("50m", "100m", "4", "4001m")),
    *(f"requests: {{cpu: 1}}, limits: {{cpu: {cpu}}}" for cpu in ("1500m", "1501m")),
    "limits: {memory: 9Gi}",
]
RANGES = """spec: {limits: [{type: Pod, max: {memory: 8Gi}}, {type: Container, min: {cpu: 100m}, max: {cpu: 4},
    default: {cpu: 1, memory: 1Gi}, maxLimitRequestRatio: {cpu: 1500m, memory: 1}}]}"""


def pod(context="", container="", spec=""):
    main = {"name": "main", "image": "a", "securityContext": yaml.load(f"{{{CONTEXT}, {context}}}")}
    return make("Pod") | {"spec": {"containers": [main | yaml.load(f"{{{container}}}")], **yaml.load(f"{{{spec}}}")}}


def disagreements(plane, surroundings, pods, rule):
    """`surroundings` start with the Namespace. The pods on which our rule and the server differ."""
    namespace, pods = surroundings[0]["metadata"]["name"], copy.deepcopy(pods)
    plane.kubectl.apply([*surroundings, make("ServiceAccount", "default", namespace=namespace)])
    for index, each in enumerate(pods):
        each["metadata"] = {"name": f"pod-{index}-x", "namespace": namespace}
    with pytest.raises(ProgramFailed) as refusals:
        plane.kubectl.apply(pods, dry_run=True)
    theirs = [each["metadata"]["name"] in refusals.value.stderr for each in pods]
    assert not all(theirs)
    ours = [bool(said(scope_of(bare(*surroundings, each)), rule)) for each in pods]
    return [each["spec"] for each, one, other in zip(pods, ours, theirs, strict=True) if one != other]


@pytest.mark.parametrize("version", ["latest", "v1.28"])
@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_pod_security_agrees(api_server, level, version):
    labels = {LEVEL: level, f"{LEVEL}-version": version}
    namespace = make("Namespace", f"security-{level}-{version[-2:]}", namespace=None, labels=labels)
    pods = [
        *map(pod, OF_CONTEXT),
        *(pod(container=each) for each in OF_CONTAINER),
        *(pod(spec=each) for each in OF_POD),
    ]
    assert disagreements(api_server, [namespace], pods, "pod-security") == []


def test_limit_ranges_agree(api_server):
    surroundings = [make("Namespace", "ranges", namespace=None), make("LimitRange", "ranges", RANGES, "ranges")]
    pods = [pod(container=f"resources: {{{each}}}") for each in RESOURCES]
    assert disagreements(api_server, surroundings, pods, "limit-range") == []
