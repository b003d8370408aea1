"""One site with every kind of pool and fabric, judged by real Kubernetes servers."""

import json
import shutil

import pytest

from tests.support.gpus import job, prod, run_job
from tests.support.repository import PROJECT, Repository

SITE = """
    platform:
      gpu-operator: {mig: {strategy: mixed}, gpuDirectRdma: peermem}
      rdma:
        nicDriver: {managed: true}
        networks:
          vf: {pools: [h100], vlan: 7}
          ib: {pools: [dgx]}
          shared: {pools: [l40s], mode: shared}
          host: {pools: [h200], mode: hostNetwork}
      tcpx: {}
      kueue: {topology: [kubernetes.io/hostname]}
      kubeflow-trainer: {}
      storage: {volumes: {home: {nfs: {server: nfs.example.org, path: /home}, size: 1Ti, pools: [h100, t4]}}}
    projects:
      rdma-users: {gpus: {h100: 16, dgx: 16, l40s: 8}, volumes: [home], groups: [g]}
      host-users: {gpus: {h200: 16}}
      tcpx-users: {gpus: {a3: 16}, quota: {limits.cpu: 100}}
      strict: {gpus: {mig: 4, t4: 2}, podSecurity: restricted, volumes: [home]}
    environments:
      prod:
        cluster: {version: "1.34", distribution: k3s}
        pools:
          h100: {machine: BM.GPU.H100.8, count: 2, topologyFile: topo.xml, driver: {version: 580.95.05}}
          h200: {machine: BM.GPU.H200.8, count: 2}
          l40s: {machine: BM.GPU.L40S.4, count: 2, nics: {interfaces: [rdma0, rdma1]}}
          dgx: {machine: DGX-H100, count: 2, driver: {managed: false}}
          a3: {machine: a3-highgpu-8g, count: 2}
          mig: {machine: a2-highgpu-1g, count: 1, mig: all-balanced}
          t4: {machine: n1-standard-4, gpuType: t4, gpus: 1, count: 1, timeSlicing: 2}
          cpu: {cpu: 32, memory: 128Gi, count: 2, nodeSelector: {pool: cpu}}
"""
JOBS = [
    ("rdma-users", "--pool h100 --nodes 2"),
    ("rdma-users", "--pool dgx --nccl-test"),
    ("rdma-users", "--pool l40s --nodes 2"),
    ("rdma-users", "--cpu-only"),
    ("host-users", "--nodes 2"),
    ("tcpx-users", "--nodes 2"),
    ("strict", "--pool mig --mig 3g.20gb"),
    ("strict", "--pool t4 --interactive"),
]
# Read in the charts' templates: the first two are free-form, and the others belong to subcharts.
CONFIRMED = [
    "devicePlugin.config.data",
    "node-feature-discovery.postDeleteCleanup",
    "sriov-network-operator.operator.cniBinPath",
]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    repo = Repository(tmp_path_factory.mktemp("mixed")).site(SITE).write("topo.xml", "<system/>")
    shutil.copytree(PROJECT / "policies", repo.root / "policies")
    repo.run("render")
    return repo


def test_the_api_server_accepts_the_site_and_its_train_jobs(mixed, judge):
    units = prod(mixed).units
    judge.accept([manifest for name in units.keys() - {"policies"} for manifest in units[name].objects])
    on_gpus = [(project, options) for project, options in JOBS if "--nodes" in options] + [("strict", "--pool mig")]
    judge.accept([job(mixed, f"{options} --kind trainjob", "true", project=project) for project, options in on_gpus])


@pytest.mark.parametrize("name", ["gpu-operator", "network-operator", "kueue-controller", "trainer-controller"])
def test_the_charts_know_our_values(mixed, upstream, name):
    assert upstream.unknown_values(prod(mixed).units[name], CONFIRMED) == []


@pytest.mark.thorough
def test_every_kind_of_job_is_admitted_and_placed(mixed):
    """A ninth GPU shows that the rehearsal would object."""
    arguments = []
    for index, (project, options) in enumerate(JOBS):
        mixed.write(f"job-{index}.yaml", run_job(mixed, options, name=f"job-{index}", project=project).stdout.encode())
        arguments += ["--job", f"job-{index}.yaml"]
    greedy = mixed.read("job-0.yaml").replace('gpu: "8"', 'gpu: "9"').replace("job-0", "greedy")
    mixed.write("greedy.yaml", greedy.encode())
    options = ["--job", "greedy.yaml", "--format", "json"]
    findings = json.loads(mixed.run("rehearse", "prod", *arguments, *options, exits=1).stdout)["findings"]
    assert {finding["object"] for finding in findings} == {"Job/rdma-users/greedy"}
