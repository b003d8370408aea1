"""Each refusal and each sum behind a project's ResourceQuota and ClusterQueue, on both sides."""

import pytest

from gitops_gen.components.kueue import flavors
from gitops_gen.kube import yaml
from tests.support.hardware import CPU_POOL, GPU_POOL, assert_finds, inline, load, prerequisites, refusals
from tests.support.repository import by_name

GPU, VF = "nvidia.com/gpu", "nvidia.com/rdma_vf"
KUEUE, NO_BORROWING = "kueue: {}", "kueue: {borrowing: false}"
TOPOLOGY = "kueue: {topology: [a.org/rack]}"
AUTOSCALED = GPU_POOL.replace("count: 2, ", "")
SLURM = GPU_POOL.replace("count: 2", "count: 2, scheduler: slurm")
FAULTY = GPU_POOL.replace("count: 2", "count: 2, mig: none")
NAMESPACES_ONLY = "scope: namespaces, server: 'https://a.example.org'"


def shares(*numbers):
    return ", ".join(f"{name}: {{gpus: {{gpu: {number}}}}}" for name, number in zip("pqr", numbers, strict=False))


@pytest.mark.parametrize(
    ("pools", "platform", "projects", "expected"),
    [
        (GPU_POOL, KUEUE, shares(4, 4), None),
        (GPU_POOL, KUEUE, shares(4, 5, 0), "projects.q.gpus.gpu: the shares … add up to 9 GPUs, and it has 8"),
        (GPU_POOL, "", shares(8, 8), None),
        (AUTOSCALED, KUEUE, shares(99, 99), None),
        (FAULTY, KUEUE, shares(9, 9), "mig:"),
        (GPU_POOL, KUEUE, shares(9, 0), 'gpu: 9 GPUs is more than pool "gpu" has in prod. Ask for at most 8.'),
        (CPU_POOL, "", shares(1), "gpu: unknown pool"),
        (SLURM, "", shares(1), "gpu: Slurm schedules"),
        (SLURM, "", shares(0), None),
        (GPU_POOL, KUEUE, "p: {gpus: {gpu: 4}, maxGpus: {gpu: 4}}", None),
        (GPU_POOL, KUEUE, "p: {gpus: {gpu: 4}, maxGpus: {gpu: 3}}", "gpu: 3 is below the share of 4"),
        (GPU_POOL, KUEUE, "p: {maxGpus: {gpu: 3}}", 'gpu: "gpus" has no pool "gpu"'),
        (GPU_POOL, "", "p: {quota: {limits.a.org/b: 1}}", 'limits.a.org/b: … Write "requests.a.org/b"'),
        (GPU_POOL, "", "p: {quota: {pods: 1, requests.a.org/b: 1, count/jobs.batch: 1}}", None),
        (GPU_POOL, "", "p: {quota: {a.storageclass.storage.k8s.io/requests.storage: 1Gi}}", None),
        (GPU_POOL, TOPOLOGY, "", None),
        (AUTOSCALED, TOPOLOGY, "", "topology: … a count and a nodeSelector"),
        (GPU_POOL.replace("nodeSelector: {pool: gpu}, ", ""), TOPOLOGY, "", "a count and a nodeSelector"),
    ],
)
def test_refusals(pools, platform, projects, expected):
    assert_finds(refusals(pools, platform, projects), expected)


def quotas(manifest):
    """By flavor and resource: `nominalQuota`, then `+borrowingLimit` if there is one."""
    [group] = manifest["spec"]["resourceGroups"]
    found = {}
    for flavor in group["flavors"]:
        assert [entry.pop("name") for entry in flavor["resources"]] == group["coveredResources"]
        assert all(
            list(entry) in (["nominalQuota"], ["nominalQuota", "borrowingLimit"]) for entry in flavor["resources"]
        )
        amounts = ["+".join(entry.values()) for entry in flavor["resources"]]
        found[flavor["name"]] = dict(zip(group["coveredResources"], amounts, strict=True))
    return found


