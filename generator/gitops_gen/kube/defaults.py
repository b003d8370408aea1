"""What the server fills in before it validates an object or shows it to a policy. The schemas do not say."""

from collections.abc import Callable
from typing import Any

from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Manifest


def _pull_policy(container: Manifest) -> str:
    image = Image.parse(container.get("image", ""))
    return "Always" if image.tag == "latest" or not (image.tag or image.digest) else "IfNotPresent"


def _if(field: str, values: str, default: Any) -> Callable[[Manifest], Any]:
    return lambda own: default if own.get(field) in values.split() else None


def _of_containers(compute: Callable[[Manifest], Manifest]) -> Callable[[Manifest], Any]:
    return lambda item: compute(item) if item.get("type") == "Container" else None


def _job(job: Manifest) -> Manifest:
    spec = job.get("spec", {})
    limit = 2**31 - 1 if "backoffLimitPerIndex" in spec else 6
    defaults = {"parallelism": 1, "backoffLimit": limit, "completionMode": "NonIndexed", "suspend": False}
    return defaults | ({} if "parallelism" in spec else {"completions": 1}) | spec  # type: ignore[no-any-return]


_TCP = {"protocol": "TCP"}
_MODE = {"defaultMode": 0o644}
_REPLICAS = {"replicas": 1}
_HISTORY = {"revisionHistoryLimit": 10}
_RBAC = "rbac.authorization.k8s.io"
_WEBHOOK = {"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": 10}

# A value stands in for one that is absent or "". A function's result replaces the field, unless it is None.
DEFAULTS: dict[str, Manifest] = {
    "core.v1.PodTemplateSpec": {"metadata": {}},
    "core.v1.PodSpec": {
        "restartPolicy": "Always",
        "dnsPolicy": "ClusterFirst",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
        "securityContext": {},
    },
    "core.v1.Container": {
        "resources": {},
        "imagePullPolicy": lambda own: own.get("imagePullPolicy") or _pull_policy(own),
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    },
    "core.v1.ContainerPort": _TCP,
    "core.v1.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "core.v1.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.v1.Volume": {"emptyDir": lambda own: {} if own.keys() <= {"name"} else None},
    "core.v1.HostPathVolumeSource": {"type": ""},
    "core.v1.SecretVolumeSource": _MODE,
    "core.v1.ConfigMapVolumeSource": _MODE,
    "core.v1.ProjectedVolumeSource": _MODE,
    "core.v1.DownwardAPIVolumeSource": _MODE,
    "core.v1.Secret": {"type": "Opaque"},
    "core.v1.ServiceSpec": {
        "type": "ClusterIP",
        "sessionAffinity": "None",
        "externalTrafficPolicy": lambda own: (
            own.get("externalTrafficPolicy") or _if("type", "NodePort LoadBalancer", "Cluster")(own)
        ),
    },
    "core.v1.ServicePort": _TCP | {"targetPort": lambda own: own.get("targetPort") or own.get("port")},
    "core.v1.EndpointPort": _TCP,
    "core.v1.PersistentVolumeSpec": {"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"},
    "core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
    "core.v1.LimitRangeItem": {
        "default": _of_containers(lambda own: own.get("max", {}) | own.get("default", {})),
        "defaultRequest": _of_containers(
            lambda own: own.get("min", {}) | own["default"] | own.get("defaultRequest", {})
        ),
    },
    "core.v1.ReplicationControllerSpec": _REPLICAS,
    "apps.v1.ReplicaSetSpec": _REPLICAS,
    "apps.v1.DeploymentSpec": _REPLICAS | _HISTORY | {"progressDeadlineSeconds": 600, "strategy": {}},
    "apps.v1.DeploymentStrategy": {
        "type": "RollingUpdate",
        "rollingUpdate": lambda own: own.get("rollingUpdate", _if("type", "RollingUpdate", {})(own)),
    },
    "apps.v1.RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
    "apps.v1.DaemonSetSpec": _HISTORY | {"updateStrategy": {}},
    "apps.v1.DaemonSetUpdateStrategy": {
        "type": "RollingUpdate",
        "rollingUpdate": lambda own: own.get("rollingUpdate", _if("type", "RollingUpdate", {})(own)),
    },
    "apps.v1.RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
    "apps.v1.StatefulSetSpec": _REPLICAS | _HISTORY | {"podManagementPolicy": "OrderedReady", "updateStrategy": {}},
    "apps.v1.StatefulSetUpdateStrategy": {"type": "RollingUpdate"},
    "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    "batch.v1.Job": {"spec": _job},
    "batch.v1.CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "batch.v1.PodFailurePolicyOnPodConditionsPattern": {"status": "True"},
    "autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "networking.v1.NetworkPolicySpec": {
        "podSelector": {},
        "policyTypes": lambda own: own.get("policyTypes") or ["Ingress", *(["Egress"] if own.get("egress") else [])],
    },
    "networking.v1.NetworkPolicyPort": _TCP,
    "rbac.v1.RoleRef": {"apiGroup": _RBAC},
    "rbac.v1.Subject": {"apiGroup": lambda own: own.get("apiGroup") or _if("kind", "User Group", _RBAC)(own)},
    "storage.v1.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
    "admissionregistration.v1.ValidatingWebhook": _WEBHOOK,
    "admissionregistration.v1.MutatingWebhook": _WEBHOOK,
}

# No default replaces these when they are "" or an empty list.
EMPTY_IS_GIVEN = {"failurePolicy", "matchPolicy", "policies", "volumeBindingMode", "volumeMode"}

# The server cannot tell these from absent when they are false or 0.
ZERO_IS_ABSENT = {
    "core.v1.PodSpec": {"hostNetwork", "hostPID", "hostIPC"},
    "core.v1.Container": {"stdin", "stdinOnce", "tty"},
    "core.v1.ContainerPort": {"hostPort"},
    "core.v1.Probe": {"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"},
    "core.v1.VolumeMount": {"readOnly"},
    "core.v1.ServicePort": {"nodePort"},
    "core.v1.ServiceSpec": {"healthCheckNodePort"},
    "networking.v1.ServiceBackendPort": {"number"},
}
