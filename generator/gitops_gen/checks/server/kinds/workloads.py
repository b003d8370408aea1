"""The kinds that make pods, and those that scale, protect or rank them."""

import zoneinfo
from contextlib import suppress

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import selects_its_pods
from gitops_gen.checks.server.kinds.pods import TEMPLATE_HOST_NAMES, template_mounts_resolve
from gitops_gen.checks.server.kinds.resources import OF_CONTAINER
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    Test,
    Versions,
    between,
    choice,
    forbidden,
    form,
    longest,
    must,
    one_of,
    quoted,
    types,
    unique,
    unless,
    when,
)
from gitops_gen.kube import cron, selectors
from gitops_gen.kube.objects import Manifest, dig

_SPEC = {"spec": REQUIRED}
_KEEPS_RUNNING = (
    template_mounts_resolve,
    {
        "replicas minReadySeconds": v.NOT_NEGATIVE,
        "template": REQUIRED,
        "template.spec": {"restartPolicy": one_of("Always"), "activeDeadlineSeconds": forbidden},
    },
)
_CONTROLLER = (_KEEPS_RUNNING, {"selector": (REQUIRED, must(bool, "not be empty"))}, selects_its_pods)
_STRATEGY_NUMBERS = ("maxSurge", "maxUnavailable")


def _ordered(low: str, high: str, *, strictly: bool = False) -> Test:
    def test(spec: Manifest) -> Faults:
        if low in spec and high in spec and spec[low] + strictly > spec[high]:
            problem = f"is {spec[high]}, but must be {'more than' if strictly else 'at least'} {low}, {spec[low]}"
            yield Fault((high,), problem, "Raise it.")

    return test


def _moving(update: Manifest) -> int:
    return sum(v.percentage(update[key]) != 0 for key in _STRATEGY_NUMBERS)


def _schedule(schedule: str) -> Faults:
    if "TZ" in schedule:
        yield Fault((), "names a time zone", "Move it to timeZone.")
    elif fault := cron.fault(schedule):
        yield Fault((), f"is {quoted(schedule)}, but {fault}", 'Write it like "30 2 * * *".')


def _is_time_zone(name: str) -> bool:
    with suppress(KeyError, ValueError, OSError):
        return bool(zoneinfo.ZoneInfo(name))
    return False


def _job_name_fits(job: Manifest) -> Faults:
    """The name becomes a label of the pods, and with an index their host name."""
    name, spec = dig(job, "metadata", "name", default=""), job.get("spec", {})
    last = spec.get("completions", 0) - 1 if spec.get("completionMode") == "Indexed" else -1
    if last >= 0 and name and list(v.DNS_LABEL(f"{name}-{last}")):
        yield Fault(
            ("metadata", "name"), f'must be a DNS label with "-{last}" after it', "Shorten it, and use no dots."
        )
    if spec.get("manualSelector"):
        return
    if len(name) > 63:
        yield Fault(("metadata", "name"), f"has {len(name)} characters, more than the 63 allowed", "Shorten it.")
    labels = dig(spec, "template", "metadata", "labels", default={})
    own = {
        f"{p}{key}": value
        for p in ("", "batch.kubernetes.io/")
        for key, value in (("job-name", name), ("controller-uid", "?"))
    }
    for key in own.keys() & labels.keys():
        if name and labels[key] != own[key]:
            yield Fault(("spec", "template", "metadata", "labels", key), "is set by the server", "Remove it.")
    if not selectors.matches(spec.get("selector", {}), own):
        yield Fault(("spec", "selector"), "is set by the server unless manualSelector is true", "Remove it.")


def _failure_rules(spec: Manifest) -> Faults:
    pod = dig(spec, "template", "spec", default={})
    containers = [each.get("name") for key in ("containers", "initContainers") for each in pod.get(key, ())]
    for index, rule in enumerate(dig(spec, "podFailurePolicy", "rules", default=())):
        path = ("podFailurePolicy", "rules", index)
        if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield Fault((*path, "action"), "can be FailIndex only with backoffLimitPerIndex", "Set that.")
        if (name := dig(rule, "onExitCodes", "containerName")) is not None and name not in containers:
            yield Fault((*path, "onExitCodes", "containerName"), "names no container of the pod", "Correct the name.")


def _success_rules(spec: Manifest) -> Faults:
    completions = spec.get("completions", 1)
    for index, rule in enumerate(dig(spec, "successPolicy", "rules", default=())):
        path = ("successPolicy", "rules", index)
        if rule.get("succeededCount", 0) > completions:
            yield Fault((*path, "succeededCount"), "is more than completions", "Lower it.")
        if text := rule.get("succeededIndexes"):
            ends = [int(end) if end.isdecimal() else -1 for part in text.split(",") for end in part.split("-", 1)]
            if [-1, *ends, completions] != sorted({-1, *ends, completions}):
                yield Fault((*path, "succeededIndexes"), "must list rising indexes below completions, like 0,2-4")


