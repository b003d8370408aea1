"""Pod specs: what spans containers and volumes, DNS, security and placement."""

from collections.abc import Iterable, Iterator
from itertools import product

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import SET_OPERATORS
from gitops_gen.checks.server.kinds.resources import OF_CONTAINER
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    Versions,
    absent,
    between,
    choice,
    forbidden,
    form,
    longest,
    one_of,
    quoted,
    types,
    under,
    unique,
    unless,
    when,
)
from gitops_gen.errors import suggest
from gitops_gen.kube.objects import FieldPath, Manifest, dig

EFFECT = one_of("NoSchedule PreferNoSchedule NoExecute")
_HOST_NAMES = {"hostname subdomain": v.DNS_LABEL}
TEMPLATE_HOST_NAMES = {"template.spec": _HOST_NAMES}
"""For every owner but a StatefulSet, which overwrites them."""
_WEIGHT = {"weight": (REQUIRED, between(1, 100))}
_SYSCTL = form(v.matching(r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?"), "a sysctl's name")
_NOT_THE_HOSTS = form(lambda name: not name.startswith(("net.", "net/")), "allowed", "Set it on the node.")
_NOT_ON_WINDOWS = """seLinuxOptions seccompProfile appArmorProfile fsGroup fsGroupChangePolicy sysctls runAsUser
    runAsGroup supplementalGroups capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount"""


def _containers(spec: Manifest) -> Iterator[tuple[FieldPath, Manifest]]:
    return (((key, at), each) for key in ("containers", "initContainers") for at, each in enumerate(spec.get(key, ())))


def _names_resolve(spec: Manifest) -> Faults:
    claims = {claim.get("name", "") for claim in spec.get("resourceClaims", ())}
    seen = set()
    for path, container in _containers(spec):
        if (name := container.get("name")) and name in seen:
            yield Fault((*path, "name"), f"repeats {quoted(name)}", "Give each container its own name.")
        seen.add(name)
        for index, claim in enumerate(dig(container, "resources", "claims", default=())):
            if (name := claim.get("name")) and name not in claims:
                problem = f"is {quoted(name)}, which is not among the pod's resourceClaims"
                yield Fault((*path, "resources", "claims", index, "name"), problem, suggest(name, claims))


def _mounts_resolve(spec: Manifest, claim_templates: Iterable[Manifest] = ()) -> Faults:
    is_claim = {
        volume.get("name", ""): "persistentVolumeClaim" in volume or "ephemeral" in volume
        for volume in spec.get("volumes", ())
    } | {dig(each, "metadata", "name", default=""): True for each in claim_templates}
    for (path, container), field in product(_containers(spec), ("volumeMounts", "volumeDevices")):
        for index, mount in enumerate(container.get(field, ())):
            if (name := mount.get("name")) and name not in is_claim:
                remedy = suggest(name, is_claim, "Add it to volumes.")
                yield Fault((*path, field, index, "name"), f"is {quoted(name)}, but the pod has no such volume", remedy)
            elif name and field == "volumeDevices" and not is_claim[name]:
                yield Fault((*path, field, index, "name"), "must name a volume that comes from a PVC")


def template_mounts_resolve(owner: Manifest) -> Iterable[Fault]:
    """It is the owner's rule, since a StatefulSet adds volumes of its own."""
    spec = dig(owner, "template", "spec", default={})
    return under(("template", "spec"), _mounts_resolve(spec, owner.get("volumeClaimTemplates", ())))


def _host_ports(spec: Manifest) -> Faults:
    taken = set()
    for path, container in _containers(spec):
        for index, port in enumerate(container.get("ports", ())):
            if not (number := port.get("hostPort")):
                continue
            # Init containers run one at a time, so they cannot clash with the others.
            key = (path if path[0] == "initContainers" else (), port.get("protocol"), port.get("hostIP", ""), number)
            if key in taken:
                yield Fault((*path, "ports", index, "hostPort"), f"repeats {number}", "Use another port.")
            elif spec.get("hostNetwork") and path[0] == "containers" and number != port.get("containerPort"):
                yield Fault((*path, "ports", index, "hostPort"), "must equal containerPort on the host's network")
            taken.add(key)


def _containers_fit_the_pod(spec: Manifest) -> Faults:
    grace = spec.get("terminationGracePeriodSeconds", 30)
    for path, container in _containers(spec):
        for hook in ("postStart", "preStop"):
            if dig(container, "lifecycle", hook, "sleep", "seconds", default=grace) > grace:
                problem = f"is longer than the terminationGracePeriodSeconds of {grace}"
                yield Fault((*path, "lifecycle", hook, "sleep", "seconds"), problem, "Raise that.")
        if dig(container, "securityContext", "procMount") == "Unmasked" and spec.get("hostUsers") is not False:
            yield Fault((*path, "securityContext", "procMount"), "can be Unmasked only when hostUsers is false")


def _is_search_domain(name: str) -> bool:
    return name == "." or not list(v.SUBDOMAIN(name.removesuffix(".").replace("_", "a")))


_POD_ANNOTATIONS = {
    "controller.kubernetes.io/pod-deletion-cost": form(v.matching("0|-[0-9]{1,10}|[1-9][0-9]{0,9}"), "a whole number"),
    "container.apparmor.security.beta.kubernetes.io": form(
        v.matching("|runtime/default|unconfined|localhost/.*"), "runtime/default, unconfined or localhost/NAME"
    ),
}


def _annotations(pod: Manifest) -> Faults:
    for key, value in dig(pod, "metadata", "annotations", default={}).items():
        domain, _, name = key.partition("/")
        path = ("metadata", "annotations", key)
        if test := _POD_ANNOTATIONS.get(key) or _POD_ANNOTATIONS.get(domain):
            yield from (fault._replace(path=path) for fault in test(value))
            if key not in _POD_ANNOTATIONS and all(
                each.get("name") != name for _, each in _containers(pod.get("spec", {}))
            ):
                yield Fault(path, "names no container of this pod", "Correct the name.")


_CONTEXTS = "securityContext containers.*.securityContext initContainers.*.securityContext"
TYPES = types(
    "core.v1",
    Pod=(
        {
            "spec": (REQUIRED, _HOST_NAMES, _mounts_resolve),
            "spec.containers.*.image spec.initContainers.*.image": v.UNPADDED,
        },
        _annotations,
    ),
    PodTemplate=({"template": REQUIRED}, TEMPLATE_HOST_NAMES, template_mounts_resolve),
    PodTemplateSpec=({"metadata": v.TAGS, "spec": REQUIRED}, _annotations),
    PodSpec=(
        {
            "restartPolicy": one_of("Always OnFailure Never"),
            "dnsPolicy": one_of("ClusterFirst ClusterFirstWithHostNet Default None"),
            "preemptionPolicy": (EVEN_EMPTY, one_of("PreemptLowerPriority Never")),
            "serviceAccountName nodeName priorityClassName": v.SUBDOMAIN,
            "runtimeClassName": (EVEN_EMPTY, v.SUBDOMAIN),
            "nodeSelector": v.LABELS,
            "activeDeadlineSeconds": between(1, 2**31 - 1),
            "overhead": OF_CONTAINER,
            "ephemeralContainers": forbidden,
            "volumes resourceClaims schedulingGates": unique("name"),
            "topologySpreadConstraints": unique("topologyKey", "whenUnsatisfiable"),
            "containers.*": Versions({"restartPolicy": forbidden}, before=34),
            "initContainers.*": (
                Versions({"restartPolicy": one_of("Always")}, before=34),
                unless("restartPolicy=Always", {"lifecycle livenessProbe readinessProbe startupProbe": forbidden}),
            ),
        },
        unless("serviceAccountName", {"serviceAccount": v.SUBDOMAIN}),
        when("dnsPolicy=None", {"dnsConfig.nameservers": REQUIRED}),
        when("hostNetwork", Versions({"securityContext.sysctls.*.name": _NOT_THE_HOSTS}, since=29)),
        when("hostPID", {"shareProcessNamespace": forbidden}),
        when("hostUsers=false", {"hostPID hostIPC": forbidden}, Versions({"hostNetwork": forbidden}, before=35)),
        when("restartPolicy=Never", {"containers.*.resizePolicy.*.restartPolicy": one_of("NotRequired")}),
        when("os.name=linux", {_CONTEXTS: {"windowsOptions": forbidden}}),
        when("os.name=windows", {_CONTEXTS: {_NOT_ON_WINDOWS: absent}}),
        _names_resolve,
        _host_ports,
        _containers_fit_the_pod,
    ),
    PodOS={"name": one_of("linux windows")},
    PodReadinessGate={"conditionType": v.QUALIFIED},
    PodSchedulingGate={"name": v.QUALIFIED},
    PodResourceClaim=(
        {"name": v.DNS_LABEL, "resourceClaimName resourceClaimTemplateName": (EVEN_EMPTY, v.SUBDOMAIN)},
        Versions(choice("resourceClaimName resourceClaimTemplateName"), since=31),
    ),
    HostAlias={"ip": v.IP, "hostnames.*": v.SUBDOMAIN},
    PodDNSConfig={
        "nameservers": (longest(3), {"*": v.IP}),
        "searches": (longest(32), {"*": form(_is_search_domain, "a DNS name")}),
        "options.*.name": REQUIRED,
    },
    PodSecurityContext={
        "runAsUser runAsGroup fsGroup supplementalGroups.*": v.ID,
        "fsGroupChangePolicy": (EVEN_EMPTY, one_of("Always OnRootMismatch")),
        "supplementalGroupsPolicy": (EVEN_EMPTY, one_of("Merge Strict")),
        "seLinuxChangePolicy": (EVEN_EMPTY, one_of("Recursive MountOption")),
        "sysctls": (unique("name"), {"*.name": (_SYSCTL, longest(253))}),
    },
    Toleration=(
        {"key": v.QUALIFIED, "effect": EFFECT},
        {"operator": (Versions(one_of("Equal Exists"), before=35), Versions(one_of("Equal Exists Gt Lt"), since=35))},
        when("operator=Exists", {"value": forbidden}),
        unless("operator=Exists", {"key": REQUIRED, "value": v.LABEL_VALUE}),
        unless("effect=NoExecute", {"tolerationSeconds": forbidden}),
    ),
    NodeSelectorTerm={
        "matchExpressions.*": (
            {"key": v.QUALIFIED, "operator": one_of("In NotIn Exists DoesNotExist Gt Lt")},
            SET_OPERATORS,
            when("operator=Gt,Lt", {"values": (REQUIRED, longest(1))}),
        ),
        "matchFields.*": {
            "key": one_of("metadata.name"),
            "operator": one_of("In NotIn"),
            "values": (REQUIRED, longest(1), {"*": v.SUBDOMAIN}),
        },
    },
    NodeSelector=Versions({"nodeSelectorTerms.*.matchExpressions.*.values.*": v.LABEL_VALUE}, since=33),
    PreferredSchedulingTerm=_WEIGHT,
    WeightedPodAffinityTerm=_WEIGHT,
    PodAffinityTerm=(
        {"topologyKey matchLabelKeys.* mismatchLabelKeys.*": v.QUALIFIED, "namespaces.*": v.DNS_LABEL},
        unless("labelSelector", {"matchLabelKeys mismatchLabelKeys": forbidden}),
    ),
    TopologySpreadConstraint=(
        {
            "maxSkew": (REQUIRED, v.POSITIVE),
            "minDomains": v.POSITIVE,
            "whenUnsatisfiable": one_of("DoNotSchedule ScheduleAnyway"),
            "nodeAffinityPolicy nodeTaintsPolicy": (EVEN_EMPTY, one_of("Honor Ignore")),
            "matchLabelKeys.*": v.QUALIFIED,
        },
        unless("whenUnsatisfiable=DoNotSchedule", {"minDomains": forbidden}),
        unless("labelSelector", {"matchLabelKeys": forbidden}),
    ),
)
