"""Secrets from Vault, through the Vault Secrets Operator."""

from gitops_gen.components.component import Component
from gitops_gen.components.context import Context
from gitops_gen.components.vault.settings import Vault
from gitops_gen.model.units import CRDS_AND_ROLES, Chart


def build(settings: Vault, ctx: Context) -> None:
    ctx.requires(f"Vault at {settings.address}, set up by `gitops-gen vault apply {ctx.env.name}`")
    if not ctx.managed:
        ctx.requires("the Vault Secrets Operator")
        return
    # Argo CD applies the chart's CRDs itself, so the hook that would upgrade them only slows each sync.
    ctx.install(ctx.unit(pod_security="baseline"), {"hooks": {"upgradeCRDs": {"enabled": False}}}, release="vso")


COMPONENT = Component(
    "vault",
    Vault,
    build,
    namespace="vault-secrets-operator",
    chart=Chart("https://helm.releases.hashicorp.com", "vault-secrets-operator", "1.4.1", CRDS_AND_ROLES),
)
