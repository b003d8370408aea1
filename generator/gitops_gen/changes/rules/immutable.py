"""Updates of built-in kinds that the API server refuses. The tests put each case to a real one."""

from collections.abc import Iterator
from typing import Any

from gitops_gen.changes import fields
from gitops_gen.changes.effects import Edit, Effect, updated
from gitops_gen.kube.objects import dig
from gitops_gen.model.changes import Risk

_RBAC, _STORAGE = "rbac.authorization.k8s.io", "storage.k8s.io"
_SELECTOR = {"spec.selector": None}
_ROLE = {"roleRef.kind": None, "roleRef.name": None}
_VOLUME_SOURCES = ("nfs", "hostPath", "local", "iscsi", "fc", "cephfs", "rbd", "flexVolume", "azureFile")
_CLOUD_DISKS = ("awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "portworxVolume", "vsphereVolume")

# Each field with the default that the server gives it.
FIELDS: dict[tuple[str, str], dict[str, Any]] = {
    ("", "PersistentVolume"): {
        **{f"spec.{source}": None for source in (*_VOLUME_SOURCES, *_CLOUD_DISKS)},
        "spec.volumeMode": "Filesystem",
    },
    ("", "PersistentVolumeClaim"): {
        **dict.fromkeys(("spec.accessModes", "spec.selector", "spec.dataSource", "spec.dataSourceRef")),
        "spec.resources.limits": None,
        "spec.volumeMode": "Filesystem",
    },
    ("", "ResourceQuota"): {"spec.scopes": None},
    ("", "Secret"): {"type": "Opaque"},
    ("apiextensions.k8s.io", "CustomResourceDefinition"): dict.fromkeys(("spec.scope", "spec.names.kind")),
    ("apps", "DaemonSet"): _SELECTOR,
    ("apps", "Deployment"): _SELECTOR,
    ("apps", "ReplicaSet"): _SELECTOR,
    ("apps", "StatefulSet"): _SELECTOR | {"spec.serviceName": "", "spec.podManagementPolicy": "OrderedReady"},
    ("batch", "Job"): {
        **dict.fromkeys(("spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex", "spec.managedBy")),
        **_SELECTOR,
        "spec.completionMode": "NonIndexed",
    },
    ("discovery.k8s.io", "EndpointSlice"): {"addressType": None},
    ("networking.k8s.io", "IngressClass"): {"spec.controller": None},
    ("node.k8s.io", "RuntimeClass"): {"handler": None},
    (_RBAC, "ClusterRoleBinding"): _ROLE,
    (_RBAC, "RoleBinding"): _ROLE,
    ("resource.k8s.io", "ResourceClaim"): {"spec": None},
    ("resource.k8s.io", "ResourceClaimTemplate"): {"spec": None},
    ("scheduling.k8s.io", "PriorityClass"): {"value": 0, "preemptionPolicy": "PreemptLowerPriority"},
    (_STORAGE, "CSIDriver"): {"spec.attachRequired": True, "spec.volumeLifecycleModes": ["Persistent"]},
    (_STORAGE, "StorageClass"): {
        "provisioner": None,
        "parameters": {},
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "Immediate",
    },
    (_STORAGE, "VolumeAttributesClass"): dict.fromkeys(("driverName", "parameters")),
}
_SET_ONCE = {
    ("", "Node"): ("spec.podCIDR", "spec.providerID"),
    ("", "PersistentVolume"): ("spec.nodeAffinity",),
    ("", "PersistentVolumeClaim"): ("spec.volumeName", "spec.storageClassName"),
}
_POD_MAY_CHANGE = ("spec.containers.*.image", "spec.initContainers.*.image", "spec.activeDeadlineSeconds")
_WAITING_JOB_MAY_CHANGE = (
    *("metadata.labels", "metadata.annotations", "spec.nodeSelector", "spec.tolerations", "spec.schedulingGates"),
    "spec.affinity.nodeAffinity",
)


def refusal(field: str, by: str = "The API server") -> Effect:
    remedy = "Keep the old value, or give the object a new name."
    return Effect(Risk.BLOCKED, f"{by} will refuse it: {field} is immutable. {remedy}")


@updated(*FIELDS)
def _fixed_fields(edit: Edit) -> Iterator[Effect]:
    for field, default in FIELDS[edit.id.group, edit.id.kind].items():
        if edit.alters(field, default):
            yield refusal(field)


@updated(*_SET_ONCE)
def _fields_set_once(edit: Edit) -> Iterator[Effect]:
    for field in _SET_ONCE[edit.id.group, edit.id.kind]:
        if edit.values(field)[0] is not None and edit.alters(field):
            yield refusal(field)


@updated(("", "ConfigMap"), ("", "Secret"))
def _sealed_data(edit: Edit) -> Iterator[Effect]:
    if edit.before.get("immutable") is True and edit.touches("data", "binaryData", "immutable"):
        yield Effect(Risk.BLOCKED, "The API server will refuse it: the object is marked immutable. Give it a new name.")


@updated(("", "PersistentVolume"))
def _csi_source(edit: Edit) -> Iterator[Effect]:
    if any(
        delta.before is not None or "controllerExpandSecretRef" not in delta.path for delta in edit.touches("spec.csi")
    ):
        yield refusal("spec.csi")


@updated(("apps", "StatefulSet"))
def _claim_templates(edit: Edit) -> Iterator[Effect]:
    if edit.touches("spec.volumeClaimTemplates"):
        yield refusal("spec.volumeClaimTemplates")


@updated(("batch", "Job"))
def _job(edit: Edit) -> Iterator[Effect]:
    waiting = dig(edit.before, "spec", "suspend") is True
    free = [f"spec.template.{field}" for field in _WAITING_JOB_MAY_CHANGE] if waiting else []
    if any(not any(map(delta.under, free)) for delta in edit.touches("spec.template")):
        remedy = "Give it a new name, or make it a hook, which is recreated."
        yield Effect(Risk.BLOCKED, f"The API server will refuse it: a Job's spec.template is immutable. {remedy}")
    completions, parallelism = edit.values("spec.completions")[1], edit.values("spec.parallelism", 1)[1]
    elastic = dig(edit.after, "spec", "completionMode") == "Indexed" and completions == parallelism
    if not elastic and edit.alters("spec.completions", None if dig(edit.before, "spec", "parallelism") else 1):
        yield refusal("spec.completions")


@updated(("", "Pod"))
def _pod(edit: Edit) -> Iterator[Effect]:
    for delta in edit.touches("spec"):
        free = delta.before is not None and delta.after is not None and any(map(delta.under, _POD_MAY_CHANGE))
        added = delta.before is None and (delta.under("spec.tolerations") or delta.under("spec.activeDeadlineSeconds"))
        if not (free or added):
            yield refusal(f"a Pod's {fields.text(delta.path[:2])}")


@updated(("", "Service"))
def _service(edit: Edit) -> Iterator[Effect]:
    types = edit.values("spec.type")
    if "ExternalName" in types:
        return
    # Where Git names no address, the server keeps the one that it chose.
    if edit.values("spec.clusterIP")[1] and edit.alters("spec.clusterIP"):
        yield refusal("spec.clusterIP")
    if types == ("LoadBalancer", "LoadBalancer"):
        if edit.alters("spec.loadBalancerClass"):
            yield refusal("spec.loadBalancerClass")
        if edit.values("spec.healthCheckNodePort")[1] and edit.alters("spec.healthCheckNodePort"):
            yield refusal("spec.healthCheckNodePort")
    for field in ("clusterIPs", "ipFamilies"):
        old, new = (dig(each, "spec", field, 0) for each in (edit.before, edit.after))
        if old and new and old != new:
            yield refusal(f"the first of spec.{field}")


@updated(("apiextensions.k8s.io", "CustomResourceDefinition"))
def _stored_version(edit: Edit) -> Iterator[Effect]:
    for delta in edit.touches("spec.versions"):
        if len(delta.path) == 3 and delta.after is None and dig(delta.before, "storage"):
            reason = f"objects are stored as {delta.path[-1]}. Migrate them before that version goes."
            yield Effect(Risk.BLOCKED, f"The API server will refuse it: {reason}")
