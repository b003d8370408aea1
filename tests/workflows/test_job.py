import itertools
import json
import re

import pytest

from gitops_gen.components.shared import containers
from gitops_gen.kube import quantity, yaml
from tests.support.gpus import A3, CPU, DGX, H100, job, run_job, site, variables

SHARES = """storage: {volumes: {
    home: {nfs: {server: s, path: /h}, size: 1Ti}, fast: {nfs: {server: s, path: /f}, size: 1Ti, pools: [h100]}}}"""
SHARES = " ".join(SHARES.split())


@pytest.fixture
def oci(repo):
    pools = f"{H100}, {CPU}, slurm: {{machine: BM.GPU4.8, scheduler: slurm}}"
    return site(repo, pools, f"rdma: {{}}, {SHARES}", "gpus: {h100: 24}, volumes: [home, fast]")


def parts(manifest):
    """The pod's metadata, its spec and its main container."""
    template = manifest["spec"].get("template", manifest)
    return template["metadata"], template["spec"], template["spec"]["containers"][0]


def test_a_job_across_nodes_takes_the_whole_fabric_and_finds_its_first_rank(oci):
    made = job(oci, "--nodes 2")
    metadata, pod, container = parts(made)
    limits, service = container["resources"]["limits"], oci.objects("p")["Service/jobs"]["spec"]
    assert metadata["annotations"]["k8s.v1.cni.cncf.io/networks"].split(",") == ["roce"] * 16
    assert (limits["nvidia.com/gpu"], limits["nvidia.com/rdma_vf"]) == ("8", "16")
    assert (made["spec"]["completionMode"], made["spec"]["completions"], made["spec"]["parallelism"]) == (
        "Indexed",
        2,
        2,
    )
    assert variables(container)["PET_MASTER_ADDR"] == f"train-0.{pod['subdomain']}" == "train-0.jobs"
    assert service["selector"].items() <= metadata["labels"].items()
    assert {each["mountPath"] for each in container["volumeMounts"]} == {"/home", "/fast", "/dev/shm"}


def test_a_part_of_a_node_gets_its_part_and_no_privilege(oci):
    whole, part = (parts(job(oci, options))[2] for options in ("", "--gpus 2"))
    for resource in ("cpu", "memory"):
        of_whole, of_part = (quantity.parse(each["resources"]["limits"][resource]) for each in (whole, part))
        assert of_whole / 5 < of_part <= of_whole / 4
    assert "securityContext" not in whole
    assert set(whole["resources"]["limits"]) == {"cpu", "memory", "nvidia.com/gpu"}


def test_the_hosts_network_names_the_compute_ports_exactly(repo):
    site(repo, H100, "rdma: {networks: {n: {mode: hostNetwork}}}", "gpus: {h100: 16}")
    _, pod, container = parts(job(repo, "--nodes 2"))
    assert (pod["hostNetwork"], pod["dnsPolicy"]) == (True, "ClusterFirstWithHostNet")
    assert variables(container)["NCCL_IB_HCA"].startswith("=mlx5_0,mlx5_1,mlx5_3,")


def test_the_receive_daemon_ends_with_the_job(repo):
    metadata, pod, container = parts(job(site(repo, A3, "tcpx: {daemonVersion: v9}", "gpus: {a3: 16}"), "--nodes 2"))
    (daemon,), marks = pod["initContainers"], metadata["annotations"]
    assert (daemon["restartPolicy"], daemon["image"][-3:], len(pod["containers"])) == ("Always", ":v9", 1)
    assert len(yaml.load(marks[f"devices.gke.io/container.{daemon['name']}"])) == 10
    networks = [each["network"] for each in json.loads(marks["networking.gke.io/interfaces"])]
    assert {f"Network/{name}" for name in networks[1:]} < set(repo.objects("tcpx"))
    assert {"name": "tcpx-socket", "mountPath": "/tmp"} in container["volumeMounts"]


def test_variables_of_the_job_win_over_the_pools_and_those_over_the_machines(repo):
    pool = "h100: {machine: BM.GPU.H100.8, env: {NCCL_IB_TC: 1, NCCL_IB_SL: 1, NCCL_IB_HCA: x, NCCL_DEBUG: null}}"
    container = parts(job(site(repo, pool, "rdma: {}", "gpus: {h100: 16}"), "--nodes 2 --var NCCL_IB_SL=a=b"))[2]
    found = variables(container)
    assert [found.get(f"NCCL_{name}") for name in ("IB_TC", "IB_SL", "IB_HCA", "DEBUG")] == ["1", "a=b", "x", None]
    assert len(found) == len(container["env"])


@pytest.mark.parametrize(("volumes", "selector"), [("home, fast", "BM.GPU.H100.8"), ("home", "cpu")])
def test_a_job_without_gpus_goes_where_its_volumes_are(oci, volumes, selector):
    _, pod, container = parts(job(oci.edit("site.yaml", "[home, fast]", f"[{volumes}]"), "--cpu-only"))
    assert (list(pod["nodeSelector"].values()), "tolerations" in pod) == ([selector], selector != "cpu")
    assert container["resources"]["limits"] == {"cpu": "1", "memory": "2Gi"}


def test_a_volume_that_the_pool_cannot_mount_is_left_out_aloud(oci):
    result = run_job(oci, "--cpu-only --pool cpu")
    assert "cannot mount fast" in result.stderr
    assert "fast" not in result.stdout


def test_an_image_without_a_fixed_tag_gets_a_note(oci):
    assert "no fixed tag" in run_job(oci, "--image host:5000/train").stderr
    assert not run_job(oci, "").stderr


def test_an_interactive_pod_gives_its_gpu_back(oci):
    made = job(oci, "--interactive --hours 2")
    assert (made["kind"], made["spec"]["activeDeadlineSeconds"]) == ("Pod", 7200)
    assert parts(made)[2]["resources"]["limits"]["nvidia.com/gpu"] == "1"


