"""The ClusterRoles that the charts of KubeDB, KubeStash and Stash bind their operators to.

Each chart bundles them as hooks, so each sync of one would delete and recreate what the others use. Here they have one
owner, which stays when the site changes its backup operator.
"""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.shared import rbac
from gitops_gen.kube.objects import Manifest


class AppsCodeRoles(PlatformSettings):
    """The roles with which KubeDB, KubeStash and Stash check their licences. It comes with them."""


def _rule(group: str, resources: list[str], verbs: list[str]) -> Manifest:
    return {"apiGroups": [group], "resources": resources, "verbs": verbs}


_ROLES = {
    # A licence is for the UID of kube-system. An operator reports a bad one as an event on its own Deployment.
    "appscode:license-checker": [
        _rule("", ["namespaces", "pods"], ["get"]),
        _rule("", ["configmaps"], ["get"]) | {"resourceNames": ["ace-info"]},
        _rule("", ["events"], ["create", "get", "list", "patch"]),
        _rule("apps", ["deployments", "replicasets"], ["get"]),
        _rule("proxyserver.licenses.appscode.com", ["licenserequests"], ["create"]),
    ],
    # Backup and restore Jobs ask the operator for its licence.
    "appscode:license-reader": [
        _rule("apiregistration.k8s.io", ["apiservices"], ["get"]),
        {"nonResourceURLs": ["/appscode/license"], "verbs": ["get"]},
    ],
    "appscode:audit-token-requester": [_rule("identity.k8s.appscode.com", ["audittokenrequests"], ["create"])],
}


def build(settings: AppsCodeRoles, ctx: Context) -> None:
    if not ctx.managed:
        for name in _ROLES:
            ctx.requires(f"the ClusterRole {name}, from AppsCode's chart ace-user-roles", f"ClusterRole/{name}")
        return
    unit = ctx.unit()
    for name, rules in _ROLES.items():
        unit.add(rbac.role(name, None, rules))


COMPONENT = Component("appscode-roles", AppsCodeRoles, build, namespace="default")
