"""What a chart finds in `.Capabilities.APIVersions`.

Argo CD gives helm the APIs of the cluster. A build has no cluster, so it gives the built-in ones. Many charts then
refuse to render, say, a ServiceMonitor, and get another try with an operator's APIs. That is an assumption: unless the
build turns out to hold the CRDs, it is reported as unchecked.
"""

from collections.abc import Iterable

from gitops_gen.kube import objects
from gitops_gen.kube.fields import get_list, get_str
from gitops_gen.kube.objects import Manifest, dig

# By itself helm knows the built-in groups, and none of their kinds.
BUILT_IN = (
    "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy",
    "apiregistration.k8s.io/v1",
    "apps/v1/Deployment",
    "autoscaling/v2/HorizontalPodAutoscaler",
    "batch/v1/CronJob",
    "networking.k8s.io/v1/Ingress",
    "networking.k8s.io/v1/IngressClass",
    "networking.k8s.io/v1/NetworkPolicy",
    "policy/v1/PodDisruptionBudget",
    "storage.k8s.io/v1/CSIDriver",
)
_PROMETHEUS = (
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
    "monitoring.coreos.com/v1/ServiceMonitor",
)
_CERT_MANAGER = ("cert-manager.io/v1", "cert-manager.io/v1/Certificate")
ASSUMPTIONS = (_PROMETHEUS, _CERT_MANAGER, _PROMETHEUS + _CERT_MANAGER)
"""To be tried in this order, so that no operator is assumed without need."""


def arguments(apis: Iterable[str]) -> list[str]:
    return [f"--api-versions={api}" for api in apis]


def served_by(manifests: Iterable[Manifest]) -> set[str]:
    """The APIs that the CRDs among these add to a cluster, as helm names them."""
    apis = set()
    for manifest in manifests:
        if manifest.get("kind") != "CustomResourceDefinition":
            continue
        group, kind = objects.defined_kind(manifest)
        for version in get_list(manifest, "spec", "versions"):
            if dig(version, "served"):
                api_version = f"{group}/{get_str(version, 'name')}"
                apis |= {api_version, f"{api_version}/{kind}"}
    return apis


def unconfirmed(chart: str, apis: list[str]) -> str:
    return (
        f"the chart {chart} renders only with an operator's APIs, so helm was told that the cluster has "
        f"{', '.join(apis)}. No CRD that was built gives them, so make sure that the cluster does"
    )
