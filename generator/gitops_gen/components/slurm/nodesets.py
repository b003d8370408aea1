"""The compute nodes: one slurmd pod on each node of a pool, which takes the whole node."""

import math
import re

from gitops_gen.components.context import Context
from gitops_gen.components.job import pods
from gitops_gen.components.shared import fabrics
from gitops_gen.components.shared.fabrics import Fabric
from gitops_gen.components.storage.claims import Mount
from gitops_gen.components.tcpx.settings import networks_of
from gitops_gen.kube import objects, quantity
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model import pools
from gitops_gen.model.pools import GPU, Pool
from gitops_gen.model.units import Unit

# Requests that leave no room for Kubernetes jobs, but enough for the kubelet and the node agents.
_SHARE_OF_NODE = 0.75
# A job has its submitter's environment, not slurmd's. NCCL reads the first file, and enroot passes on the second.
_ENVIRONMENT_FILES = ("/etc/nccl.conf", "/etc/enroot/environ.d/50-fabric.env")


def check(ctx: Context, name: str, pool: Pool, mounts: dict[str, Mount]) -> None:
    def refuse(key: str, message: str) -> None:
        ctx.env.refuse(("pools", name, key), message)

    if pool.mig or pool.time_slicing:
        why = "slurmd is privileged and sees whole GPUs, so Slurm cannot hand out the device plugin's slices"
        refuse("mig" if pool.mig else "timeSlicing", f"{why}. Remove this, or leave the pool to Kubernetes.")
    if networks_of(ctx.env, name):
        why = "Slinky cannot start TCPX's receive daemon with each job"
        refuse("scheduler", f"{why}. Leave the pool to Kubernetes, or give it `fabric: none` and the plain network.")
    for volume, mount in mounts.items():
        if mount.pools and name not in mount.pools:
            ctx.refuse(("volumes", volume), f'pool "{name}" cannot mount "{volume}". Add it to the volume\'s pools.')
    if not pool.taints:
        ctx.requires(f"best, a taint on the nodes of pool {name} and in its settings, to keep small pods off them too")


def gres(pool: Pool) -> str:
    """Slurm matches the type against the name that the driver reports, so it is only the model: h100, t4."""
    model = re.search(r"[a-z]+\d+[a-z]*", (pool.gpu_type or "").lower())
    return ":".join(filter(None, ("gpu", model and model[0], str(pool.gpus))))


def nodeset(ctx: Context, setup: Unit, name: str, mounts: dict[str, Mount]) -> Manifest:
    pool, fabric = ctx.env.pools[name], fabrics.of(ctx.env, name) or Fabric("ipc-lock")
    devices = ({GPU: pool.gpus} if pool.gpus else {}) | fabric.resources
    requests = {
        "cpu": f"{math.floor(quantity.parse(pool.cpu) * _SHARE_OF_NODE * 1000)}m",
        "memory": f"{math.floor(quantity.parse(pool.memory) * _SHARE_OF_NODE) >> 20}Mi",
    }
    resources = {
        "requests": {key: quantity.canonical(amount) for key, amount in requests.items()},
        "limits": {key: str(count) for key, count in devices.items()},
    }
    volumes, volume_mounts = pods.storage(mounts)
    volumes.append({"name": "dev-shm", "emptyDir": {"medium": "Memory"}})
    volume_mounts.append({"name": "dev-shm", "mountPath": "/dev/shm"})
    if pool.env:
        config, text = f"slurm-{name}-fabric", "".join(f"{key}={value}\n" for key, value in pool.env.items())
        setup.add(objects.make("v1", "ConfigMap", config, setup.namespace, data={"env": text}))
        volumes.append({"name": "fabric-env", "configMap": {"name": config}})
        volume_mounts += [{"name": "fabric-env", "mountPath": path, "subPath": "env"} for path in _ENVIRONMENT_FILES]
    made = {
        "scalingMode": "DaemonSet",
        "extraConfMap": {"Gres": [gres(pool)]} if pool.gpus else None,
        "metadata": compact({"annotations": fabric.annotations}),
        "slurmd": {"resources": compact(resources), "volumeMounts": volume_mounts},
        "podSpec": {**pools.placement([pool]), **fabric.pod, "volumes": volumes},
    }
    return compact(made)
