"""The pod template that Kubeflow Trainer would make of a TrainJob and its runtime."""

from collections.abc import Iterator
from typing import Any

from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_fields, get_int, get_labels, get_list, get_map, get_str
from gitops_gen.kube.objects import Manifest, compact, dig
from gitops_gen.model.built import Resource

GROUP = "trainer.kubeflow.org"
_POD = ("template", "spec", "template")


def templates(scope: Scope, job: Resource) -> Iterator[tuple[Manifest, int]]:
    """That of the training step, and how many pods it has. Nothing if the runtime is not in the cluster."""
    spec, trainer = get_map(job.manifest, "spec"), get_map(job.manifest, "spec", "trainer")
    runtimes = scope.in_cluster(GROUP, get_str(spec, "runtimeRef", "kind") or "ClusterTrainingRuntime")
    named = (each for each in runtimes if each.id.name == get_str(spec, "runtimeRef", "name"))
    runtime = next((each.manifest for each in named if each.id.namespace in ("", job.id.namespace)), None)
    for step in get_list(runtime, "spec", "template", "spec", "replicatedJobs"):
        if get_labels(dig(step, "template")).get(f"{GROUP}/trainjob-ancestor-step") != "trainer":
            continue
        template = get_map(step, *_POD)
        for _, patch in find_fields(spec, "runtimePatches[].trainingRuntimeSpec.template.spec.replicatedJobs[]"):
            template = _merged(
                template, get_map(patch, *_POD) if get_str(patch, "name") == get_str(step, "name") else {}
            )
        own = {key: trainer.get(key) for key in ("image", "command", "args", "env")}
        node = compact({"name": "node", **own, "resources": trainer.get("resourcesPerNode")})
        count = get_int(trainer, "numNodes", default=get_int(runtime, "spec", "mlPolicy", "numNodes", default=1))
        yield _merged(template, {"spec": {"containers": [node]}}), max(count, 0)


def _merged(lower: Any, upper: Any) -> Any:
    """Maps merge, and so do the items of lists that have one name."""
    if isinstance(lower, dict) and isinstance(upper, dict):
        return lower | {key: _merged(lower.get(key), value) for key, value in upper.items()}
    if isinstance(lower, list) and isinstance(upper, list) and all(get_str(each, "name") for each in (*lower, *upper)):
        return list(_merged(*({get_str(each, "name"): each for each in side} for side in (lower, upper))).values())
    return upper
