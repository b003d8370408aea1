"""A container's resources."""

from typing import Self

from pydantic import model_validator

from gitops_gen.kube import quantity
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.settings import QualifiedName, Quantity, Settings

SMALL = {"cpu": "100m", "memory": "128Mi"}
_STANDARD = ("cpu", "memory", "ephemeral-storage")


class Resources(Settings):
    """A limit defaults to its request, and a request to its limit. With neither: 100m of CPU and 128Mi of memory."""

    requests: dict[QualifiedName, Quantity] = {}
    """What is reserved for it, by resource."""
    limits: dict[QualifiedName, Quantity] = {}
    """The most that it may use, by resource."""

    @model_validator(mode="after")
    def _are_usable(self) -> Self:
        complete = self.complete()
        for name, request in complete["requests"].items():
            limit = complete["limits"][name]
            if "/" not in name and name not in _STANDARD and not name.startswith("hugepages-"):
                raise ValueError(f'unknown resource "{name}". Use cpu, memory, or a whole name like nvidia.com/gpu.')
            if name == "memory" and quantity.parse(request) < 10**6:
                raise ValueError(f'"{request}" of memory is less than a megabyte. Give the unit, as in 512Mi.')
            if quantity.parse(limit) < quantity.parse(request):
                raise ValueError(f"the {name} limit {limit} is below the request {request}. Raise it.")
            if "/" in name and (limit != request or not limit.isdigit()):
                raise ValueError(f"{name} cannot be shared. Ask for a whole number, with the limit equal to it.")
        return self

    def complete(self, defaults: dict[str, str] = SMALL) -> Manifest:
        requests = defaults | self.limits | self.requests
        return {"requests": requests, "limits": requests | self.limits}