def test_defaults_shrink_to_the_projects_quota(repo):
    site(repo, H100, "", "gpus: {h100: 16}, quota: {limits.cpu: 64, requests.memory: 100Gi}")
    limits = parts(job(repo, "--nodes 2"))[2]["resources"]["limits"]
    assert (limits["cpu"], limits["memory"]) == ("32", "50Gi")
    assert "64 of limits.cpu, and this needs 66" in run_job(repo, "--nodes 2 --cpu 33", exits=2).stderr


def test_a_queue_and_a_priority_are_labels(repo):
    result = run_job(site(repo, H100, "kueue: {}", "gpus: {h100: 8}"), "--nodes 2 --priority low")
    labels = yaml.load(result.stdout)["metadata"]["labels"]
    assert f"LocalQueue/{labels['kueue.x-k8s.io/queue-name']}" in repo.objects("p")
    assert f"WorkloadPriorityClass/{labels['kueue.x-k8s.io/priority-class']}" in repo.objects("kueue")
    assert "can be preempted" in result.stderr


def test_the_nccl_test_cannot_pass_over_tcp(oci):
    container = parts(job(oci, "--nccl-test --min-bandwidth 300"))[2]
    *launcher, program, least = container["command"]
    compile(program, "all_reduce", "exec")
    assert (launcher[0], least, variables(container)["NCCL_NET"]) == ("torchrun", "300", "IB")


def test_a_train_job_differs_from_a_job_only_in_who_sets_the_ranks(repo):
    site(
        repo,
        A3,
        f"tcpx: {{}}, kubeflow-trainer: {{}}, {SHARES.replace('h100', 'a3')}",
        "gpus: {a3: 16}, volumes: [home]",
    )
    for options in ("--nodes 2", "--gpus 2"):
        train, (metadata, pod, container) = job(repo, f"{options} --kind trainjob")["spec"], parts(job(repo, options))
        runtime = repo.objects("kubeflow-trainer")[f"ClusterTrainingRuntime/{train['runtimeRef']['name']}"]
        template, patch = (
            each["template"]["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]
            for each in (runtime["spec"], train["runtimePatches"][0]["trainingRuntimeSpec"])
        )
        assert template.get("metadata", {}).get("annotations") == metadata.get("annotations")
        assert template["spec"].get("initContainers") == pod.get("initContainers")
        assert patch["spec"]["volumes"] + template["spec"]["volumes"] == pod["volumes"]
        assert train["trainer"]["resourcesPerNode"] == container["resources"]
        assert variables(template["spec"]["containers"][0]).items() < variables(container).items()


def as_the_kubelet_expands(text):
    return re.sub(r"\$\$|\$\([^)]*\)", lambda found: "$" if found[0] == "$$" else "expanded", text)


def test_any_mix_of_dollars_and_brackets_survives_the_kubelet():
    for text in map("".join, itertools.product("$()A", repeat=6)):
        assert as_the_kubelet_expands(containers.verbatim(text)) == text


def test_arguments_reach_the_container_unchanged(oci):
    command = ["sh", "-c", "echo $HOME $(date) $$\n", "--nodes", "--", "no", "0644", "1e3", "", " {{ x }}: 'é' # "]
    assert list(map(as_the_kubelet_expands, parts(job(oci, "", *command))[2]["command"])) == command


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--nodes 5", '5 nodes is more than pool "h100" has in prod. Ask for at most 4.'),
        ("--nodes 4", 'is 24 GPUs of pool "h100", and this needs 32'),
        ("--gpus 9", "at most 8 of nvidia.com/gpu"),
        ("--nodes 2 --gpus 4", "takes whole nodes"),
        ("--pool h10", 'Did you mean "h100"?'),
        ("--pool cpu", "Use --cpu-only"),
        ("--pool slurm --cpu-only", "Slurm schedules"),
        ("--memory 3Ti", "has only 2Ti of memory"),
        ("--memory 64", "give the unit"),
        ("--cpu many", "not a quantity"),
        ("--mig 1g.10gb", "Leave out --mig"),
        ("--priority high", "component kueue"),
        ("--kind trainjob", "component kubeflow-trainer"),
        ("--interactive --nodes 2", "one node"),
        ("--cpu-only --gpus 1", "means no GPUs"),
        ("--cpu-only --nccl-test", "needs whole GPUs"),
        ("--var TOKEN", "NAME=VALUE"),
        ("--project q", 'no project "q"'),
    ],
)
def test_a_request_that_can_never_run_is_refused_with_the_reason(oci, options, words):
    result = run_job(oci, options, exits=2)
    assert words in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("name", ["Train", "1st", "x" * 62])
def test_a_name_must_suit_the_pods_too(oci, name):
    assert "at most 61" in run_job(oci, "", name=name, exits=2).stderr


def test_the_projects_first_pool_that_fits_is_chosen(repo):
    site(repo, f"{H100}, {DGX}", "", "gpus: {h100: 8, dgx: 16}")
    assert 'on pool "h100"' in run_job(repo, "").stderr
    assert 'on pool "dgx"' in run_job(repo, "--nodes 2").stderr
    assert len(run_job(repo, "--nodes 3", exits=2).stderr.splitlines()) == 2


def test_a_stricter_project_is_told_that_it_has_no_fabric(repo):
    site(repo, H100, "rdma: {}", "gpus: {h100: 16}, podSecurity: baseline")
    assert "--no-fabric" in run_job(repo, "--nodes 2", exits=2).stderr
    assert "podAntiAffinity" in parts(job(repo, "--nodes 2 --no-fabric --gpus 1"))[1]["affinity"]
