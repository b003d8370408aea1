"""What it takes to serve a Service at a host name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gitops_gen.components import backends
from gitops_gen.components.component import Backend
from gitops_gen.components.context import Context
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.site import Environment


@dataclass(frozen=True)
class Route:
    name: str
    namespace: str
    host: str
    path: str
    service: str
    port_name: str
    port: int
    """The same port of the Service by its number, since not every API takes a name."""
    tls_secret: str | None
    """A Secret to use in place of an issued certificate."""


class RoutesBackend(Backend, ABC):
    @abstractmethod
    def manifests(self, ctx: Context, route: Route) -> list[Manifest]:
        """The objects that serve the route. The first is the one that `url` reads."""

    @abstractmethod
    def url(self, env: Environment, manifest: Manifest) -> str | None:
        """Where a browser finds what an object serves; None if it is no route of this back end, or has no host."""


def routes_backend(env: Environment) -> RoutesBackend:
    return backends.chosen(env, RoutesBackend, default="ingress")
