"""The pod template that Kubeflow Trainer would make of a TrainJob and its runtime.

A TrainJob holds no template itself, so quotas, policies and the scheduler's rules would otherwise see no pods in it.
"""

from collections.abc import Iterator

from gitops_gen.checks.scope import Scope
from gitops_gen.kube.fields import find_fields, get_int, get_labels, get_list, get_map, get_str
from gitops_gen.kube.objects import Manifest, compact, dig
from gitops_gen.model.built import Resource

GROUP = "trainer.kubeflow.org"
_STEP_LABEL = f"{GROUP}/trainjob-ancestor-step"
_POD_TEMPLATE = ("template", "spec", "template")
_PATCHED_JOBS = "spec.runtimePatches[].trainingRuntimeSpec.template.spec.replicatedJobs[]"


def templates(scope: Scope, train_job: Resource) -> Iterator[tuple[Manifest, int]]:
    """That of the training step, and how many pods it has. Nothing if the runtime is not in the cluster."""
    runtime = _find_runtime(scope, train_job)
    trainer = get_map(train_job.manifest, "spec", "trainer")
    count = get_int(trainer, "numNodes", default=get_int(runtime, "spec", "mlPolicy", "numNodes", default=1))
    for replicated_job in get_list(runtime, "spec", "template", "spec", "replicatedJobs"):
        if get_labels(dig(replicated_job, "template")).get(_STEP_LABEL) != "trainer":
            continue
        template = get_map(replicated_job, *_POD_TEMPLATE)
        for _, patch in find_fields(train_job.manifest, _PATCHED_JOBS):
            if get_str(patch, "name") == get_str(replicated_job, "name"):
                template = _merge_maps(template, get_map(patch, *_POD_TEMPLATE))
        yield _merge_maps(template, {"spec": {"containers": [_trainer_container(trainer)]}}), max(count, 0)


def _find_runtime(scope: Scope, train_job: Resource) -> Manifest | None:
    reference = get_map(train_job.manifest, "spec", "runtimeRef")
    for runtime in scope.in_cluster(GROUP, get_str(reference, "kind") or "ClusterTrainingRuntime"):
        if runtime.id.name == get_str(reference, "name") and runtime.id.namespace in ("", train_job.id.namespace):
            return runtime.manifest
    return None


def _trainer_container(trainer: Manifest) -> Manifest:
    """What `spec.trainer` sets in the runtime's container, which is always named `node`."""
    copied = {key: trainer.get(key) for key in ("image", "command", "args", "env")}
    return compact({"name": "node", **copied, "resources": trainer.get("resourcesPerNode")})


def _merge_maps(base: Manifest, patch: Manifest) -> Manifest:
    return base | {key: _merge(base.get(key), value) for key, value in patch.items()}


def _merge(base: object, patch: object) -> object:
    """As a strategic merge does: maps by key, and lists by the names of their items."""
    if isinstance(base, dict) and isinstance(patch, dict):
        return _merge_maps(base, patch)
    if isinstance(base, list) and isinstance(patch, list) and all(get_str(item, "name") for item in base + patch):
        return list(_merge_maps(_by_name(base), _by_name(patch)).values())
    return patch


def _by_name(items: list[object]) -> Manifest:
    return {get_str(item, "name"): item for item in items}
