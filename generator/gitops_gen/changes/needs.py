"""What an object cannot do without, and which object supplies a Secret or a ConfigMap. Manifests may have any shape."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Identity, Manifest, dig, identity

VAULT = "secrets.hashicorp.com"
VAULT_SECRETS = tuple((VAULT, kind) for kind in ("VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret"))
_EXTERNAL_SECRET, _SEALED_SECRET = ("external-secrets.io", "ExternalSecret"), ("bitnami.com", "SealedSecret")

# For a kind, or `*` for all of a group: the field that names another object, and that object's group and kind.
_REFERENCES: dict[tuple[str, str], dict[str, tuple[str, str]]] = {
    **{kind: {"spec.vaultAuthRef": (VAULT, "VaultAuth")} for kind in VAULT_SECRETS},
    (VAULT, "VaultAuth"): {
        "spec.vaultConnectionRef": (VAULT, "VaultConnection"),
        "spec.kubernetes.serviceAccount": ("", "ServiceAccount"),
    },
    (VAULT, "VaultConnection"): {"spec.caCertSecretRef": ("", "Secret")},
    _EXTERNAL_SECRET: {"spec.secretStoreRef.name": ("external-secrets.io", "SecretStore")},
    ("cert-manager.io", "Certificate"): {"spec.issuerRef.name": ("cert-manager.io", "Issuer")},
    ("kubedb.com", "*"): {"spec.authSecret.name": ("", "Secret")},
    ("minio.min.io", "Tenant"): {"spec.configuration.name": ("", "Secret")},
    ("storage.kubestash.com", "BackupStorage"): {"spec.storage.s3.secretName": ("", "Secret")},
    ("stash.appscode.com", "Repository"): {"spec.backend.storageSecretName": ("", "Secret")},
}


class Read(NamedTuple):
    """A Secret or ConfigMap without which a pod does not start."""

    source: Identity
    key: str
    """Empty if any content will do."""

    def __str__(self) -> str:
        name = f"{self.source.kind}/{self.source.name}"
        return f'the key "{self.key}" of {name}' if self.key else name


def of(manifest: Manifest) -> list[Identity]:
    group, kind, namespace, _ = identity(manifest)
    found = [read.source for read in reads(manifest)]
    for field, target in (_REFERENCES.get((group, kind)) or _REFERENCES.get((group, "*"), {})).items():
        if name := dig(manifest, *field.split(".")):
            other_namespace, _, name = str(name).rpartition("/")
            found.append(Identity(*target, other_namespace or namespace, name))
    for each in _listed(manifest, "spec", "destination", "transformation", "transformationRefs"):
        place = str(dig(each, "namespace") or namespace)
        found.append(Identity(VAULT, "SecretTransformation", place, str(dig(each, "name"))))
    if account := dig(_pod(manifest), "serviceAccountName"):
        found.append(Identity("", "ServiceAccount", namespace, str(account)))
    return list(dict.fromkeys(found))


def with_login(manifest: Manifest, known: Mapping[Identity, Manifest]) -> list[Identity]:
    """As `of`, and what its VaultAuth and VaultConnection need in turn."""
    found = of(manifest)
    for each in found:
        if each.group == VAULT and each in known:
            found += [other for other in of(known[each]) if other not in found]
    return found


def reads(workload: Manifest) -> list[Read]:
    namespace = identity(workload).namespace
    found = []
    for kind, reference, keys in _references(_pod(workload)):
        if isinstance(reference, dict) and not reference.get("optional"):
            source = Identity("", kind, namespace, str(reference.get("name") or reference.get("secretName")))
            found += [Read(source, str(key or "")) for key in keys or [""]]
    return list(dict.fromkeys(found))


def restart_targets(secret: Manifest) -> list[Identity]:
    if objects.group_kind(secret) not in VAULT_SECRETS or dig(secret, "spec", "hmacSecretData") is False:
        return []
    found = []
    for target in _listed(secret, "spec", "rolloutRestartTargets"):
        kind = str(dig(target, "kind"))
        group_kind = ("argoproj.io", "Rollout") if kind == "argo.Rollout" else ("apps", kind)
        found.append(Identity(*group_kind, identity(secret).namespace, str(dig(target, "name"))))
    return found


def supplied_by(manifest: Manifest) -> Identity:
    """The Secret that an operator makes of it, or else the object itself."""
    own = identity(manifest)
    name = None
    if own[:2] in VAULT_SECRETS and dig(manifest, "spec", "destination", "create"):
        name = dig(manifest, "spec", "destination", "name")
    elif own[:2] in (_EXTERNAL_SECRET, _SEALED_SECRET):
        name = dig(manifest, "spec", "target", "name") or own.name
    return Identity("", "Secret", own.namespace, str(name)) if name else own


def may_hold(supplier: Manifest, key: str) -> bool:
    """False only if what it supplies surely lacks the key."""
    kind, spec = objects.group_kind(supplier), supplier.get("spec")
    if not key:
        return True
    if kind in VAULT_SECRETS:
        return _passes(dig(spec, "destination", "transformation"), key)
    if kind == _EXTERNAL_SECRET:
        is_open = dig(spec, "dataFrom") or dig(spec, "target", "template")
        return bool(is_open) or any(dig(each, "secretKey") == key for each in _listed(spec, "data"))
    tables = [dig(spec, "encryptedData"), dig(spec, "template", "data"), *map(supplier.get, ("data", "binaryData"))]
    return any(dig(table, key) is not None for table in tables)


def _passes(transformation: Any, key: str) -> bool:
    if dig(transformation, "templates", key) or dig(transformation, "transformationRefs"):
        return True
    includes, excludes = (_listed(transformation, name) for name in ("includes", "excludes"))
    try:
        if any(re.search(str(pattern), key) for pattern in excludes):
            return False
        return not includes or any(re.search(str(pattern), key) for pattern in includes)
    except re.error:  # Go knows patterns that Python does not
        return True


def _pod(workload: Manifest) -> Any:
    path = objects.POD_TEMPLATES.get(objects.group_kind(workload))
    return None if path is None else dig(workload, *path, "spec")


def _references(pod: Any) -> Iterator[tuple[str, Any, list[Any]]]:
    """The kind, the reference if there is one, and the keys that it asks for."""
    containers = list(objects.containers(pod))
    mounts = [mount for container in containers for mount in _listed(container, "volumeMounts")]
    for kind, field in (("Secret", "secret"), ("ConfigMap", "configMap")):
        for container in containers:
            for variable in _listed(container, "env"):
                reference = dig(variable, "valueFrom", f"{field}KeyRef")
                yield kind, reference, [dig(reference, "key")]
            for source in _listed(container, "envFrom"):
                yield kind, dig(source, f"{field}Ref"), []
        for volume in _listed(pod, "volumes"):
            files = [dig(mount, "subPath") for mount in mounts if dig(mount, "name") == dig(volume, "name")]
            yield kind, dig(volume, field), [dig(item, "key") for item in _listed(volume, field, "items")] or files
            for source in _listed(volume, "projected", "sources"):
                yield kind, dig(source, field), [dig(item, "key") for item in _listed(source, field, "items")]


def _listed(data: Any, *path: str) -> list[Any]:
    return value if isinstance(value := dig(data, *path), list) else []
