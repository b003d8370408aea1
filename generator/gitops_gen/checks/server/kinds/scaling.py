"""What scales, protects, ranks or sandboxes pods."""

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.resources import OF_CONTAINER
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    Versions,
    between,
    choice,
    form,
    must,
    one_of,
    types,
    unique,
    unless,
    when,
)
from gitops_gen.kube.objects import Manifest, dig

_SPEC = {"spec": REQUIRED}


def _priority(manifest: Manifest) -> Faults:
    name = dig(manifest, "metadata", "name", default="")
    if name.startswith("system-") and name not in ("system-node-critical", "system-cluster-critical"):
        yield Fault(("metadata", "name"), 'starts with "system-", which is reserved', "Rename it.")
    elif not name.startswith("system-") and manifest.get("value", 0) > 10**9:
        yield Fault(("value",), "is more than 1000000000, the highest that is not reserved", "Lower it.")


_METRIC_SOURCES = {
    kind: kind[0].lower() + kind[1:] for kind in ("Resource", "ContainerResource", "Pods", "Object", "External")
}
_SCALED = ({"minReplicas": v.POSITIVE, "maxReplicas": (REQUIRED, v.POSITIVE)}, v.ordered("minReplicas", "maxReplicas"))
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