@pytest.mark.parametrize(
    ("pools", "kueue", "project", "gpus", "functions", "ceiling", "idle"),
    [
        (GPU_POOL, KUEUE, "gpus: {gpu: 3}", "3+5", "2+2", "8", "5"),
        (GPU_POOL, KUEUE, "gpus: {gpu: 3}, maxGpus: {gpu: 4}", "3+1", "2+0", "4", "5"),
        (GPU_POOL, KUEUE, "gpus: {gpu: 0}", "0+8", "0+4", "8", "8"),
        (GPU_POOL, KUEUE, "gpus: {gpu: 8}", "8+0", "4+0", "8", "0"),
        (GPU_POOL, KUEUE, "", "0+0", "0+0", "0", "8"),
        (AUTOSCALED, KUEUE, "gpus: {gpu: 3}", "3+0", "2+0", "3", "0"),
        (GPU_POOL, NO_BORROWING, "gpus: {gpu: 3}, maxGpus: {gpu: 4}", "3", "2", "3", None),
    ],
)
def test_a_share_what_it_may_borrow_and_what_is_nobodys(pools, kueue, project, gpus, functions, ceiling, idle):
    units = load(pools, f"rdma: {{}}, {kueue}", f"p: {{{project}}}").units
    own, common = by_name(units["p"].objects), by_name(units["kueue"].objects)
    found = quotas(own["ClusterQueue/p"])["gpu"]
    assert (found[GPU], found[VF]) == (gpus, functions)
    assert own["ResourceQuota/quota"]["spec"]["hard"][f"requests.{GPU}"] == ceiling
    assert (quotas(common["Cohort/projects"])["gpu"][GPU] if "Cohort/projects" in common else None) == idle


@pytest.mark.parametrize(
    ("pools", "expected"), [(GPU_POOL, "cpu: '16', memory: 16Gi"), (AUTOSCALED, "cpu: 8k, memory: 8000Gi")]
)
def test_only_devices_are_rationed(pools, expected):
    queue = by_name(load(pools, KUEUE, shares(8)).units["p"].objects)["ClusterQueue/p"]
    assert quotas(queue) == {
        "gpu": inline(f"{expected}, ephemeral-storage: 1Pi, {GPU}: 8+0"),
        "other.nodes": inline(f"cpu: 100k, memory: 1Pi, ephemeral-storage: 1Pi, {GPU}: 0+0"),
    }


@pytest.mark.parametrize(
    ("kueue", "expected"),
    [
        (KUEUE, "cohortName: projects, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}"),
        (NO_BORROWING, "preemption: {withinClusterQueue: LowerPriority}"),
    ],
)
def test_a_projects_queues(kueue, expected):
    unit = load(GPU_POOL, kueue, shares(4)).units["p"]
    found = by_name(unit.objects)
    del found["ClusterQueue/p"]["spec"]["resourceGroups"]
    selector = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: p}}"
    assert found["ClusterQueue/p"]["spec"] == inline(f"{selector}, {expected}")
    assert found["LocalQueue/default"]["spec"] == {"clusterQueue": "p"}
    assert found["LocalQueue/default"]["apiVersion"] == "kueue.x-k8s.io/v1beta2"
    assert "kueue" in unit.needs


PRIORITIES = "WorkloadPriorityClass/low WorkloadPriorityClass/normal WorkloadPriorityClass/high"
QUEUES = "ClusterQueue/p LocalQueue/default"
WITH_GPU = f"{PRIORITIES} ResourceFlavor/gpu"
TWO_TAINTS = GPU_POOL.replace("taints: [", "taints: [{key: a, effect: PreferNoSchedule}, ")


