"""The webhook that adds a Vault agent to pods."""

from dataclasses import replace

from gitops_gen.components import vault_server
from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.vault import agent, paths
from gitops_gen.components.vault.settings import Vault
from gitops_gen.model.units import CLUSTER_ROLES, WEBHOOKS


class VaultInjector(PlatformSettings):
    """The chart of the Vault agent injector. It comes with `vault.injector`."""


def build(_: VaultInjector, ctx: Context) -> None:
    vault = ctx.env.component(Vault)
    if not (vault and vault.injector):
        if not ctx.env.is_faulty(("platform", "vault")):
            ctx.refuse((), '"vault-injector" comes with a setting. Add `injector: true` to "vault".')
        return
    if not ctx.managed:
        ctx.requires("the Vault agent injector")
        return
    unit = ctx.unit(pod_security="baseline")
    injector = {
        "enabled": True,
        "authPath": f"auth/{paths.auth_mount_of(ctx.env, vault)}",
        # The chart's own limits are twice its requests, which the limit policy refuses.
        "agentDefaults": {
            "cpuRequest": agent.CPU,
            "cpuLimit": agent.CPU,
            "memRequest": agent.MEMORY,
            "memLimit": agent.MEMORY,
        },
        # While it is down, a pod that needs it must wait, and no other may.
        "webhook": {"failurePolicy": "Fail", "objectSelector": f'matchLabels:\n  {agent.LABEL}: "true"\n'},
    }
    values = {
        "global": {
            "externalVaultAddr": paths.address_of(ctx.env, vault),
            "openshift": ctx.env.cluster.is_openshift,
        },
        "injector": injector,
        "server": {"enabled": False, "authDelegator": {"enabled": False}, "serviceAccount": {"create": False}},
    }
    ctx.install(unit, values)
    group, kind = WEBHOOKS[0].split("/")
    unit.ignore_differences = [{"group": group, "kind": kind, "jsonPointers": ["/webhooks/0/clientConfig/caBundle"]}]


COMPONENT = Component(
    "vault-injector",
    VaultInjector,
    build,
    chart=replace(vault_server.CHART, cluster_kinds=(*CLUSTER_ROLES, WEBHOOKS[0])),
)
