"""The DaemonSets that prepare a node for TCPX. Google publishes no chart for them."""

from collections.abc import Collection

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest
from gitops_gen.model import pools
from gitops_gen.model.pools import Pool
from gitops_gen.model.resources import Resources

REPOSITORY = "us-docker.pkg.dev/gce-ai-infra/gpudirect-tcpx"
HOST_LIBRARIES = "/home/kubernetes/bin/nvidia/lib64"
_INJECTOR = (
    "gcr.io/gke-release/nri-device-injector@sha256:6e79483d52abdc28454bf186320b10a56b0f117a10e8d65d5c74dbb821a76970"
)
_PAUSE = "registry.k8s.io/pause:3.10"
_INSTALL = "/scripts/container_entry.sh install --install-nccl && cp -r /var/lib/tcpx/lib64/. /host-libraries"


def installer(namespace: str, on: Collection[Pool], version: str) -> Manifest:
    """Puts NCCL and its plug-in among the libraries that GKE mounts into GPU pods."""
    install = {
        "name": "install",
        "image": f"{REPOSITORY}/nccl-plugin-gpudirecttcpx-dev:{version}",
        "command": ["/bin/sh", "-c", _INSTALL],
        "resources": Resources().complete({"cpu": "150m", "memory": "1Gi"}),
        "securityContext": {"privileged": True},
        "volumeMounts": [
            {"name": "var-lib", "mountPath": "/var/lib"},
            {"name": "libraries", "mountPath": "/host-libraries"},
        ],
    }
    pod = {
        "initContainers": [install],
        "containers": [{"name": "pause", "image": _PAUSE, "resources": Resources().complete()}],
        "volumes": [
            {"name": "var-lib", "hostPath": {"path": "/var/lib"}},
            {"name": "libraries", "hostPath": {"path": HOST_LIBRARIES, "type": "DirectoryOrCreate"}},
        ],
    }
    return _daemon_set("nccl-tcpx-installer", namespace, on, pod)


def device_injector(namespace: str, on: Collection[Pool]) -> Manifest:
    """Lets the receive daemon see the GPUs that the job's own container holds."""
    folders = {"dev": "/dev", "nri": "/var/run/nri"}
    container = {
        "name": "device-injector",
        "image": _INJECTOR,
        "resources": Resources().complete({"cpu": "150m", "memory": "256Mi"}),
        "securityContext": {"privileged": True},
        "volumeMounts": [{"name": name, "mountPath": path} for name, path in folders.items()],
    }
    volumes = [{"name": name, "hostPath": {"path": path}} for name, path in folders.items()]
    return _daemon_set("device-injector", namespace, on, {"containers": [container], "volumes": volumes})


def _daemon_set(name: str, namespace: str, on: Collection[Pool], pod: Manifest) -> Manifest:
    labels = {"app.kubernetes.io/name": name}
    common = {
        "priorityClassName": "system-node-critical",
        "hostNetwork": True,
        "hostPID": True,
        "automountServiceAccountToken": False,
    }
    template = {"metadata": {"labels": labels}, "spec": common | pools.placement(on) | pod}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    return objects.make("apps/v1", "DaemonSet", name, namespace, labels=labels, spec=spec)
