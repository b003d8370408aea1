"""A research group's namespace: who may work there, with how much, and with which files."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.project.settings import NetworkPolicy, Project
from gitops_gen.components.storage import claims
from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model import argo
from gitops_gen.model.pools import GPU
from gitops_gen.model.units import Unit

_RBAC = "rbac.authorization.k8s.io"


def build(settings: Project, ctx: Context) -> None:
    unit = ctx.unit(pod_security=settings.pod_security or "baseline", needs=["policies"])
    _add_access(unit, settings)
    _add_limits(ctx, unit, settings)
    if settings.network_policy:
        unit.add(_network_policy(unit, settings.network_policy), ("networkPolicy",))
    for name, use in settings.volumes.items():
        claims.share(ctx, unit, name, use, ("volumes", name))


def _add_access(unit: Unit, settings: Project) -> None:
    subjects = [{"apiGroup": _RBAC, "kind": "Group", "name": name} for name in settings.groups]
    subjects += [{"apiGroup": _RBAC, "kind": "User", "name": name} for name in settings.users]
    for name in dict.fromkeys(settings.service_accounts):
        unit.add(objects.make("v1", "ServiceAccount", name, unit.namespace), ("serviceAccounts",))
        subjects.append({"kind": "ServiceAccount", "name": name, "namespace": unit.namespace})
    if subjects:
        role = {"apiGroup": _RBAC, "kind": "ClusterRole", "name": "edit"}
        binding = objects.make(f"{_RBAC}/v1", "RoleBinding", "members", unit.namespace, roleRef=role, subjects=subjects)
        unit.add(binding, ("groups",))


def _add_limits(ctx: Context, unit: Unit, settings: Project) -> None:
    for name, wanted in settings.gpus.items():
        for pool in ctx.pools([name], ("gpus", name)).values():
            capacity = pool.gpus * (wanted if pool.count is None else pool.count)
            if wanted > capacity and not ctx.env.is_faulty(("pools", name)):
                message = f'{wanted} GPUs is more than pool "{name}" has in {ctx.env.name}. Ask for at most {capacity}.'
                ctx.refuse(("gpus", name), message)
    hard = {f"requests.{GPU}": str(sum(settings.gpus.values())), **settings.quota}
    quota = objects.make("v1", "ResourceQuota", "quota", unit.namespace, spec={"hard": hard})
    unit.add(quota, ("gpus",), note="Only the key with `requests.` limits GPUs.")
    amounts = {"cpu": settings.defaults.cpu, "memory": settings.defaults.memory}
    limits = [{"type": "Container", "default": amounts, "defaultRequest": amounts}]
    unit.add(objects.make("v1", "LimitRange", "defaults", unit.namespace, spec={"limits": limits}), ("defaults",))


def _network_policy(unit: Unit, settings: NetworkPolicy) -> Manifest:
    labels = [{argo.ROLE_LABEL: "platform"}, *({"kubernetes.io/metadata.name": name} for name in settings.allow_from)]
    peers = [{"podSelector": {}}, *({"namespaceSelector": {"matchLabels": each}} for each in labels)]
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": peers}]}
    return objects.make("networking.k8s.io/v1", "NetworkPolicy", "project", unit.namespace, spec=spec)


COMPONENT = Component("project", Project, build)
