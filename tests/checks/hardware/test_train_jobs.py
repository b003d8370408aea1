"""A TrainJob has no template, so its pods come from its runtime, its patches and `spec.trainer`."""

import pytest

from gitops_gen.checks import pods
from gitops_gen.kube import yaml
from tests.support.hardware import assert_finds, findings, limits
from tests.support.in_memory import bare, make, scope_of, workload

API = "trainer.kubeflow.org/v1alpha1"


def runtime(spec="", kind="ClusterTrainingRuntime", name="torch", namespace=None):
    def step(name, role):
        job = workload(
            "env: [{name: A, value: a}], args: [a]", labels={"trainer.kubeflow.org/trainjob-ancestor-step": role}
        )
        job["spec"]["template"]["spec"]["containers"][0]["name"] = "node"
        return {"name": name, "template": job}

    manifest = make(f"{API}/{kind}", name, f"spec: {{{spec}}}", namespace)
    manifest["spec"]["template"] = {"spec": {"replicatedJobs": [step("data", "initializer"), step("node", "trainer")]}}
    return manifest


def train_job(spec="", reference="name: torch"):
    return make(f"{API}/TrainJob", body=f"spec: {{runtimeRef: {{{reference}}}, {spec}}}")


def pods_of(*manifests):
    return pods.of(scope_of(bare(*manifests)))


OWN = "name: torch, kind: TrainingRuntime"


@pytest.mark.parametrize(
    ("manifests", "counts"),
    [
        ([runtime(), train_job()], [1]),
        ([runtime("mlPolicy: {numNodes: 3}"), train_job()], [3]),
        ([runtime("mlPolicy: {numNodes: 3}"), train_job("trainer: {numNodes: 2}")], [2]),
        ([runtime(), train_job("trainer: {numNodes: -1}")], [0]),
        ([runtime(name="other"), train_job()], []),
        ([runtime(kind="TrainingRuntime", namespace="vision"), train_job(reference=OWN)], [1]),
        ([runtime(kind="TrainingRuntime", namespace="other"), train_job(reference=OWN)], []),
    ],
)
def test_how_many_pods_it_makes(manifests, counts):
    assert [pod.count for pod in pods_of(*manifests)] == counts


def test_the_trainer_amends_the_runtimes_container():
    own = "image: b, command: [b], args: [b], env: [{name: B, value: b}], resourcesPerNode: {limits: {cpu: 2}}"
    [pod] = pods_of(runtime(), train_job(f"trainer: {{{own}}}"))
    [container] = pod.spec["containers"]
    assert container.pop("resources")["limits"] == {"cpu": 2}
    environment = "env: [{name: A, value: a}, {name: B, value: b}]"
    assert container == yaml.load(f"{{name: node, image: b, command: [b], args: [b], {environment}}}")


@pytest.mark.parametrize(("step", "expected"), [("node", {"pool": "gpu"}), ("data", None)])
def test_a_patch_reaches_only_its_own_step(step, expected):
    patched = f"{{name: {step}, template: {{spec: {{template: {{spec: {{nodeSelector: {{pool: gpu}}}}}}}}}}}}"
    patch = f"runtimePatches: [{{trainingRuntimeSpec: {{template: {{spec: {{replicatedJobs: [{patched}]}}}}}}}}]"
    [pod] = pods_of(runtime(), train_job(patch))
    assert pod.spec.get("nodeSelector") == expected


def test_too_many_nodes_are_reported_at_their_field():
    amounts = limits("cpu: 4").replace("resources", "resourcesPerNode")
    lines = findings("too-few-nodes", runtime(), train_job(f"trainer: {{numNodes: 4, {amounts}}}"))
    assert_finds(lines, "spec.trainer.numNodes: only 3 of its 4 pods")


@pytest.mark.parametrize(
    ("trainer", "key", "expected"),
    [("args: [b, c]", "args", ["b", "c"]), ("env: [{value: b}]", "env", [{"value": "b"}]), ("args: b", "args", "b")],
)
def test_what_has_no_names_to_merge_by_is_replaced(trainer, key, expected):
    [pod] = pods_of(runtime(), train_job(f"trainer: {{{trainer}}}"))
    assert pod.spec["containers"][0][key] == expected


def test_a_patch_of_the_wrong_shape_replaces_the_field():
    patched = "{name: node, template: {spec: {template: {metadata: a}}}}"
    patch = f"runtimePatches: [{{trainingRuntimeSpec: {{template: {{spec: {{replicatedJobs: [{patched}]}}}}}}}}]"
    [pod] = pods_of(runtime(), train_job(patch))
    assert "labels" not in pod.manifest["metadata"]


@pytest.mark.parametrize(
    ("variable", "expected"), [("PET_NNODES", "error … spec.trainer.env.0.name: Trainer sets"), ("PET_OTHER", None)]
)
def test_trainer_sets_some_variables_itself(variable, expected):
    assert_finds(findings("operator-refuses", train_job(f"trainer: {{env: [{{name: {variable}}}]}}")), expected)