@pytest.mark.parametrize(
    ("pools", "platform", "cluster", "expected"),
    [
        (GPU_POOL, "", "", ""),
        (SLURM, KUEUE, "", PRIORITIES),
        (GPU_POOL, f"{KUEUE}, argocd: {{project: team}}", NAMESPACES_ONLY, "LocalQueue/default"),
        (TWO_TAINTS, NO_BORROWING, "", f"{WITH_GPU} ResourceFlavor/other.nodes {QUEUES}"),
        (GPU_POOL.replace("/gpu}", "/gpu, effect: PreferNoSchedule}"), NO_BORROWING, "", f"{WITH_GPU} {QUEUES}"),
        (f"{GPU_POOL}, {CPU_POOL}", NO_BORROWING, "", f"{WITH_GPU} ResourceFlavor/cpu {QUEUES}"),
        (GPU_POOL, TOPOLOGY, "", f"{WITH_GPU} Topology/nodes Cohort/projects {QUEUES}"),
    ],
)
def test_which_of_kueues_objects_a_site_gets(pools, platform, cluster, expected):
    env = load(pools, platform, shares(0), cluster)
    made = [each for unit in env.units.values() for each in unit.objects if "kueue" in each["apiVersion"]]
    assert by_name(made).keys() == set(expected.split())
    assert ("kueue-controller" in env.units) == bool(platform and not cluster)
    assert all((part in prerequisites(env)) == bool(cluster) for part in ("ClusterQueue/p", "Kueue 0.15"))


def test_flavors_without_gpus_come_first_and_then_by_name():
    pools = ", ".join(
        [
            GPU_POOL,
            CPU_POOL.replace("cpu: {", "z: {"),
            GPU_POOL.replace("gpu: {", "a: {").replace("pool: gpu", "pool: a"),
        ]
    )
    queue = by_name(load(pools, KUEUE, shares(1)).units["p"].objects)["ClusterQueue/p"]
    assert list(quotas(queue)) == ["z", "a", "gpu"]


@pytest.mark.parametrize(
    ("kueue", "taint", "expected"),
    [(KUEUE, "key: a", ""), (KUEUE, "key: a, value: b", ""), (TOPOLOGY, "key: a", "topologyName: nodes")],
)
def test_a_flavor_has_its_pools_labels_and_taints(kueue, taint, expected):
    found = by_name(load(GPU_POOL.replace("key: nvidia.com/gpu", taint), kueue).units["kueue"].objects)
    placement = f"nodeLabels: {{pool: gpu}}, nodeTaints: [{{{taint}, effect: NoSchedule}}]"
    assert found["ResourceFlavor/gpu"]["spec"] == inline(f"{placement}, {expected}")


def test_a_topology_asks_for_its_labels_and_ends_with_the_host():
    env = load(GPU_POOL, "kueue: {topology: [kubernetes.io/hostname, a.org/rack]}")
    levels = by_name(env.units["kueue"].objects)["Topology/nodes"]["spec"]["levels"]
    assert [level["nodeLabel"] for level in levels] == ["a.org/rack", "kubernetes.io/hostname"]
    assert [line.split()[2] for line in prerequisites(env).splitlines() if "runs jobs" in line] == ["a.org/rack"]


@pytest.mark.parametrize("trainer", ["", "kubeflow-trainer: {}"])
def test_kueue_takes_train_jobs_only_where_their_crd_is(trainer):
    values = load(GPU_POOL, f"{KUEUE}, {trainer}").units["kueue-controller"].values
    frameworks = yaml.load(values["managerConfig"]["controllerManagerConfigYaml"])["integrations"]["frameworks"]
    assert ("trainer.kubeflow.org/trainjob" in frameworks) == bool(trainer)


def pool(name, selector, more=""):
    return f"{name}: {{cpu: 1, memory: 1Gi, nodeSelector: {{{selector}}}, {more}}}"


