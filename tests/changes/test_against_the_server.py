"""`blocked` must mean that a real API server refuses the update, and any other risk that it accepts it."""

import itertools
import json

import pytest

from gitops_gen.clients.kubernetes import Refused
from gitops_gen.kinds.catalogue import BUILT_IN
from gitops_gen.kube import objects
from gitops_gen.model.changes import Risk
from gitops_gen.rehearsal.syncing import Sync
from tests.support.builds import DEPLOYMENT, JOB, PVC, STATEFUL_SET, edited, made, update

IMAGE = "spec.template.spec.containers.0.image: 'web:2'"
SELECTOR = "spec.selector.matchLabels: {c: d}"
GROW = "spec.resources.requests.storage: 3Gi"
ROLE = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}"
AFFINITY = "spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: Exists}]}]"
DEVICES = "devices: {requests: [{name: gpu, exactly: {deviceClassName: a}}]}"
VERSION = "{name: %s, served: true, storage: %s, schema: {openAPIV3Schema: {type: object}}}"


def cluster_wide(kind, body):
    return made(kind, body, namespace=None)


SERVICE = made("v1/Service", "spec: {ports: [{port: 80}]}")
VOLUME = cluster_wide(
    "v1/PersistentVolume", "spec: {accessModes: [ReadWriteMany], capacity: {storage: 1Gi}, nfs: {server: a, path: /a}}"
)
CLASSES = [
    made("storage.k8s.io/v1/StorageClass", f"provisioner: a.io/b, allowVolumeExpansion: {grows}", name, None)
    for name, grows in (("diff-elastic", "true"), ("diff-fixed", "false"))
]
CRD = cluster_wide(
    "apiextensions.k8s.io/v1/CustomResourceDefinition",
    f"""spec: {{group: diff.example.org, scope: Namespaced, names: {{}},
        versions: [{VERSION % ("v1", "true")}, {VERSION % ("v2", "false")}]}}""",
)

