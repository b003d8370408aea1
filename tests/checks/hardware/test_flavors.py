"""Each kind of job gets a flavor that agrees with its selector, and a job that would not is found."""

import json

import pytest

from gitops_gen.kube import objects, yaml
from tests.support.gpus import CPU, DGX, H100, job, site

A100 = "a100: {machine: BM.GPU4.8, count: 2, nodeSelector: {rack: a, shelf: b}}"


def found(repo, *manifests):
    repo.write("jobs.yaml", "---\n".join(map(yaml.dump, manifests)).encode())
    report = json.loads(repo.run("validate", "prod", "--path=jobs.yaml", "--format=json", exits=None).stdout)
    assert "a bug" not in str(report["unchecked"])
    return [(each["rule"], each["severity"]) for each in report["findings"]]


def test_every_kind_of_job_on_every_pool_gets_its_own_flavor(repo):
    pools = {"h100": H100, "dgx": DGX, "a100": A100, "cpu": CPU}
    site(repo, ", ".join(pools.values()), "kueue: {}, kubeflow-trainer: {}", "gpus: {h100: 16, dgx: 16, a100: 16}")
    repo.run("render")
    options = [f"--pool {pool} --cpu-only --nodes 2" for pool in pools]
    options += ["--pool h100 --gpus 1", "--pool a100 --interactive", "--pool dgx --kind trainjob --nodes 2"]
    jobs = [job(repo, each, "ls", name=f"job{index}") for index, each in enumerate(options)]
    assert found(repo, *jobs) == []
    del jobs[0]["spec"]["template"]["spec"]["affinity"]
    assert found(repo, jobs[0]) == [("queue-wrong-flavor", "error")]


@pytest.mark.parametrize(
    ("kueue", "expected"), [("", []), ("topology: [kubernetes.io/hostname]", [("queue-never-admits", "error")])]
)
def test_a_pod_that_tolerates_nothing_is_admitted_where_every_pool_is_tainted(repo, kueue, expected):
    site(repo, H100, f"kueue: {{{kueue}}}", "gpus: {h100: 8}").run("render")
    pod = objects.make("v1", "Pod", "copy", "p", spec={"containers": [{"name": "main", "image": "a:1"}]})
    assert found(repo, pod) == expected


def test_blocking_values_are_found_without_the_chart(repo):
    configuration = "{apiVersion: config.kueue.x-k8s.io/v1beta2, waitForPodsReady: {blockAdmission: true}}"
    site(repo, H100, f'kueue: {{values: {{managerConfig: {{controllerManagerConfigYaml: "{configuration}"}}}}}}')
    repo.run("render")
    assert "site.yaml:4: warning" in (said := repo.run("validate").stdout) and "queue-blocked-by-one-job" in said