@pytest.mark.parametrize(
    ("own", "others", "ruled_out"),
    [
        ("", [pool("b", "k: b")], []),
        ("", [pool("b", "k: b, l: b")], []),
        ("", [pool("b", "l: b"), pool("c", "l: c")], [{"l": ["b", "c"]}]),
        ("", [pool("b", "l: b, m: b")], [{"l": ["b"]}, {"m": ["b"]}]),
        ("labels: {m: a, n: a}", [pool("b", "l: b, m: b, n: b")], [{"m": ["b"]}]),
        ("labels: {l: b}", [pool("b", "l: b, m: b")], [{"m": ["b"]}]),
        ("", [pool("b", "l: b", "taints: [{key: t}]")], []),
        ("", [pool("b", "l: b", "taints: [{key: t, effect: PreferNoSchedule}]")], [{"l": ["b"]}]),
        ("taints: [{key: t}, {key: u}]", [pool("b", "l: b", "taints: [{key: t}]")], [{"l": ["b"]}]),
        ("taints: [{key: t}]", [pool("b", "l: b", "taints: [{key: t}, {key: u}]")], []),
    ],
)
def test_a_job_rules_out_the_flavors_that_kueue_would_mistake_for_its_own(own, others, ruled_out):
    terms = [
        {"matchExpressions": [{"key": key, "operator": "NotIn", "values": values} for key, values in term.items()]}
        for term in ruled_out
    ]
    expected = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    env = load(", ".join([pool("a", "k: a", own), *others]), KUEUE)
    assert flavors.affinity(env, "a") == (expected if terms else {})


@pytest.mark.parametrize(
    ("platform", "share", "needs_plugin"), [("", 3, True), ("", 0, False), ("gpu-operator: {}", 3, False)]
)
def test_without_kueue_the_share_is_the_quota(platform, share, needs_plugin):
    env = load(GPU_POOL, platform, f"p: {{gpus: {{gpu: {share}}}, quota: {{pods: 5}}, defaults: {{cpu: 2}}}}")
    found = by_name(env.units["p"].objects)
    assert found["ResourceQuota/quota"]["spec"] == {"hard": {f"requests.{GPU}": str(share), "pods": "5"}}
    assert found["LimitRange/defaults"]["spec"]["limits"][0]["default"] == {"cpu": "2", "memory": "2Gi"}
    assert ("a GPU driver and device plugin" in prerequisites(env)) == needs_plugin


def test_a_pool_with_a_fabric_and_no_gpus_adds_nothing_to_the_quota():
    quota = by_name(load(GPU_POOL.replace("gpus: 4, ", ""), "rdma: {}", "p: {}").units["p"].objects)[
        "ResourceQuota/quota"
    ]
    assert (quota["apiVersion"], quota["spec"]["hard"]) == ("v1", {f"requests.{GPU}": "0"})


def test_the_base_has_no_pools_and_so_takes_the_shares_as_written():
    base = load(GPU_POOL, KUEUE, shares(3)).site.base
    assert by_name(base.units["p"].objects)["ResourceQuota/quota"]["spec"]["hard"] == {f"requests.{GPU}": "3"}


def test_findings_in_quotas_and_queues_lead_to_their_settings():
    entries = load(GPU_POOL, KUEUE, "p: {gpus: {gpu: 3}, quota: {pods: 5}}").units["p"].entries
    by_kind = {entry.manifest["kind"]: entry for entry in entries}
    settings = [by_kind[kind].at[-1] for kind in ("ResourceQuota", "ClusterQueue", "LocalQueue", "LimitRange")]
    assert settings == ["gpus", "gpus", "gpus", "defaults"]
    assert by_kind["ResourceQuota"].fields["spec", "hard", "pods"][-2:] == ("quota", "pods")


@pytest.mark.parametrize(
    ("setting", "accepted", "refused"),
    [
        ("startTimeoutMinutes: %d", 1, 0),
        ("maxRequeues: %d", 0, -1),
        ("priorities: {a: %d}", 10**9, 10**9 + 1),
        ("priorities: {a: %d}", -(10**9), -(10**9) - 1),
    ],
)
def test_the_bounds_of_kueues_settings(setting, accepted, refused):
    assert refusals(GPU_POOL, f"kueue: {{{setting % accepted}}}") == []
    assert_finds(refusals(GPU_POOL, f"kueue: {{{setting % refused}}}"), f"platform.kueue.{setting.partition(':')[0]}")
