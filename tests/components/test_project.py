import pytest

from tests.support.gpus import A3, CPU, DGX, H100, site

HOME = (
    "storage: {volumes: {home: {nfs: {server: s, path: /h}, size: 1Ti}, data: {nfs: {server: s, path: /d}, size: 1Ti}}}"
)


@pytest.mark.parametrize(
    ("platform", "project", "level", "access"),
    [
        ("", "gpus: {h100: 8}", "baseline", None),
        ("rdma: {}", "gpus: {h100: 0}", "baseline", None),
        ("rdma: {}", "gpus: {h100: 8}", "privileged", "ipc-lock"),
        ("rdma: {}", "gpus: {h100: 8}, podSecurity: restricted", "restricted", None),
        ("rdma: {networks: {n: {mode: hostNetwork}}}", "gpus: {h100: 8}", "privileged", "host-network"),
        ("rdma: {}, tcpx: {}", "gpus: {a3: 8}", "privileged", "tcpx"),
    ],
)
def test_a_namespace_permits_what_its_fabric_needs(repo, platform, project, level, access):
    labels = site(repo, f"{H100}, {A3}", platform, project).objects("p")["Namespace/p"]["metadata"]["labels"]
    assert (labels["pod-security.kubernetes.io/enforce"], labels.get("gitops-gen/fabric-access")) == (level, access)


def test_the_quota_covers_the_fabric_and_closes_other_pools(repo):
    pools = f"{H100}, mig: {{machine: a2-highgpu-1g, mig: all-1g.5gb}}"
    made = site(repo, pools, "rdma: {}, gpu-operator: {mig: {strategy: mixed}}", "gpus: {h100: 16}").objects("p")
    assert made["ResourceQuota/quota"]["spec"]["hard"] == {
        "requests.nvidia.com/gpu": "16",
        "requests.nvidia.com/rdma_vf": "32",
        "requests.nvidia.com/mig-1g.5gb": "0",
    }


def test_a_share_counts_slices(repo):
    pool = "l4: {machine: g2-standard-4, count: 2, timeSlicing: 4}"
    assert "at most 8" in site(repo, pool, "gpu-operator: {}", "gpus: {l4: 9}").problems()[0]


@pytest.mark.parametrize(
    ("project", "words"),
    [
        ("gpus: {h100: 33}", "Ask for at most 32"),
        ("gpus: {cpu: 1}", "Ask for at most 0"),
        ("gpus: {slurm: 8}", "Slurm schedules"),
        ("gpus: {h100: 8}, maxGpus: {h100: 4}", "below the share"),
        ("maxGpus: {h100: 4}", "a share of 0 only borrows"),
        ("quota: {limits.nvidia.com/gpu: 4}", 'Write "requests.nvidia.com/gpu"'),
        ("namespace: kube-system", "belongs to Kubernetes"),
        ("volumes: {home: {}, data: {mountPath: /home/}}", "another mountPath"),
    ],
)
def test_a_project_that_could_not_work_is_refused(repo, project, words):
    (problem,) = site(repo, f"{H100}, {CPU}, slurm: {{machine: DGX-H100, scheduler: slurm}}", HOME, project).problems()
    assert problem.startswith("site.yaml:5: ")
    assert words in problem


def test_a_topology_file_reaches_the_projects_of_its_pool(repo):
    site(repo, DGX.replace("count", "topologyFile: topo.xml, count"), "", "gpus: {dgx: 8}")
    assert repo.problems()[0].startswith("site.yaml:9: ")
    repo.write("topo.xml", b"\xef\xbb\xbf<system/>\r\n")
    assert repo.objects("p")["ConfigMap/nccl-topology"]["data"] == {"topo.xml": "<system/>\n"}


def test_members_may_submit_train_jobs_and_only_read_their_queue(repo):
    made = site(repo, H100, "kueue: {}, kubeflow-trainer: {}", "serviceAccounts: [ada]").objects("p")
    verbs = {resource: rule["verbs"] for rule in made["Role/jobs"]["rules"] for resource in rule["resources"]}
    assert ("create" in verbs["trainjobs"], "create" in verbs["workloads"]) == (True, False)
    assert made["RoleBinding/jobs"]["subjects"] == made["RoleBinding/members"]["subjects"]