# An object, the edits that are refused, and those that are accepted.
CASES = [
    (DEPLOYMENT, [SELECTOR], [IMAGE, "spec.replicas: 3", "spec.template.metadata.labels.e: f"]),
    (edited(DEPLOYMENT, "kind: DaemonSet"), [SELECTOR], [IMAGE]),
    (edited(DEPLOYMENT, "kind: ReplicaSet"), [SELECTOR], [IMAGE]),
    (
        STATEFUL_SET,
        [SELECTOR, "spec.serviceName: a", "spec.podManagementPolicy: Parallel", f"spec.volumeClaimTemplates.0.{GROW}"],
        [
            *(IMAGE, "spec.replicas: 3", "spec.podManagementPolicy: OrderedReady", "spec.revisionHistoryLimit: 3"),
            "spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.minReadySeconds: 5",
            "spec.volumeClaimTemplates.0.spec.resources.requests.storage: 2048Mi, spec.ordinals.start: 1",
            "spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.apiVersion: v1",
        ],
    ),
    (
        JOB,
        [
            *(IMAGE, "spec.completions: 2", "spec.template.spec.nodeSelector: {a: b}", "spec.managedBy: a.io/b"),
            "spec.completionMode: Indexed, spec.completions: 1",
            "spec.podFailurePolicy.rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]",
        ],
        ["spec.backoffLimit: 1", "spec.completions: 1", "spec.template.spec.dnsPolicy: ClusterFirst"],
    ),
    (edited(JOB, "spec.suspend: true"), [IMAGE], ["spec.template.spec.nodeSelector: {a: b}"]),
    (
        edited(JOB, "spec.completionMode: Indexed, spec.completions: 2, spec.parallelism: 2"),
        ["spec.completions: 3", "spec.backoffLimitPerIndex: 1", "spec.successPolicy.rules: [{succeededCount: 1}]"],
        ["spec.completions: 3, spec.parallelism: 3"],
    ),
    (
        made("batch/v1/CronJob", f"spec: {{schedule: '@daily', jobTemplate: {{spec: {json.dumps(JOB['spec'])}}}}}"),
        [],
        [f"spec.jobTemplate.{IMAGE}"],
    ),
    (
        made("v1/Pod", "spec: {automountServiceAccountToken: false, containers: [{name: a, image: a}]}"),
        ["spec.containers.0.args: [a]", "spec.hostname: a"],
        [
            "spec.containers.0.image: b",
            "spec.activeDeadlineSeconds: 9",
            "spec.enableServiceLinks: true",
            "metadata.labels.a: b",
        ],
    ),
    (SERVICE, ["spec.clusterIP: None"], ["spec.type: NodePort", "spec.ports.0.port: 81", "spec.selector: {a: b}"]),
    (
        edited(SERVICE, "spec.clusterIP: None, spec.selector: {c: d}"),
        ["spec.clusterIP: 10.96.7.7"],
        ["spec.selector: {a: b}"],
    ),
    (edited(SERVICE, "spec.type: LoadBalancer"), ["spec.loadBalancerClass: a.io/b"], ["spec.type: ClusterIP"]),
    (
        edited(PVC, "spec.storageClassName: diff-elastic, spec.volumeName: a"),
        [
            *("spec.resources.requests.storage: 1Gi", "spec.accessModes: [ReadWriteMany]", "spec.volumeMode: Block"),
            *("spec.storageClassName: b", "spec.volumeName: b", "spec.selector.matchLabels: {a: b}"),
            *("spec.dataSource: {kind: PersistentVolumeClaim, name: a}", "spec.resources.limits.storage: 9Gi"),
        ],
        [GROW, "spec.volumeMode: Filesystem", "metadata.labels.a: b"],
    ),
    (edited(PVC, "spec.storageClassName: diff-fixed"), [GROW], ["spec.volumeName: a"]),
    (edited(PVC, "spec.storageClassName: ''"), [GROW], []),
    (
        VOLUME,
        ["spec.nfs.path: /b", "spec.volumeMode: Block", "spec.nfs: null, spec.hostPath.path: /a"],
        ["spec.capacity.storage: 2Gi", "spec.mountOptions: [ro]", AFFINITY % "a"],
    ),
    (edited(VOLUME, AFFINITY % "a"), [AFFINITY % "b"], []),
    (
        edited(VOLUME, "spec.nfs: null, spec.csi: {driver: a.io, volumeHandle: a}"),
        ["spec.csi.volumeHandle: b", "spec.csi.volumeAttributes.a: b"],
        ["spec.csi.controllerExpandSecretRef: {name: a, namespace: a}"],
    ),
    (made("v1/Secret", "stringData: {a: b}"), ["type: a.io/b"], ["type: Opaque", "stringData.a: c", "immutable: true"]),
    (made("v1/Secret", "immutable: true, stringData: {a: b}"), ["stringData.a: c"], ["metadata.labels.a: b"]),
    (made("v1/ConfigMap", "immutable: true, data: {a: b}"), ["data.a: c", "immutable: false"], []),
    (made("v1/ResourceQuota", "spec: {hard: {pods: 1}}"), ["spec.scopes: [BestEffort]"], ["spec.hard.pods: 2"]),
    (cluster_wide("v1/Node", "spec: {providerID: a}"), ["spec.providerID: b"], ["spec.podCIDR: 10.0.0.0/24"]),
    (made("rbac.authorization.k8s.io/v1/RoleBinding", ROLE), ["roleRef.kind: Role"], ["metadata.labels.a: b"]),
    (cluster_wide("rbac.authorization.k8s.io/v1/ClusterRoleBinding", ROLE), ["roleRef.name: edit"], []),
    (
        cluster_wide("storage.k8s.io/v1/StorageClass", "provisioner: a.io/b"),
        ["provisioner: a.io/c", "parameters.a: b", "reclaimPolicy: Retain", "volumeBindingMode: WaitForFirstConsumer"],
        ["reclaimPolicy: Delete", "allowVolumeExpansion: true", "mountOptions: [ro]"],
    ),
    (
        cluster_wide("storage.k8s.io/v1/CSIDriver", "spec: {podInfoOnMount: false}"),
        ["spec.attachRequired: false", "spec.volumeLifecycleModes: [Ephemeral]"],
        ["spec.fsGroupPolicy: None", "spec.podInfoOnMount: true", "spec.attachRequired: true"],
    ),
    (
        cluster_wide("storage.k8s.io/v1/VolumeAttributesClass", "driverName: a.io, parameters: {a: b}"),
        ["driverName: b.io", "parameters.a: c"],
        [],
    ),
    (
        cluster_wide("scheduling.k8s.io/v1/PriorityClass", "value: 1"),
        ["value: 2", "preemptionPolicy: Never"],
        ["description: a"],
    ),
    (cluster_wide("node.k8s.io/v1/RuntimeClass", "handler: a"), ["handler: b"], ["overhead.podFixed.cpu: 1"]),
    (cluster_wide("networking.k8s.io/v1/IngressClass", "spec: {controller: a.io/a}"), ["spec.controller: a.io/b"], []),
    (made("discovery.k8s.io/v1/EndpointSlice", "addressType: IPv4"), ["addressType: IPv6"], []),
    (
        made("resource.k8s.io/v1/ResourceClaim", f"spec: {{{DEVICES}}}"),
        ["spec.devices.requests.0.exactly.count: 2"],
        [],
    ),
    (
        made("resource.k8s.io/v1/ResourceClaimTemplate", f"spec: {{spec: {{{DEVICES}}}}}"),
        ["spec.spec.devices.requests.0.name: b"],
        [],
    ),
    (
        CRD,
        ["spec.scope: Cluster", "spec.names.kind: Other", f"spec.versions: [{VERSION % ('v2', 'true')}]"],
        ["spec.versions.1: null"],
    ),
]
RULED = {
    "fixed": {"type": "string", "default": "a", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
    "count": {"type": "integer", "x-kubernetes-validations": [{"rule": "self >= oldSelf", "message": "only grows"}]},
    "free": {"type": "string"},
}
POOL = {"type": "object", "required": ["name"], "properties": RULED | {"name": {"type": "string"}}}
POOLS = {"type": "array", "maxItems": 9, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
NUMBERS = itertools.count()


class Server:
    """Remembers what it stored, since other tests share the API server."""

    def __init__(self, plane):
        self.client, self.kept = plane.api(), []

    def store(self, manifest):
        self.kept.append(self.client.apply(manifest))

    def refuses(self, manifest):
        try:
            self.client.apply(manifest, dry_run=True)
        except Refused as refusal:
            assert refusal.code in (403, 422)
            return True
        return False


@pytest.fixture(scope="module")
def api(api_server):
    api = Server(api_server)
    for each in (made("v1/Namespace", name="diff", namespace=None), made("v1/ServiceAccount", "", "default", "diff")):
        api.client.apply(each)  # these stay, since a namespace that is being deleted is of no use to the next module
    for each in CLASSES:
        api.store(each)
    yield api
    for each in reversed(api.kept):
        api.client.delete(each)


def stored(api, manifest):
    """A copy under a name of its own, in the state that it would reach in a cluster."""
    name = f"diff{next(NUMBERS)}"
    manifest = edited(
        manifest, f"metadata.name: {name}" + ", metadata.namespace: diff" * ("namespace" in manifest["metadata"])
    )
    if manifest["kind"] == "CustomResourceDefinition":
        names = f"{{plural: {name}, singular: one{name}, kind: {name.title()}, listKind: {name.title()}List}}"
        manifest = edited(manifest, f"metadata.name: {name}.diff.example.org, spec.names: {names}")
    api.store(manifest)
    if manifest["kind"] == "CustomResourceDefinition":
        Sync(api.client).install([manifest])
    if manifest["kind"] == "PersistentVolumeClaim":
        api.client.set_status(manifest, {"phase": "Bound", "capacity": {"storage": "2Gi"}})
    return manifest


def verdicts(api, manifest, edits, *others):
    """For each edit: whether we call it blocked, and whether the server refuses it."""
    refused = {edit: api.refuses(edited(manifest, edit)) for edit in edits}
    return {edit: (update(manifest, edit, *others).risk == Risk.BLOCKED, refused[edit]) for edit in edits}


@pytest.mark.parametrize(("manifest", "refused", "accepted"), CASES, ids=[case[0]["kind"] for case in CASES])
def test_blocked_is_what_the_server_refuses(api, manifest, refused, accepted):
    expected = dict.fromkeys(refused, (True, True)) | dict.fromkeys(accepted, (False, False))
    assert verdicts(api, stored(api, manifest), expected, *CLASSES) == expected


def test_a_crds_rules_block_what_the_server_refuses(api):
    spec = {"type": "object", "properties": RULED | {"pools": POOLS | {"items": POOL}}}
    crd = edited(CRD, f"spec.versions.0.schema.openAPIV3Schema.properties.spec: {json.dumps(spec)}")
    crd = stored(api, crd)
    body = "spec: {count: 2, pools: [{name: a, fixed: x}, {name: b, fixed: z}]}"
    custom = stored(api, made(f"diff.example.org/v1/{crd['spec']['names']['kind']}", body))
    refused = ["spec.fixed: b", "spec.count: 1", "spec.pools.1.fixed: x", "spec.pools.0.fixed: null"]
    accepted = ["spec.fixed: a", "spec.count: 3", "spec.count: null", "spec.free: b", "spec.pools.0: null"]
    expected = dict.fromkeys(refused, (True, True)) | dict.fromkeys(accepted, (False, False))
    assert verdicts(api, custom, expected, crd) == expected


def test_every_kind_in_the_table_has_a_refused_case():
    refusals = [
        (group, kind, entry) for group, kind, described in BUILT_IN.named_kinds() for entry in described.immutable
    ]
    by_the_server = {
        (group, kind) for group, kind, entry in refusals if "server" in entry.refused_by and not entry.once_set
    }
    assert by_the_server <= {objects.group_kind(manifest) for manifest, refused, _ in CASES if refused}
