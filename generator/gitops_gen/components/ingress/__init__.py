"""The cluster's own ingress controller and certificate issuer. Nothing is installed."""

from typing import Annotated

from gitops_gen.components.component import Component, PlatformSettings
from gitops_gen.components.context import Context
from gitops_gen.kube import names, objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model.settings import ObjectName, QualifiedName, must

Host = Annotated[
    str,
    must(
        lambda host: names.is_dns_subdomain(host.replace("{env}", "env")),
        "a valid host",
        "Write a lower-case name, with no scheme, port or path.",
    ),
]


class Ingress(PlatformSettings):
    """How hosts are served."""

    class_name: ObjectName | None = None
    """The IngressClass; by default the cluster's default one."""
    issuer: ObjectName | None = None
    """A cert-manager ClusterIssuer. With it, every host gets a certificate."""
    annotations: dict[QualifiedName, str] = {}
    """For every Ingress."""


def build(settings: Ingress, ctx: Context) -> None:
    if settings.class_name:
        description = "an ingress controller that publishes its address; Argo CD waits for one on each Ingress"
        ctx.requires(description, f"IngressClass/{settings.class_name}")
    if settings.issuer:
        ctx.requires("a cert-manager issuer for the hosts' certificates", f"ClusterIssuer/{settings.issuer}")


def route(
    ctx: Context, name: str, namespace: str, host: str, service: str, port: str, *, path: str = "/", tls: str = ""
) -> Manifest:
    """An Ingress for a named port of a Service. `tls` names a Secret to use in place of an issued certificate."""
    settings, host = ctx.env.component(Ingress) or Ingress(), host.replace("{env}", ctx.env.name)
    if not settings.class_name:
        ctx.requires("an ingress controller with a default IngressClass")
    issued = {"cert-manager.io/cluster-issuer": settings.issuer} if settings.issuer and not tls else {}
    backend = {"service": {"name": service, "port": {"name": port}}}
    spec = {
        "ingressClassName": settings.class_name,
        "tls": [{"hosts": [host], "secretName": tls or f"{name}-tls"}] if tls or issued else None,
        "rules": [{"host": host, "http": {"paths": [{"path": path, "pathType": "Prefix", "backend": backend}]}}],
    }
    annotations = settings.annotations | issued
    return objects.make("networking.k8s.io/v1", "Ingress", name, namespace, annotations=annotations, spec=compact(spec))


def address(route: Manifest) -> str:
    """Where a browser finds an Ingress's first rule."""
    rule, scheme = objects.dig(route, "spec", "rules", 0), "https" if objects.dig(route, "spec", "tls") else "http"
    return f"{scheme}://{rule['host']}{objects.dig(rule, 'http', 'paths', 0, 'path', default='')}".rstrip("/")


COMPONENT = Component("ingress", Ingress, build)
