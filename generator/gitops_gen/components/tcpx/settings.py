"""What site.yaml says about GPUDirect-TCPX on GKE."""

from typing import Annotated

from pydantic import AfterValidator

from gitops_gen.components.component import PlatformSettings
from gitops_gen.model.settings import Name, Settings, matching
from gitops_gen.model.site import Environment

Tag = Annotated[str, matching(r"\w[\w.-]*", "an image tag", "Write it as in v3.1.9.")]
PINS = {"plugin": "v3.1.9", "daemon": "v2.0.12"}


class GpuNetwork(Settings):
    """A VPC that one GPU NIC of every node is attached to."""

    vpc: Name
    """The VPC's name in Google Cloud."""
    subnet: Name
    """The name of its subnet for the nodes."""


def _four(networks: dict[str, GpuNetwork]) -> dict[str, GpuNetwork]:
    if len(networks) != 4:
        raise ValueError(f"a TCPX node has four GPU NICs, and this names {len(networks)} networks. Name four.")
    return networks


class Tcpx(PlatformSettings):
    """GPUDirect-TCPX on GKE, for pools of a3-highgpu-8g. It is on where a `gke` cluster has one."""

    networks: Annotated[dict[Name, GpuNetwork], AfterValidator(_four)] = {}
    """In the order of the NICs. By default vpc1 to vpc4, on `<site>-gpunet-0` to `-3` and their `-subnet`."""
    plugin_version: Tag | None = None
    """The NCCL plug-in's tag. It must match the receive daemon's; by default both come from site.lock."""
    daemon_version: Tag | None = None
    """The receive daemon's tag."""


def networks_of(env: Environment, pool_name: str) -> dict[str, GpuNetwork]:
    """Empty unless the pool has TCPX and the component is on."""
    tcpx = env.component(Tcpx)
    if not tcpx or env.pools[pool_name].fabric != "tcpx":
        return {}
    vpcs = {f"vpc{index + 1}": f"{env.site.header.name}-gpunet-{index}" for index in range(4)}
    return tcpx.networks or {
        name: GpuNetwork.model_construct(vpc=vpc, subnet=f"{vpc}-subnet") for name, vpc in vpcs.items()
    }


def daemon_version(env: Environment) -> str:
    """What the component pins. Other components need it too, and may be built first."""
    locked = env.site.lock.pins(env.host.name, "tcpx")
    return (env.component(Tcpx) or Tcpx()).daemon_version or locked.get("daemon", PINS["daemon"])
