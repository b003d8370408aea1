"""Deploys `policies/`, so that one file is the rule before the merge and in the cluster."""

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.components.shared import manifests
from gitops_gen.model.site import Environment

FOLDER = "policies"


class Policies(PlatformSettings):
    """The admission policies in `policies/`. It is on while that folder holds any."""


def has_policies(env: Environment) -> bool:
    return env.is_admin and any((env.site.root / FOLDER).rglob("*.y*ml"))


def build(settings: Policies, ctx: Context) -> None:
    if ctx.managed and has_policies(ctx.env):
        manifests.add(ctx, ctx.unit(), FOLDER, ())


COMPONENT = Component("policies", Policies, build, namespace="default")
