"""The kinds that keep pods running."""

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import selects_its_pods
from gitops_gen.checks.server.kinds.pods import TEMPLATE_HOST_NAMES, template_mounts_resolve
from gitops_gen.checks.server.tables import (
    REQUIRED,
    Versions,
    forbidden,
    must,
    one_of,
    types,
    unless,
    when,
)
from gitops_gen.kube.objects import Manifest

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


def _moving(update: Manifest) -> int:
    return sum(v.percentage(update[key]) != 0 for key in _STRATEGY_NUMBERS)


TYPES = {
    **types(
        "apps.v1",
        Deployment=_SPEC,
        DeploymentSpec=(
            _CONTROLLER,
            TEMPLATE_HOST_NAMES,
            {"revisionHistoryLimit progressDeadlineSeconds": v.NOT_NEGATIVE},
            v.ordered("minReadySeconds", "progressDeadlineSeconds", strictly=True),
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
}
