"""What site.yaml says about a research project: its members, its share of the GPUs and its volumes."""

from typing import Annotated

from pydantic import NonNegativeInt

from gitops_gen.components.component import Customisable
from gitops_gen.components.storage.settings import SharedVolume
from gitops_gen.model.settings import (
    Name,
    ObjectName,
    PodSecurity,
    QualifiedName,
    Quantity,
    Settings,
    Size,
    or_names,
)


class Defaults(Settings):
    """What a container gets, as request and limit, if it names none."""

    cpu: Quantity = "1"
    """CPUs of one container."""
    memory: Size = "2Gi"
    """Memory of one container."""


class NetworkPolicy(Settings):
    """Pods are reachable from their own namespace and from the platform's."""

    allow_from: list[Name] = []
    """More namespaces that may connect, such as the ingress controller's."""


class Project(Customisable):
    """A research group's namespace."""

    namespace: Name | None = None
    """By default the project's name."""
    gpus: dict[str, NonNegativeInt] = {}
    """How many GPUs, or slices of GPUs, of each pool it may use at once. With `kueue` this is its assured share."""
    max_gpus: dict[str, NonNegativeInt] = {}
    """With `kueue`: how many it may hold while others leave theirs idle. By default all of each pool in `gpus`."""
    groups: list[str] = []
    """Groups whose members may work in it."""
    users: list[str] = []
    """Users who may work in it."""
    service_accounts: list[ObjectName] = []
    """ServiceAccounts to make, with the same rights."""
    volumes: Annotated[dict[str, SharedVolume], or_names(SharedVolume)] = {}
    """The shared volumes that it may mount."""
    pod_security: PodSecurity | None = None
    """By default `baseline`, or `privileged` where its pools' fabric needs more."""
    quota: dict[QualifiedName, Quantity] = {}
    """More entries for its ResourceQuota."""
    defaults: Defaults = Defaults.model_construct()
    """Resources for containers that name none."""
    network_policy: NetworkPolicy | None = NetworkPolicy.model_construct()
    """Who may connect to its pods. With `enabled: false` anybody may."""
