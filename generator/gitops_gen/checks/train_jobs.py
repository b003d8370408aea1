"""The pod template that Kubeflow Trainer would make of a TrainJob and its runtime."""

from collections.abc import Iterator
from typing import Any

from gitops_gen.checks.reading import find, items, labels, table, text, whole
from gitops_gen.checks.scope import Scope
from gitops_gen.kube.objects import Manifest, compact, dig
from gitops_gen.model.built import Resource

GROUP = "trainer.kubeflow.org"
_POD = ("template", "spec", "template")


def templates(scope: Scope, job: Resource) -> Iterator[tuple[Manifest, int]]:
    """That of the training step, and how many pods it has. Nothing if the runtime is not in the cluster."""
    spec, trainer = table(job.manifest, "spec"), table(job.manifest, "spec", "trainer")
    runtimes = scope.in_cluster(GROUP, text(spec, "runtimeRef", "kind") or "ClusterTrainingRuntime")
    named = (each for each in runtimes if each.id.name == text(spec, "runtimeRef", "name"))
    runtime = next((each.manifest for each in named if each.id.namespace in ("", job.id.namespace)), None)
    for step in items(runtime, "spec", "template", "spec", "replicatedJobs"):
        if labels(dig(step, "template")).get(f"{GROUP}/trainjob-ancestor-step") != "trainer":
            continue
        template = table(step, *_POD)
        for _, patch in find(spec, "runtimePatches[].trainingRuntimeSpec.template.spec.replicatedJobs[]"):
            template = _merged(template, table(patch, *_POD) if text(patch, "name") == text(step, "name") else {})
        own = {key: trainer.get(key) for key in ("image", "command", "args", "env")}
        node = compact({"name": "node", **own, "resources": trainer.get("resourcesPerNode")})
        count = whole(trainer, "numNodes", default=whole(runtime, "spec", "mlPolicy", "numNodes", default=1))
        yield _merged(template, {"spec": {"containers": [node]}}), max(count, 0)


def _merged(lower: Any, upper: Any) -> Any:
    """Maps merge, and so do the items of lists that have one name."""
    if isinstance(lower, dict) and isinstance(upper, dict):
        return lower | {key: _merged(lower.get(key), value) for key, value in upper.items()}
    if isinstance(lower, list) and isinstance(upper, list) and all(text(each, "name") for each in (*lower, *upper)):
        return list(_merged(*({text(each, "name"): each for each in side} for side in (lower, upper))).values())
    return upper
