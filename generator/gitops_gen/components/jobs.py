"""Jobs that prepare something at each sync. They pass Pod Security `restricted` and the limit policy."""

from functools import cache
from pathlib import Path

from gitops_gen.kube import objects
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model import argo
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Unit

SCRIPTS, SCRATCH = "/scripts", "/tmp"
NOBODY = 65534
UNPRIVILEGED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


@cache
def script(path: Path) -> bytes:
    return path.read_bytes()


def exactly(cpu: str, memory: str) -> Manifest:
    amounts = {"cpu": cpu, "memory": memory}
    return {"requests": amounts, "limits": amounts}


def pod_security(env: Environment, user: int = NOBODY) -> Manifest:
    """OpenShift chooses the user itself, and refuses any other."""
    ids = () if env.cluster.distribution == "openshift" else ("runAsUser", "runAsGroup", "fsGroup")
    return {"runAsNonRoot": True, **dict.fromkeys(ids, user), "seccompProfile": {"type": "RuntimeDefault"}}


def variables(texts: dict[str, str], secrets: dict[str, tuple[str, str]]) -> list[Manifest]:
    """`secrets` gives a Secret and one of its keys for each variable."""
    references = [
        {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}
        for name, (secret, key) in secrets.items()
    ]
    return [{"name": name, "value": text} for name, text in texts.items()] + references


def container(name: str, image: str, file: str, *arguments: str, env: list[Manifest]) -> Manifest:
    """Runs one of the Job's scripts."""
    return {
        "name": name,
        "image": image,
        "command": ["sh", f"{SCRIPTS}/{file}", *arguments],
        "env": [{"name": "HOME", "value": SCRATCH}, *env],
        "resources": exactly("200m", "256Mi"),
        "securityContext": UNPRIVILEGED,
        "volumeMounts": [{"name": "scripts", "mountPath": SCRIPTS}, {"name": "scratch", "mountPath": SCRATCH}],
    }


def hook(
    env: Environment,
    unit: Unit,
    name: str,
    steps: list[Manifest],
    *,
    scripts: str,
    wave: int,
    minutes: int,
    account: str | None = None,
) -> Manifest:
    """Runs the containers one after another, with the ConfigMap `scripts`. It fails after `minutes`."""
    pod = {
        "serviceAccountName": account,
        "automountServiceAccountToken": bool(account),
        "restartPolicy": "Never",
        "enableServiceLinks": False,
        "securityContext": pod_security(env),
        "initContainers": steps[:-1],
        "containers": steps[-1:],
        "volumes": [{"name": "scripts", "configMap": {"name": scripts}}, {"name": "scratch", "emptyDir": {}}],
    }
    spec = {"backoffLimit": 2, "activeDeadlineSeconds": minutes * 60, "template": {"spec": compact(pod)}}
    return objects.make("batch/v1", "Job", name, unit.namespace, annotations=argo.every_sync(wave), spec=spec)
