"""A container on its own: ports, variables, mounts, probes and privileges."""

import re

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    Test,
    Versions,
    absent,
    between,
    choice,
    forbidden,
    form,
    must,
    one_of,
    types,
    unique,
    unless,
    when,
)
from gitops_gen.kube.objects import Manifest, dig

_VARIABLE = (
    Versions(form(v.matching(r"(?!\.\.|\.$)[-._a-zA-Z][-._a-zA-Z0-9]*"), "a variable's name"), before=32),
    Versions(form(v.matching(r"[ -<>-~]+"), "a variable's name", 'Use printable ASCII without "=".'), since=32),
)
_OWN_RESOURCES = one_of(
    " ".join(f"{a}.{b}" for a in ("limits", "requests") for b in ("cpu", "memory", "ephemeral-storage"))
)
_SIZES = {1, *(base**power for base in (1000, 1024) for power in range(1, 7))}
_SECURITY_PROFILE = (
    {"type": one_of("RuntimeDefault Localhost Unconfined")},
    unless("type=Localhost", {"localhostProfile": (EVEN_EMPTY, absent)}),
)


def downward_field(allowed: str) -> Test:
    def test(path: str) -> Faults:
        if match := re.fullmatch(r"metadata\.(labels|annotations)\['(.*)'\]", path):
            yield from v.QUALIFIED(match[2] if match[1] == "labels" else match[2].lower())
        else:
            yield from one_of(f"metadata.name metadata.namespace metadata.uid {allowed}")(path)

    return test


def _own_resource(selector: Manifest) -> Faults:
    resource, divisor = selector.get("resource", ""), v.amount(selector.get("divisor", 0))
    if resource and not re.match(r"(limits|requests)\.hugepages-", resource):
        yield from (fault._replace(path=("resource",)) for fault in _OWN_RESOURCES(resource))
    if divisor and (divisor * 1000 not in (1, 1000) if resource.endswith(".cpu") else divisor not in _SIZES):
        yield Fault(("divisor",), "is not a unit of this resource", "Use 1 or 1m for CPU, else one like 1Mi or 1G.")


def _escalation(context: Manifest) -> Faults:
    needed = context.get("privileged") or "CAP_SYS_ADMIN" in dig(context, "capabilities", "add", default=())
    if needed and context.get("allowPrivilegeEscalation") is False:
        yield Fault(("allowPrivilegeEscalation",), "cannot be false with privileged or CAP_SYS_ADMIN", "Remove it.")


def _mounts(container: Manifest) -> Faults:
    devices = container.get("volumeDevices", ())
    for index, mount in enumerate(container.get("volumeMounts", ())):
        if mount.get("mountPropagation") == "Bidirectional" and not dig(container, "securityContext", "privileged"):
            problem = "can be Bidirectional only in a privileged container"
            yield Fault(("volumeMounts", index, "mountPropagation"), problem, "Use HostToContainer.")
        if any(
            mount.get("name") == each.get("name") or mount.get("mountPath") == each.get("devicePath")
            for each in devices
        ):
            yield Fault(("volumeMounts", index), "is also among the volumeDevices", "Keep one of them.")


TYPES = types(
    "core.v1",
    Container=(
        {
            "name": v.DNS_LABEL,
            "image": REQUIRED,
            "imagePullPolicy": one_of("Always IfNotPresent Never"),
            "terminationMessagePolicy": one_of("File FallbackToLogsOnError"),
            "restartPolicy": Versions(one_of("Always Never OnFailure"), since=35),
            "ports": unique("name"),
            "volumeMounts": unique("mountPath"),
            "volumeDevices": (unique("name"), unique("devicePath")),
            "resizePolicy": unique("resourceName"),
            "livenessProbe.successThreshold startupProbe.successThreshold": form(lambda count: count <= 1, "1"),
            "readinessProbe.terminationGracePeriodSeconds": forbidden,
        },
        _mounts,
    ),
    ContainerPort={
        "name": v.PORT_NAME,
        "containerPort": (REQUIRED, v.PORT),
        "hostPort": between(0, 65535),
        "protocol": v.PROTOCOL,
    },
    ContainerResizePolicy={
        "resourceName": one_of("cpu memory"),
        "restartPolicy": one_of("NotRequired RestartContainer"),
    },
    EnvVar=({"name": _VARIABLE}, choice("value valueFrom", least=0)),
    EnvVarSource=(
        choice("fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef", most=5),
        choice("fieldRef resourceFieldRef configMapKeyRef secretKeyRef", least=0),
        {
            "fieldRef.fieldPath": downward_field(
                "spec.nodeName spec.host spec.serviceAccountName status.hostIP status.hostIPs status.podIP "
                "status.podIPs"
            ),
            "configMapKeyRef secretKeyRef": {"name": (REQUIRED, v.SUBDOMAIN), "key": v.CONFIG_KEY},
        },
    ),
    EnvFromSource=(
        choice("configMapRef secretRef"),
        {"prefix": _VARIABLE, "configMapRef secretRef": {"name": (REQUIRED, v.prefix(v.SUBDOMAIN))}},
    ),
    ObjectFieldSelector={"apiVersion": one_of("v1")},
    ResourceFieldSelector=_own_resource,
    VolumeMount=(
        {
            "subPath subPathExpr": v.RELATIVE,
            "mountPropagation": (EVEN_EMPTY, one_of("None HostToContainer Bidirectional")),
            "recursiveReadOnly": (EVEN_EMPTY, one_of("Disabled IfPossible Enabled")),
        },
        choice("subPath subPathExpr", least=0),
        when("recursiveReadOnly=IfPossible,Enabled", {"readOnly": REQUIRED, "mountPropagation": one_of("None")}),
    ),
    VolumeDevice={"devicePath": v.NO_BACKSTEPS},
    Probe=(
        choice("exec httpGet tcpSocket grpc"),
        {
            "initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold": v.NOT_NEGATIVE,
            "terminationGracePeriodSeconds": v.POSITIVE,
        },
    ),
    LifecycleHandler=choice("exec httpGet tcpSocket sleep"),
    ExecAction={"command": REQUIRED},
    HTTPGetAction={"port": v.port_or_name, "scheme": one_of("HTTP HTTPS")},
    HTTPHeader={"name": form(v.matching("[-A-Za-z0-9]+"), "a header's name", 'Use letters, digits and "-".')},
    TCPSocketAction={"port": v.port_or_name},
    GRPCAction={"port": (REQUIRED, v.PORT)},
    SleepAction={"seconds": v.NOT_NEGATIVE},
    SecurityContext=(
        {"runAsUser runAsGroup": v.ID, "procMount": (EVEN_EMPTY, one_of("Default Unmasked"))},
        _escalation,
    ),
    SeccompProfile=(
        _SECURITY_PROFILE,
        when("type=Localhost", must(lambda own: "localhostProfile" in own, "have a localhostProfile")),
        {"localhostProfile": v.RELATIVE},
    ),
    AppArmorProfile=(_SECURITY_PROFILE, when("type=Localhost", {"localhostProfile": (REQUIRED, v.UNPADDED)})),
    WindowsSecurityContextOptions={
        "gmsaCredentialSpecName": (EVEN_EMPTY, v.SUBDOMAIN),
        "gmsaCredentialSpec runAsUserName": (EVEN_EMPTY, must(bool, "not be empty")),
    },
)
