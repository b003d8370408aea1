"""What a pod that takes a whole node needs to reach the GPUs of other nodes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from gitops_gen.components.rdma import attachments, networks
from gitops_gen.components.rdma.networks import RdmaNetwork
from gitops_gen.components.tcpx import daemons
from gitops_gen.components.tcpx.settings import daemon_version, networks_of
from gitops_gen.kube import yaml
from gitops_gen.kube.objects import Manifest
from gitops_gen.model.pools import Pool
from gitops_gen.model.resources import Resources
from gitops_gen.model.site import Environment

ACCESS_LABEL = "gitops-gen/fabric-access"
"""On a project's namespace: what admission policies must let its pods have."""
Access = Literal["ipc-lock", "host-network", "tcpx"]

_LOCK_MEMORY = {"capabilities": {"add": ["IPC_LOCK"]}}
_LIBRARIES = "/usr/local/nvidia/lib64"
_DAEMON = "tcpx-daemon"


@dataclass(frozen=True)
class Fabric:
    """Additions to a pod, and to its main container."""

    access: Access
    annotations: dict[str, str] = field(default_factory=dict)
    pod: Manifest = field(default_factory=dict)
    volumes: list[Manifest] = field(default_factory=list)
    sidecars: list[Manifest] = field(default_factory=list)
    resources: dict[str, int] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    mounts: list[Manifest] = field(default_factory=list)
    security: Manifest = field(default_factory=lambda: _LOCK_MEMORY)


def of(env: Environment, pool_name: str) -> Fabric | None:
    """None if no component serves the pool's fabric, or if its GPUs are sliced: NCCL cannot join slices."""
    pool = env.pools[pool_name]
    if pool.mig or pool.time_slicing:
        return None
    if network := networks.of_pool(env, pool_name):
        return _rdma(network, pool)
    if names := list(networks_of(env, pool_name)):
        return _tcpx(names, pool, daemon_version(env))
    return None


def whole_nodes(env: Environment, pool_names: Iterable[str]) -> dict[str, str]:
    """Annotations for a project's namespace, from which policies/whole-nodes.yaml learns what a node holds."""
    gpu_counts: set[str] = set()
    resources: set[str] = set()
    for name in pool_names:
        if fabric := of(env, name):
            gpu_counts.add(str(env.pools[name].gpus))
            resources.update(fabric.resources)
    facts = {"gitops-gen/node-gpus": gpu_counts, "gitops-gen/fabric-resources": resources}
    return {key: ",".join(sorted(values)) for key, values in facts.items() if values}


def _rdma(network: RdmaNetwork, pool: Pool) -> Fabric:
    # With virtual functions a pod sees only its own devices. Else it must skip the storage NICs; `=` is an exact match.
    exact = {"NCCL_IB_HCA": "=" + ",".join(pool.nics.hcas)} if pool.nics.hcas else {}
    if network.mode == "hostNetwork":
        return Fabric(
            "host-network",
            pod={"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"},
            volumes=[{"name": "infiniband", "hostPath": {"path": "/dev/infiniband"}}],
            variables=exact,
            mounts=[{"name": "infiniband", "mountPath": "/dev/infiniband"}],
            # No device plugin hands out these devices, and a mount alone does not permit opening them.
            security={"privileged": True, **_LOCK_MEMORY},
        )
    return Fabric(
        "ipc-lock",
        annotations={attachments.ANNOTATION: ",".join(network.attachments(pool))},
        resources=network.request(pool),
        variables={"NCCL_IB_HCA": "mlx5"} if network.mode == "sriov" else exact,
    )


def _tcpx(names: list[str], pool: Pool, version: str) -> Fabric:
    interfaces = [{"interfaceName": f"eth{index}", "network": name} for index, name in enumerate(["default", *names])]
    devices = [*(f"nvidia{index}" for index in range(pool.gpus)), "nvidiactl", "nvidia-uvm"]
    libraries = {"name": "libraries", "mountPath": _LIBRARIES, "readOnly": True}
    daemon = {
        "name": _DAEMON,
        "image": f"{daemons.REPOSITORY}/tcpgpudmarxd-dev:{version}",
        # As an ordinary container it would keep the job from ever ending.
        "restartPolicy": "Always",
        "command": ["/tcpgpudmarxd/build/app/tcpgpudmarxd"],
        "args": [
            *("--gpu_nic_preset", "a3vm", "--gpu_shmem_type", "fd", "--uds_path", "/run/tcpx"),
            *("--setup_param", r"\"--verbose 128 2 0 \""),
        ],
        "env": [{"name": "LD_LIBRARY_PATH", "value": _LIBRARIES}],
        "resources": Resources().complete({"cpu": "4", "memory": "16Gi"}),
        "securityContext": {"capabilities": {"add": ["NET_ADMIN"]}},
        "volumeMounts": [
            libraries,
            {"name": "tcpx-socket", "mountPath": "/run/tcpx"},
            {"name": "sys", "mountPath": "/hostsysfs"},
            {"name": "proc-sys", "mountPath": "/hostprocsysfs"},
        ],
    }
    folders = {"libraries": daemons.HOST_LIBRARIES, "sys": "/sys", "proc-sys": "/proc/sys"}
    return Fabric(
        "tcpx",
        annotations={
            "networking.gke.io/default-interface": "eth0",
            "networking.gke.io/interfaces": "[\n" + ",\n".join(map(json.dumps, interfaces)) + "\n]\n",
            f"devices.gke.io/container.{_DAEMON}": yaml.dump([{"path": f"/dev/{name}"} for name in devices]),
        },
        volumes=[
            {"name": "tcpx-socket", "emptyDir": {}},
            *({"name": name, "hostPath": {"path": path}} for name, path in folders.items()),
        ],
        sidecars=[daemon],
        variables={"LD_LIBRARY_PATH": _LIBRARIES},
        # The plug-in looks for the daemon's socket in /tmp.
        mounts=[libraries, {"name": "tcpx-socket", "mountPath": "/tmp"}],
    )
