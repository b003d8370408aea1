"""ConfigMaps, Secrets, namespaces and who may do what."""

import base64
import json

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import FINALIZER
from gitops_gen.checks.server.kinds.pods import EFFECT
from gitops_gen.checks.server.tables import (
    REQUIRED,
    Fault,
    Faults,
    forbidden,
    form,
    keys,
    must,
    one_of,
    types,
    under,
    unique,
    unless,
    when,
)
from gitops_gen.kube.objects import Manifest, dig

_RBAC = "rbac.authorization.k8s.io"
_POD_SECURITY = {
    "": one_of("privileged baseline restricted"),
    "-version": form(v.matching(r"latest|v1\.(0|[1-9][0-9]*)"), "a version", "Write it like v1.34, or latest."),
}
_SECRET_KEYS = {
    "kubernetes.io/dockercfg": [".dockercfg"],
    "kubernetes.io/dockerconfigjson": [".dockerconfigjson"],
    "kubernetes.io/ssh-auth": ["ssh-privatekey"],
    "kubernetes.io/tls": ["tls.crt", "tls.key"],
}


def _content(manifest: Manifest, encoded: str, plain: str) -> dict[str, bytes]:
    decoded = {key: base64.b64decode(value) for key, value in manifest.get(encoded, {}).items()}
    return decoded | {key: value.encode() for key, value in manifest.get(plain, {}).items()}


def _size(content: dict[str, bytes], field: str) -> Faults:
    if (size := sum(map(len, content.values()))) > 2**20:
        yield Fault((field,), f"holds {size:,} bytes, more than the 1 MiB allowed", "Split it, or use a volume.")


def _config_map(manifest: Manifest) -> Faults:
    for key in manifest.get("binaryData", {}).keys() & manifest.get("data", {}).keys():
        yield Fault(("binaryData", key), "is also in data", "Keep one of them.")
    yield from _size(_content(manifest, "binaryData", "data"), "data")


def _secret(secret: Manifest) -> Faults:
    content, kind = _content(secret, "data", "stringData"), secret["type"]
    field = "stringData" if "stringData" in secret else "data"
    yield from _size(content, field)
    for key in _SECRET_KEYS.get(kind, ()):
        if key not in content or (key == "ssh-privatekey" and not content[key]):
            yield Fault((field,), f"needs the key {key} in a Secret of type {kind}", "Add it.")
        elif key.startswith(".docker") and not _is_json_object(content[key]):
            yield Fault((field, key), "is not a JSON object", "Make it with `kubectl create secret docker-registry`.")
    if kind == "kubernetes.io/basic-auth" and not content.keys() & {"username", "password"}:
        yield Fault((field,), f"needs the key username or password in a Secret of type {kind}", "Add it.")
    account = ("metadata", "annotations", "kubernetes.io/service-account.name")
    if kind == "kubernetes.io/service-account-token" and not dig(secret, *account):
        yield Fault(account, f"is required in a Secret of type {kind}", "Set it.")


def _pod_security(labels: Manifest) -> Faults:
    for mode in ("enforce", "audit", "warn"):
        for ending, test in _POD_SECURITY.items():
            if (key := f"pod-security.kubernetes.io/{mode}{ending}") in labels:
                yield from under((key,), test(labels[key]))


def _is_json_object(text: bytes) -> bool:
    try:
        return isinstance(json.loads(text), dict | None)
    except (ValueError, RecursionError):
        return False


# A malformed key is not quoted: `password=hunter2` typed without a colon is a key.
_UNQUOTED_KEYS = must(
    lambda data: all(map(v.is_config_key, data)), "have valid keys", 'Use letters, digits, "-", "_" and ".".'
)
TYPES = {
    **types(
        "core.v1",
        ConfigMap=({"data binaryData": keys(v.CONFIG_KEY)}, _config_map),
        Secret=({"data stringData": _UNQUOTED_KEYS}, _secret),
        Namespace={"metadata.labels": _pod_security},
        NamespaceSpec={"finalizers.*": (v.QUALIFIED, FINALIZER)},
        NodeSpec={"taints": unique("key", "effect"), "podCIDR podCIDRs.*": v.CIDR},
        Taint={"key": v.QUALIFIED, "value": v.LABEL_VALUE, "effect": EFFECT},
    ),
    **types("coordination.v1", LeaseSpec={"leaseDurationSeconds": v.POSITIVE, "leaseTransitions": v.NOT_NEGATIVE}),
    **types(
        "rbac.v1",
        Role={"rules.*.nonResourceURLs": forbidden},
        PolicyRule=(
            when("nonResourceURLs", {"apiGroups resources resourceNames": forbidden}),
            unless("nonResourceURLs", {"apiGroups resources": REQUIRED}),
        ),
        AggregationRule={"clusterRoleSelectors": REQUIRED},
        RoleRef={"apiGroup": one_of(_RBAC), "kind": one_of("Role ClusterRole"), "name": v.PATH_SEGMENT},
        ClusterRoleBinding={
            "roleRef.kind": one_of("ClusterRole"),
            "subjects.*": when("kind=ServiceAccount", {"namespace": REQUIRED}),
        },
        Subject=(
            {"kind": one_of("ServiceAccount User Group")},
            when("kind=ServiceAccount", {"name": v.SUBDOMAIN, "apiGroup": forbidden}),
            when("kind=User,Group", {"apiGroup": one_of(_RBAC)}),
        ),
    ),
}
