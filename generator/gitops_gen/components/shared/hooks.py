"""Argo CD hooks: Jobs that run a script of ours at each sync, to prepare a database or a bucket."""

import hashlib
import json
from functools import cache
from pathlib import Path

from gitops_gen.argocd.hooks import is_hook, is_sync_hook
from gitops_gen.argocd.waves import wave_of
from gitops_gen.components.shared import containers
from gitops_gen.kube import objects
from gitops_gen.kube.images import Image
from gitops_gen.kube.objects import Manifest, compact
from gitops_gen.model import argo
from gitops_gen.model.site import Environment
from gitops_gen.model.units import Unit

SCRIPTS, SCRATCH = "/scripts", "/tmp"


@cache
def script(path: Path) -> bytes:
    return path.read_bytes()


def container(name: str, image: str, file: str, *arguments: str, env: list[Manifest]) -> Manifest:
    """Runs one of the Job's scripts."""
    return {
        "name": name,
        "image": image,
        "command": ["sh", f"{SCRIPTS}/{file}", *arguments],
        "env": [{"name": "HOME", "value": SCRATCH}, *env],
        "resources": containers.exactly("200m", "256Mi"),
        "securityContext": containers.RESTRICTED,
        "volumeMounts": [{"name": "scripts", "mountPath": SCRIPTS}, {"name": "scratch", "mountPath": SCRATCH}],
    }


def job(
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
        "securityContext": containers.pod_security(env),
        "initContainers": steps[:-1],
        "containers": steps[-1:],
        "volumes": [{"name": "scripts", "configMap": {"name": scripts}}, {"name": "scratch", "emptyDir": {}}],
    }
    spec = {"backoffLimit": 2, "activeDeadlineSeconds": minutes * 60, "template": {"spec": compact(pod)}}
    return objects.make("batch/v1", "Job", name, unit.namespace, annotations=argo.every_sync(wave), spec=spec)


def add_receipt(unit: Unit) -> None:
    """A ConfigMap that describes the unit's hooks, in the wave after them.

    Argo CD compares no hook. With this, one that is new, changed or has failed leaves the Application OutOfSync.
    """
    everything = [*unit.objects, *unit.folder_objects]
    if not (found := [each for each in everything if is_hook(each)]):
        return
    # A new tag that a workload gets too needs no receipt, and stays a change of one line.
    compared = _images([each for each in unit.objects if not is_hook(each)])
    own_images = _images([each for each in unit.objects if is_hook(each)]) - compared
    if unit.folders:
        own_images |= {str(Image.from_kustomize(each)) for each in unit.kustomize.get("images", [])} - compared
    kinds = {each["kind"] for each in found}
    patches = [patch.text for patch in unit.patches if patch.target.get("kind", found[0]["kind"]) in kinds]
    data = {"digest": _digest(found, patches), "images": " ".join(sorted(own_images)) or None}
    marks = argo.wave(_wave_after(found, unit))
    receipt = objects.make("v1", "ConfigMap", _receipt_name(unit), unit.namespace, annotations=marks)
    unit.add(receipt | {"data": compact(data)}, note="Makes a new, changed or failed hook show as OutOfSync.")


def share_digest(sample: Unit, template: Unit) -> None:
    """The hooks of all review copies differ only in their number, so one digest serves."""
    receipts = [
        each
        for unit in (sample, template)
        for each in unit.objects
        if (each["kind"], each["metadata"]["name"]) == ("ConfigMap", _receipt_name(unit))
    ]
    for receipt in receipts[1:]:
        receipt["data"]["digest"] = receipts[0]["data"]["digest"]


def _receipt_name(unit: Unit) -> str:
    return f"{unit.name}.hooks"


def _wave_after(found: list[Manifest], unit: Unit) -> int:
    waves = [wave_of(each) for each in found if is_sync_hook(each)]
    # The hooks of a kustomization may have been moved to the rollout's wave, or to just before it.
    last = max((wave_of(each) for each in unit.objects), default=0)
    return max([*(wave + 1 for wave in waves), last if unit.folders else 0])


def _images(manifests: list[Manifest]) -> set[str]:
    return {str(container.get("image")) for container in objects.containers(manifests)}


def _digest(found: list[Manifest], patches: list[str]) -> str:
    """Without their images."""
    bodies = [{key: value for key, value in each.items() if key != "metadata"} for each in found]
    text = json.dumps([[each["metadata"]["name"] for each in found], bodies, patches], default=str)
    for image in sorted(_images(found)):
        text = text.replace(f'"image": {json.dumps(image)}', '"image": ""')
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