def _priority(manifest: Manifest) -> Faults:
    name = dig(manifest, "metadata", "name", default="")
    if name.startswith("system-") and name not in ("system-node-critical", "system-cluster-critical"):
        yield Fault(("metadata", "name"), 'starts with "system-", which is reserved', "Rename it.")
    elif not name.startswith("system-") and manifest.get("value", 0) > 10**9:
        yield Fault(("value",), "is more than 1000000000, the highest that is not reserved", "Lower it.")


_METRIC_SOURCES = {
    kind: kind[0].lower() + kind[1:] for kind in ("Resource", "ContainerResource", "Pods", "Object", "External")
}
_SCALED = ({"minReplicas": v.POSITIVE, "maxReplicas": (REQUIRED, v.POSITIVE)}, _ordered("minReplicas", "maxReplicas"))
_REFERENCE = {"kind name": v.PATH_SEGMENT}
_SCALE_TARGET = {
    "scaleTargetRef": Versions(
        unless(
            "kind=ReplicationController", {"apiVersion": (REQUIRED, form(v.matching("[^/]+/[^/]*"), "group/version"))}
        ),
        since=34,
    )
}
_UTILIZATION = {"target": choice("averageUtilization averageValue")}
TYPES = {
    **types(
        "apps.v1",
        Deployment=_SPEC,
        DeploymentSpec=(
            _CONTROLLER,
            TEMPLATE_HOST_NAMES,
            {"revisionHistoryLimit progressDeadlineSeconds": v.NOT_NEGATIVE},
            _ordered("minReadySeconds", "progressDeadlineSeconds", strictly=True),
            must(lambda spec: "minReadySeconds" in spec or spec["progressDeadlineSeconds"], "have a deadline above 0"),
        ),
        DeploymentStrategy=(
            {"type": one_of("RollingUpdate Recreate")},
            when("type=Recreate", {"rollingUpdate": forbidden}),
        ),
        RollingUpdateDeployment=(
            {"maxSurge": v.COUNT_OR_PERCENT, "maxUnavailable": v.COUNT_OR_SHARE},
            must(_moving, "have maxSurge or maxUnavailable above 0"),
        ),
        ReplicaSet=_SPEC,
        ReplicaSetSpec=(_CONTROLLER, TEMPLATE_HOST_NAMES),
        DaemonSet=_SPEC,
        DaemonSetSpec=(_CONTROLLER, TEMPLATE_HOST_NAMES, {"revisionHistoryLimit": v.NOT_NEGATIVE}),
        DaemonSetUpdateStrategy=(
            {"type": one_of("RollingUpdate OnDelete")},
            when(
                "type=RollingUpdate",
                {"rollingUpdate.maxSurge rollingUpdate.maxUnavailable": v.COUNT_OR_SHARE},
                {
                    "rollingUpdate": must(
                        lambda own: _moving(own) == 1, "have just one of maxSurge and maxUnavailable at 0"
                    )
                },
            ),
        ),
        StatefulSet=_SPEC,
        StatefulSetSpec=(
            _CONTROLLER,
            {
                "serviceName": Versions(v.DNS_LABEL, since=33),
                "podManagementPolicy": one_of("OrderedReady Parallel"),
                "ordinals.start updateStrategy.rollingUpdate.partition": v.NOT_NEGATIVE,
                "persistentVolumeClaimRetentionPolicy.*": one_of("Retain Delete"),
            },
        ),
        StatefulSetUpdateStrategy=(
            Versions({"type": one_of("RollingUpdate OnDelete")}, before=37),
            when("type=OnDelete", {"rollingUpdate": forbidden}),
        ),
    ),
    **types(
        "core.v1",
        ReplicationController=_SPEC,
        ReplicationControllerSpec=(
            _KEEPS_RUNNING,
            TEMPLATE_HOST_NAMES,
            lambda spec: selects_its_pods(spec | {"selector": {"matchLabels": spec.get("selector", {})}}),
            unless("template.metadata.labels", {"selector": REQUIRED}),
        ),
    ),
    **types(
        "batch.v1",
        Job=(_SPEC, _job_name_fits, {"spec": when("manualSelector", {"selector": REQUIRED}, selects_its_pods)}),
        JobSpec=(
            {
                "parallelism completions activeDeadlineSeconds ttlSecondsAfterFinished": v.NOT_NEGATIVE,
                "backoffLimit backoffLimitPerIndex maxFailedIndexes": v.NOT_NEGATIVE,
                "completionMode": (EVEN_EMPTY, one_of("NonIndexed Indexed")),
                "podReplacementPolicy": (EVEN_EMPTY, one_of("Failed TerminatingOrFailed")),
                "managedBy": (EVEN_EMPTY, v.DOMAIN_PATH, longest(63)),
                "template.spec.restartPolicy": form(
                    lambda policy: policy in ("Never", "OnFailure"),
                    "possible in a Job",
                    "Set it to Never or OnFailure.",
                ),
            },
            when("completionMode=Indexed", {"completions": REQUIRED, "parallelism": between(0, 100_000)}),
            unless("completionMode=Indexed", {"backoffLimitPerIndex maxFailedIndexes successPolicy": forbidden}),
            when("maxFailedIndexes", {"backoffLimitPerIndex": REQUIRED}, _ordered("maxFailedIndexes", "completions")),
            when(
                "podFailurePolicy",
                {"template.spec.restartPolicy": one_of("Never"), "podReplacementPolicy": one_of("Failed")},
            ),
            template_mounts_resolve,
            TEMPLATE_HOST_NAMES,
            _failure_rules,
            _success_rules,
        ),
        PodFailurePolicy={"rules": longest(20)},
        PodFailurePolicyRule=(
            {"action": one_of("FailJob FailIndex Ignore Count")},
            choice("onExitCodes onPodConditions"),
        ),
        PodFailurePolicyOnExitCodesRequirement=(
            {
                "operator": one_of("In NotIn"),
                "values": (unique(), must(lambda codes: codes == sorted(codes), "be in order")),
            },
            when("operator=In", {"values.*": must(bool, "not be 0")}),
        ),
        PodFailurePolicyOnPodConditionsPattern={"type": v.QUALIFIED, "status": one_of("True False Unknown")},
        SuccessPolicyRule=(choice("succeededIndexes succeededCount", most=2), {"succeededCount": v.NOT_NEGATIVE}),
        CronJob=_SPEC,
        CronJobSpec={
            "schedule": _schedule,
            "timeZone": (EVEN_EMPTY, form(_is_time_zone, "a time zone", "Write it like Europe/Berlin.")),
            "concurrencyPolicy": one_of("Allow Forbid Replace"),
            "startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit": v.NOT_NEGATIVE,
            "jobTemplate": {"spec": (REQUIRED, {"selector manualSelector": forbidden})},
        },
    ),
    **types(
        "autoscaling.v1",
        HorizontalPodAutoscaler=_SPEC,
        HorizontalPodAutoscalerSpec=(_SCALED, _SCALE_TARGET, {"targetCPUUtilizationPercentage": v.POSITIVE}),
        CrossVersionObjectReference=_REFERENCE,
    ),
    **types(
        "autoscaling.v2",
        HorizontalPodAutoscaler=_SPEC,
        HorizontalPodAutoscalerSpec=(_SCALED, _SCALE_TARGET),
        CrossVersionObjectReference=_REFERENCE,
        MetricSpec=(
            {"type": one_of(" ".join(_METRIC_SOURCES))},
            choice(" ".join(_METRIC_SOURCES.values()), least=0),
            *(when(f"type={kind}", {field: REQUIRED}) for kind, field in _METRIC_SOURCES.items()),
        ),
        MetricIdentifier={"name": v.PATH_SEGMENT},
        MetricTarget={
            "type": one_of("Utilization Value AverageValue"),
            "value averageValue averageUtilization": v.POSITIVE_AMOUNT,
        },
        ResourceMetricSource=_UTILIZATION,
        ContainerResourceMetricSource=(
            _UTILIZATION,
            {
                "container": v.DNS_LABEL,
                "name": lambda name: [each._replace(path=()) for each in OF_CONTAINER({name: 1})],
            },
        ),
        PodsMetricSource={"target.averageValue": REQUIRED},
        ObjectMetricSource={"target": choice("value averageValue", most=2)},
        ExternalMetricSource={"target": choice("value averageValue")},
        HPAScalingRules={
            "policies": must(bool, "not be empty"),
            "stabilizationWindowSeconds": between(0, 3600),
            "selectPolicy": (EVEN_EMPTY, one_of("Max Min Disabled")),
        },
        HPAScalingPolicy={
            "type": one_of("Pods Percent"),
            "value": (REQUIRED, v.POSITIVE),
            "periodSeconds": (REQUIRED, between(1, 1800)),
        },
    ),
    **types(
        "policy.v1",
        PodDisruptionBudgetSpec=(
            choice("minAvailable maxUnavailable", least=0),
            {
                "minAvailable maxUnavailable": (EVEN_EMPTY, v.COUNT_OR_SHARE),
                "unhealthyPodEvictionPolicy": (EVEN_EMPTY, one_of("IfHealthyBudget AlwaysAllow")),
            },
        ),
    ),
    **types(
        "scheduling.v1",
        PriorityClass=(_priority, {"preemptionPolicy": (EVEN_EMPTY, one_of("PreemptLowerPriority Never"))}),
    ),
    **types(
        "node.v1",
        RuntimeClass={"handler": v.DNS_LABEL, "overhead.podFixed": OF_CONTAINER},
        Scheduling={"nodeSelector": v.LABELS, "tolerations": unique()},
    ),
}
