"""Argo CD, which manages itself after bootstrap."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from gitops_gen.components import authorities
from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.kube.objects import compact
from gitops_gen.model.settings import Url, matching
from gitops_gen.model.site import Environment
from gitops_gen.model.units import CRDS_AND_ROLES, Chart


class ArgoCd(PlatformSettings):
    """Argo CD. It is always on."""

    url: Url | None = None
    """The address of its UI, for links."""
    project: Annotated[str, matching(r"(?!default$)[a-z0-9][a-z0-9.-]*", "a usable AppProject", "Name your own.")] = ""
    """The AppProject that the team was given, where the cluster's scope is `namespaces`."""
    repo_ca: str | None = None
    """A PEM file with the authority of the Git server's certificate, if it is a private one."""
    sync_timeout_minutes: Annotated[int, Field(ge=1)] = 90
    """When a sync that waits for health is given up. Keep it well above a GPU driver's build."""


def settings_of(env: Environment) -> ArgoCd:
    return env.component(ArgoCd) or ArgoCd()


def namespace_of(env: Environment) -> str:
    return settings_of(env).namespace or "argocd"


def health_checks() -> dict[str, str]:
    """The Lua of every component, by `<group>_<Kind>`: a check must be in place before its component is added."""
    checks: dict[str, str] = {}
    for script in Path(__file__).parent.parent.glob("*/health/*.lua"):
        group, _, kinds = script.stem.partition("_")
        checks |= {f"{group}_{kind}": script.read_text() for kind in kinds.split("+")}
    return dict(sorted(checks.items()))


def build(settings: ArgoCd, ctx: Context) -> None:
    if not ctx.env.is_admin and not settings.project:
        message = "a team that is not cluster admin is given an AppProject. Name it in platform.argocd.project."
        ctx.env.refuse(("cluster", "scope"), message)
    elif not ctx.env.is_admin:
        rights = f"this repository, the team's namespaces, and Applications and ApplicationSets in {ctx.namespace}"
        ctx.requires(f"the AppProject {settings.project}, permitting {rights}")
    trusted = _authorities(settings, ctx)
    if ctx.env.cluster.server:
        ctx.requires(f"the cluster {ctx.env.cluster.server}, registered in the Argo CD that serves it")
    elif not ctx.managed:
        ctx.requires("Argo CD 3.2 or newer, with a health check for Applications so that waves wait")
    else:
        unit = ctx.unit(pod_security="restricted")
        unit.never_prune = True
        checks = {f"resource.customizations.health.{kind}": script for kind, script in health_checks().items()}
        parameters = {
            "controller.diff.server.side": "true",
            "controller.sync.timeout.seconds": str(settings.sync_timeout_minutes * 60),
        }
        configs = {"cm": compact({"url": settings.url}) | checks, "params": parameters}
        ctx.install(unit, {"configs": configs | ({"tls": {"certificates": trusted}} if trusted else {})})


def _authorities(settings: ArgoCd, ctx: Context) -> dict[str, str]:
    """By host name, as Argo CD wants them."""
    mirrors, trusted = ctx.env.header.mirrors, dict[str, str]()
    if mirrors.ca:
        ctx.requires(f"nodes whose container runtime trusts {mirrors.ca}, if the image mirror needs it")
    sources = [
        ([ctx.env.site.header.repo], authorities.read(ctx, settings.repo_ca, ("repoCa",))),
        (list(mirrors.charts.values()), authorities.read(replace(ctx, section="mirrors", name="ca"), mirrors.ca, ())),
    ]
    for addresses, certificates in sources:
        for host in {urlsplit(address).hostname or "" for address in addresses} - {""} if certificates else ():
            trusted[host] = trusted.get(host, "") + certificates
    return dict(sorted(trusted.items()))


COMPONENT = Component(
    "argocd",
    ArgoCd,
    build,
    chart=Chart("https://argoproj.github.io/argo-helm", "argo-cd", "10.1.1", CRDS_AND_ROLES, kubernetes=("1.25", None)),
)
