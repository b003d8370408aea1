import pytest

from tests.support.in_memory import GPU_TOLERATION, assert_says, make, said, tried, workload

RULES = ("pod-fits-no-pool", "too-few-nodes")
GPUS = "resources: {limits: {nvidia.com/gpu: %s}}"
SCRATCH = "volumes: [{name: a, persistentVolumeClaim: {claimName: scratch}}]"
SELF = "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}"
APART = f"affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{{SELF}}}]}}}}"
SPREAD = f"topologySpreadConstraints: [{{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, {SELF}, %s}}]"
DEPLOYMENT = "apps/v1/Deployment"
ONE_POOL = """
    environments:
      prod:
        cluster: {version: "1.34", %s}
        pools:
          h100: {machine: BM.GPU.H100.8, %s}
"""


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (workload(GPUS % 8, f"{GPU_TOLERATION}, {SCRATCH}", "parallelism: 8"), None),
        (workload(GPUS % 9, GPU_TOLERATION), "error … h100: Insufficient nvidia.com/gpu, 9 asked of a node with 8"),
        (workload(GPUS % 1), "error … h100: untolerated taint {nvidia.com/gpu … Add a toleration"),
        (workload("resources: {limits: {nvidia.com/gpus: 1}}", GPU_TOLERATION), 'Did you mean "nvidia.com/gpu"?'),
        (workload("resources: {limits: {memory: 200Gi}}"), "services: Insufficient memory"),
        (workload(pod=SCRATCH), "error … didn't match PersistentVolume's node affinity"),
        (workload(pod="nodeSelector: {pool: service}"), "node affinity/selector … Did you mean pool=services?"),
        (workload(pod="nodeSelector: {topology.kubernetes.io/zone: a}"), "unchecked"),
        (workload(GPUS % 4, GPU_TOLERATION, "parallelism: 17"), "error: only 16 of its 17 pods"),
        (workload(GPUS % 8, GPU_TOLERATION, "parallelism: 17, completions: 2"), None),
        (workload(pod=APART, spec="replicas: 5", kind=DEPLOYMENT), "error … anti-affinity"),
        (workload(pod=SPREAD % "", spec="replicas: 5", kind=DEPLOYMENT), "error … topology spread"),
        (workload(pod=SPREAD % "nodeTaintsPolicy: Honor", spec="replicas: 5", kind=DEPLOYMENT), None),
        (workload(pod="initContainers: [{name: a, resources: {limits: {cpu: 32}}}]"), None),
        (workload(pod="initContainers: [{name: a, restartPolicy: Always, resources: {limits: {cpu: 32}}}]"), "cpu"),
    ],
)
def test_a_workload_in_the_example_site(manifest, expected):
    assert_says(said(tried(manifest), *RULES), expected)


@pytest.mark.parametrize(
    ("cluster", "pool", "manifest", "expected"),
    [
        ("extendedResourceToleration: true", "", workload(GPUS % 8, spec="parallelism: 99"), None),
        ("extendedResourceToleration: true", "", workload(), None),
        ("", "scheduler: slurm, count: 2", workload(GPUS % 8, "tolerations: [{operator: Exists}]"), "Slurm holds"),
    ],
    ids=["tolerations are added and the pool grows", "other nodes are not described", "slurm"],
)
def test_settings_of_the_site(cluster, pool, manifest, expected):
    assert_says(said(tried(manifest, text=ONE_POOL % (cluster, pool)), *RULES), expected)


def test_a_train_job_is_judged_by_the_pods_of_its_runtime():
    step = workload(pod=GPU_TOLERATION, labels={"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"})
    runtime = make("trainer.kubeflow.org/v1alpha1/TrainingRuntime", "torch")
    runtime["spec"] = {"template": {"spec": {"replicatedJobs": [{"name": "node", "template": step}]}}}
    trainer = "trainer: {numNodes: 9, resourcesPerNode: {limits: {nvidia.com/gpu: 8}}}"
    job = f"spec: {{runtimeRef: {{kind: TrainingRuntime, name: torch}}, {trainer}}}"
    scope = tried(runtime, make("trainer.kubeflow.org/v1alpha1/TrainJob", body=job))
    assert_says(said(scope, *RULES), "only 8 of its 9 pods")


@pytest.mark.parametrize(
    ("networks", "expected"),
    [
        ("oci-rdma-sriov, default/oci-rdma-sriov@net2", None),
        ('[{"name": "oci-rdma-sriov"}, {"name": "oci-rdma-sriov"}]', None),
        ("oci-rdma-sriov", "error: it requests 2 … attaches 1"),
        ("", "error: it requests 2 … attaches 0"),
        ("oci-rdma-sriov,oci-rdma-sriov,oci-rdma-sriov", "error: it requests 2 … attaches 3"),
    ],
)
def test_attachments_and_requests_agree(networks, expected):
    marks = f"annotations: {{k8s.v1.cni.cncf.io/networks: '{networks}'}}"
    job = workload("resources: {limits: {nvidia.com/sriov_rdma_vf: 2}}", template=marks)
    assert_says(said(tried(job), "rdma-attachments"), expected)


def test_jobs_take_turns_under_a_quota_and_services_do_not():
    first, second = (workload(GPUS % 8, spec="parallelism: 3", name=name) for name in "ab")
    assert said(tried(first, second), "quota-exceeded") == []
    service = workload(GPUS % 8, spec="replicas: 2", kind=DEPLOYMENT)
    expected = "requested: requests.nvidia.com/gpu=24, used: requests.nvidia.com/gpu=16"
    assert_says(said(tried(first, service), "quota-exceeded"), expected)
