"""Roles and their bindings. Without a namespace, each is the cluster-scoped kind."""

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest

GROUP = "rbac.authorization.k8s.io"
READ = ["get", "list", "watch"]


def role(name: str, namespace: str | None, rules: list[Manifest]) -> Manifest:
    return objects.make(f"{GROUP}/v1", "Role" if namespace else "ClusterRole", name, namespace, rules=rules)


def binding(name: str, namespace: str | None, role_kind: str, role_name: str, subjects: list[Manifest]) -> Manifest:
    kind = "RoleBinding" if namespace else "ClusterRoleBinding"
    reference = {"apiGroup": GROUP, "kind": role_kind, "name": role_name}
    return objects.make(f"{GROUP}/v1", kind, name, namespace, roleRef=reference, subjects=subjects)


def account(name: str, namespace: str) -> Manifest:
    """A ServiceAccount as the subject of a binding."""
    return {"kind": "ServiceAccount", "name": name, "namespace": namespace}
