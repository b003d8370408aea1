"""Names, labels and selectors."""

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.tables import (
    REQUIRED,
    Fault,
    Faults,
    Rule,
    Versions,
    forbidden,
    form,
    longest,
    must,
    one_of,
    types,
    unless,
    when,
)
from gitops_gen.kube import selectors
from gitops_gen.kube.objects import Manifest

_NAMES: dict[str, Rule] = {
    "Namespace": v.DNS_LABEL,
    "Service": (Versions(v.LETTER_FIRST_LABEL, before=36), Versions(v.DNS_LABEL, since=36)),
    "StatefulSet": (Versions(v.SUBDOMAIN, before=27), Versions(v.DNS_LABEL, since=27)),
    "CronJob": (v.SUBDOMAIN, longest(52)),
    **dict.fromkeys(("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"), v.PATH_SEGMENT),
    **dict.fromkeys(("APIService", "CertificateSigningRequest", "ClusterTrustBundle", "Event"), v.PATH_SEGMENT),
    **dict.fromkeys(("IPAddress", "LeaseCandidate", "PodDisruptionBudget", "StorageVersion"), v.PATH_SEGMENT),
}
_UNDOTTED = ("Namespace", "Service", "StatefulSet")
_STRICT_FINALIZERS = {"", "apps", "autoscaling", "batch", "networking.k8s.io", "rbac.authorization.k8s.io"}
_STRICT_FINALIZERS |= {"discovery.k8s.io", "flowcontrol.apiserver.k8s.io", "scheduling.k8s.io", "storage.k8s.io"}
FINALIZER = form(
    lambda name: "/" in name or name in ("kubernetes", "orphan", "foregroundDeletion"),
    "a finalizer with a domain",
    "Write it like example.com/name.",
)
_OWNERS = must(
    lambda owners: len({each.get("uid") for each in owners if each.get("controller")}) <= 1,
    "have one controller at most",
)


def of_kind(group: str, kind: str, *, custom: bool) -> Rule:
    """The rule for the metadata of a whole object; that of a template is looser."""
    name = v.SUBDOMAIN if custom else _NAMES.get(kind, v.SUBDOMAIN)
    finalizer = (v.QUALIFIED, FINALIZER) if group in _STRICT_FINALIZERS else v.QUALIFIED
    return (
        () if kind == "LimitRange" else unless("generateName", {"name": REQUIRED}),  # the server names those
        {"name": name, "namespace": v.DNS_LABEL, "finalizers.*": finalizer, "ownerReferences": _OWNERS},
        {
            "generateName": name
            if name is v.PATH_SEGMENT
            else v.prefix(v.DNS_LABEL if kind in _UNDOTTED else v.SUBDOMAIN)
        },
        {"ownerReferences.*": {"apiVersion kind name uid": REQUIRED}},
        v.TAGS,
    )


def selects_its_pods(spec: Manifest) -> Faults:
    labels = spec.get("template", {}).get("metadata", {}).get("labels", {})
    if "selector" in spec and not selectors.matches(spec["selector"], labels):
        yield Fault(("selector",), "does not match the labels of the pod template", "Give the template those labels.")


SET_OPERATORS = (
    when("operator=In,NotIn", {"values": REQUIRED}),
    when("operator=Exists,DoesNotExist", {"values": forbidden}),
)
TYPES = types(
    "meta.v1",
    LabelSelector={"matchLabels": v.LABELS},
    LabelSelectorRequirement=(
        {"key": (REQUIRED, v.QUALIFIED), "operator": (REQUIRED, one_of("In NotIn Exists DoesNotExist"))},
        Versions({"values.*": v.LABEL_VALUE}, since=27),
        SET_OPERATORS,
    ),
)
