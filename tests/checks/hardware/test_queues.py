"""What Kueue would never admit, or admit to the wrong nodes, on both sides of each limit."""

import pytest

from tests.support.hardware import (
    BOTH_POOLS,
    ON_CPU,
    ON_GPU,
    TOLERATES_ALL,
    affinity,
    assert_finds,
    chart,
    findings,
    limits,
    term,
)
from tests.support.in_memory import make, workload

API, LABEL = "kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/queue-name"
NEVER, WRONG, BLOCKED = "queue-never-admits", "queue-wrong-flavor", "queue-blocked-by-one-job"
LOCAL_QUEUE = make(f"{API}/LocalQueue", "default", "spec: {clusterQueue: q}")


def group(resource="cpu", **quotas):
    """A resource group. Each keyword is a flavor, and its quota."""
    listed = [f"{{name: {name}, resources: [{{name: {resource}, {quota}}}]}}" for name, quota in quotas.items()]
    return f"{{coveredResources: [{resource}], flavors: [{', '.join(listed)}]}}"


FOUR = group(a="nominalQuota: 4")


def queue(groups=FOUR, spec="", name="q", kind="ClusterQueue", selector="{}"):
    body = f"spec: {{namespaceSelector: {selector}, resourceGroups: [{groups}], {spec}}}"
    return make(f"{API}/{kind}", name, body, None)


def cohort(name, spec="", groups=FOUR):
    return queue(groups, spec, name, "Cohort")


def flavor(name, spec=""):
    return make(f"{API}/ResourceFlavor", name, f"spec: {{{spec}}}", None)


def job(cpus=1, pod="", spec="", **options):
    return workload(limits(f"cpu: {cpus}"), pod, spec, **options)


def configuration(settings, version="v1beta2"):
    return f"{{apiVersion: config.kueue.x-k8s.io/{version}, {settings}}}"


def kueue(text, *manifests):
    return chart("kueue", {"managerConfig": {"controllerManagerConfigYaml": text}}, *manifests)


IN_C = "cohortName: c"
PEER = queue(spec=IN_C, name="peer")


@pytest.mark.parametrize(
    ("queues", "most"),
    [
        ([queue()], 4),
        ([queue(), queue(name="alone")], 4),
        ([queue(group(a="nominalQuota: 4", b="nominalQuota: 3"))], 7),
        ([queue(f"{FOUR}, {group('memory', b='nominalQuota: 3')}")], 4),
        ([queue(spec=IN_C)], 4),
        ([queue(spec=IN_C), PEER], 8),
        ([queue(spec="cohort: c"), PEER], 8),
        ([queue(group(a="borrowingLimit: 9"), IN_C), PEER], 4),
        ([queue(spec="cohortName: d"), PEER, cohort("c")], 4),
        ([queue(spec=IN_C), PEER, cohort("c")], 12),
        ([queue(group(a="nominalQuota: 4, borrowingLimit: 1"), IN_C), PEER], 5),
        ([queue(group(a="nominalQuota: 4, borrowingLimit: 0"), IN_C), PEER], 4),
        ([queue(spec=IN_C), queue(group(a="nominalQuota: 4, lendingLimit: 2"), IN_C, "peer")], 6),
        ([queue(spec=IN_C), queue(group(b="nominalQuota: 4"), IN_C, "peer")], 4),
        ([queue(spec="cohortName: d"), PEER, cohort("d", "parentName: e"), cohort("e", "parentName: c")], 16),
    ],
)
def test_a_job_gets_the_queues_quota_and_what_it_can_borrow(queues, most):
    assert findings(NEVER, job(spec=f"parallelism: {most}"), beside=[LOCAL_QUEUE, *queues]) == []
    lines = findings(NEVER, job(spec=f"parallelism: {most + 1}"), beside=[LOCAL_QUEUE, *queues])
    assert_finds(lines, f"error … resources.limits.cpu: … asks for {most + 1}, and ClusterQueue/q can give {most}.")


def test_cohorts_in_a_circle_end():
    circle = [cohort("c", "parentName: d", ""), cohort("d", "parentName: c", "")]
    assert_finds(findings(NEVER, job(5), beside=[LOCAL_QUEUE, queue(spec=IN_C), *circle]), "can give 4")


NAMED = {LABEL: "named"}
CRON_JOB = make("batch/v1/CronJob") | {"spec": {"jobTemplate": job(5, labels=NAMED)}}


@pytest.mark.parametrize(
    ("manifest", "local_queue", "is_refused"),
    [
        (job(5), "default", True),
        (job(5), "named", False),
        (job(5, labels=NAMED), "named", True),
        (job(5, labels=NAMED), "default", False),
        (CRON_JOB, "named", True),
        (job(5, kind="apps/v1/DaemonSet"), "default", False),
        (job(4, spec="replicas: 2", kind="apps/v1/Deployment"), "default", False),
        (job(5, kind="apps/v1/Deployment"), "default", True),
        (job(4, spec="parallelism: 0"), "default", False),
        (job(5, spec="parallelism: 0"), "default", True),
    ],
)
def test_which_workloads_a_queue_takes(manifest, local_queue, is_refused):
    local = make(f"{API}/LocalQueue", local_queue, "spec: {clusterQueue: q}")
    assert_finds(findings(NEVER, manifest, beside=[local, queue()]), "insufficient quota" if is_refused else None)


@pytest.mark.parametrize(
    ("excluded", "expected"),
    [
        ("", "error … limits.a.org/fpga: resource a.org/fpga unavailable in ClusterQueue/q"),
        ("a.org/gpu", "unavailable"),
        ("b.org, a.org/f", None),
    ],
)
def test_a_queue_must_cover_each_resource_that_kueue_counts(excluded, expected):
    installed = kueue(configuration(f"resources: {{excludeResourcePrefixes: [{excluded}]}}"))
    manifest = workload(limits("cpu: 1, a.org/fpga: 1"))
    assert_finds(findings(NEVER, manifest, beside=[LOCAL_QUEUE, queue(), flavor("a"), installed]), expected)


def test_a_path_on_its_own_may_lack_the_rest_of_the_cohort():
    assert_finds(findings(NEVER, job(5), LOCAL_QUEUE, queue(), fragment=True), "warning … insufficient quota")


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("{matchLabels: {team: a, kubernetes.io/metadata.name: vision}}", None),
        ("{matchLabels: {team: b}}", f"error Job/vision/web metadata.labels.{LABEL}: … does not select this namespace"),
        ("null", "error ClusterQueue/q spec: without namespaceSelector it admits nobody"),
    ],
)
def test_a_queue_must_select_the_namespace(selector, expected):
    namespace = make("Namespace", "vision", namespace=None, labels={"team": "a"})
    assert_finds(findings(NEVER, job(), LOCAL_QUEUE, queue(selector=selector), namespace), expected)


AT_QUOTA = "spec.resourceGroups.0.flavors.0.resources.0: "
SWAPPED = "{coveredResources: [cpu, memory], flavors: [{name: a, resources: [{name: memory}, {name: cpu}]}]}"


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (queue(f"{FOUR}, {group('memory', b='')}"), None),
        (queue(f"{FOUR}, {group('memory', a='')}"), 'error … spec.resourceGroups.1: "a" is in two resource groups'),
        (queue(f"{FOUR}, {group('cpu', b='')}"), '"cpu" is in two resource groups'),
        (queue(f"{FOUR}, {FOUR}"), '"a" is in two resource groups'),
        (queue(SWAPPED), "spec.resourceGroups.0.flavors.0.resources: … Write cpu, memory."),
        (queue(group(a="borrowingLimit: 1")), f"{AT_QUOTA}only a queue in a cohort"),
        (queue(group(a="nominalQuota: 1, lendingLimit: 1")), "only a queue in a cohort"),
        (queue(group(a="borrowingLimit: 1"), IN_C), None),
        (queue(group(a="nominalQuota: 2, lendingLimit: 2"), IN_C), None),
        (queue(group(a="nominalQuota: 2, lendingLimit: 3"), IN_C), f"{AT_QUOTA}it lends more than its nominalQuota"),
        (queue(group(a="lendingLimit: 1"), IN_C), "it lends more"),
    ],
)
def test_what_kueues_webhook_refuses(manifest, expected):
    assert_finds(findings("queue-invalid", manifest), expected)


A_THEN_B = group(a="nominalQuota: 4", b="nominalQuota: 8")
RACK, SHELF = "nodeLabels: {rack: x}", "nodeLabels: {shelf: z}"
ON_RACK, ON_SHELF = "nodeSelector: {rack: x}", "nodeSelector: {shelf: z}"
TAINT = "nodeTaints: [{key: k, value: v, effect: NoSchedule}]"
TOLERATION = "tolerations: [{key: k, value: v, effect: NoSchedule}]"
AT_SELECTOR = "spec.template.spec.nodeSelector: "


def on(*terms):
    return f"affinity: {{{affinity(*terms)}}}"


@pytest.mark.parametrize(
    ("a", "b", "manifest", "expected"),
    [
        (RACK, SHELF, job(), None),
        (RACK, SHELF, job(pod=ON_SHELF), f'error … {AT_SELECTOR}Kueue gives it the flavor "a", and adds rack=x to'),
        (RACK, SHELF, job(pod=ON_RACK), 'warning … when "a" is full, Kueue gives it the flavor "b"'),
        (RACK, SHELF, job(4, ON_SHELF), 'the flavor "a"'),
        (RACK, SHELF, job(5, ON_SHELF), None),
        (RACK, SHELF, job(5, ON_RACK), 'error … nodeSelector: Kueue gives it the flavor "b"'),
        (RACK, SHELF, job(pod=f"{ON_SHELF}, {on(term('rack', 'NotIn', 'x'))}"), None),
        (RACK, SHELF, job(pod=on(term("shelf", "In", "z"))), 'the flavor "a"'),
        (RACK, SHELF, job(pod=on(term("shelf", "NotIn", "z"))), None),
        (RACK, SHELF, job(pod=on(term("shelf", "In", "z"), term("rack", "In", "x"))), None),
        (RACK, "nodeLabels: {rack: z}", job(pod="nodeSelector: {rack: z}"), None),
        (RACK, "nodeLabels: {rack: x, shelf: z}", job(pod=ON_RACK), None),
        ("nodeLabels: {rack: x, row: w}", SHELF, job(pod="nodeSelector: {rack: x, shelf: z}"), "adds rack=x, row=w"),
        (RACK, "", job(pod=ON_SHELF), None),
        ("", SHELF, job(pod=ON_SHELF), None),
        (f"{RACK}, {TAINT}", SHELF, job(pod=ON_SHELF), None),
        (f"{RACK}, {TAINT}", SHELF, job(pod=f"{ON_SHELF}, {TOLERATION}"), 'the flavor "a"'),
        (f"{RACK}, {TAINT}, {TOLERATION}", SHELF, job(pod=ON_SHELF), 'the flavor "a"'),
        (f"{RACK}, {TAINT.replace('NoSchedule', 'PreferNoSchedule')}", SHELF, job(pod=ON_SHELF), 'the flavor "a"'),
        (TAINT, RACK, job(pod="nodeSelector: {rack: z}"), f"error … {AT_SELECTOR} … rule out every flavor"),
        (TAINT, TAINT, workload(), None),
        (RACK, SHELF, job(8), None),
        (RACK, SHELF, job(9), f"error … {AT_SELECTOR}insufficient quota in each flavor … (a, b)"),
        (RACK, TAINT, job(5), "insufficient quota in each flavor … (a)"),
        (RACK, SHELF, job(13), "can give 12"),
    ],
)
def test_the_flavor_that_a_job_gets(a, b, manifest, expected):
    lines = findings(
        f"{NEVER} {WRONG}", manifest, LOCAL_QUEUE, queue(A_THEN_B), flavor("a", a), flavor("b", b), pools=None
    )
    assert_finds(lines, expected)


@pytest.mark.parametrize(
    ("others", "is_wrong"),
    [((SHELF, ""), True), ((SHELF, RACK), False)],
    ids=["beside a flavor for all nodes", "narrower than one"],
)
def test_a_flavor_among_several_that_the_job_asks_for(others, is_wrong):
    three = queue(group(a="nominalQuota: 4", b="", c=""))
    flavors = [flavor("a", "nodeLabels: {rack: x, row: w}"), flavor("b", others[0]), flavor("c", others[1])]
    lines = findings(WRONG, job(pod="nodeSelector: {rack: x, shelf: z}"), LOCAL_QUEUE, three, *flavors, pools=None)
    assert_finds(lines, 'the flavor "a"' if is_wrong else None)


def test_one_covered_resource_is_enough_to_need_a_flavor():
    assert_finds(
        findings(
            NEVER,
            job(),
            LOCAL_QUEUE,
            flavor("a", TAINT),
            beside=[queue(SWAPPED.replace("cpu}", "cpu, nominalQuota: 1}"))],
        ),
        "rule out every flavor",
    )


def test_the_finding_is_at_the_largest_part_of_a_job_set():
    parts = [{"template": each} for each in (workload(), job("500m"), job("100m"))]
    small = queue(group(a="nominalQuota: 200m"))
    job_set = make("jobset.x-k8s.io/v1alpha2/JobSet") | {"spec": {"replicatedJobs": parts}}
    assert_finds(findings(NEVER, job_set, LOCAL_QUEUE, small), "spec.replicatedJobs.1.template … asks for 600m")


def test_a_flavor_that_git_lacks_may_be_the_right_one():
    assert findings(NEVER, job(), LOCAL_QUEUE, queue(A_THEN_B), flavor("a", TAINT)) == []


def test_a_path_on_its_own_may_borrow_in_a_flavor():
    lines = findings(NEVER, job(9), LOCAL_QUEUE, queue(A_THEN_B), flavor("a"), flavor("b"), fragment=True)
    assert_finds(lines, "warning … in each flavor")


@pytest.mark.parametrize(
    ("labels", "pod", "expected"),
    [
        ("rack: x", ON_GPU, 'error … the flavor "a"'),
        ("topology.kubernetes.io/zone: a", ON_GPU, None),
        ("pool: gpu", "", None),
        ("rack: x", ON_RACK, None),
    ],
)
def test_the_sites_pools_tell_whether_a_flavor_has_the_jobs_nodes(labels, pod, expected):
    manifests = [workload(kind="apps/v1/DaemonSet"), job(pod=pod), LOCAL_QUEUE, queue(A_THEN_B)]
    assert_finds(findings(WRONG, *manifests, *(flavor(name, f"nodeLabels: {{{labels}}}") for name in "ab")), expected)


@pytest.mark.parametrize(
    ("flavors", "pod", "expected"),
    [
        ([flavor("a", "nodeLabels: {pool: gpu}")], "", "gpu: untolerated taint … cpu: didn't match"),
        ([flavor("a", f"nodeLabels: {{pool: gpu}}, {TOLERATES_ALL}")], "", None),
        ([flavor("a", "nodeLabels: {topology.kubernetes.io/zone: a}")], ON_CPU, None),
        ([], ON_CPU, None),
    ],
)
def test_the_scheduler_sees_the_labels_and_tolerations_that_a_flavor_adds(flavors, pod, expected):
    lines = findings("pod-fits-no-pool", job(pod=pod), beside=[LOCAL_QUEUE, queue(), *flavors], pools=BOTH_POOLS)
    assert_finds(lines, expected)


BLOCKING = configuration("waitForPodsReady: {blockAdmission: true}")


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        (BLOCKING, True),
        (BLOCKING.replace("true", "true, requeuingStrategy: {backoffLimitCount: 0}"), False),
        (BLOCKING.replace("true", "false"), False),
        (BLOCKING.replace("kueue", "other"), False),
        (BLOCKING.removesuffix("}"), False),
        (configuration("waitForPodsReady: {enable: true}"), False),
        (configuration("waitForPodsReady: {enable: true}", "v1beta1"), True),
        (configuration("waitForPodsReady: {enable: true, blockAdmission: false}", "v1beta1"), False),
        (configuration("waitForPodsReady: {blockAdmission: true}", "v1beta1"), False),
    ],
)
def test_one_job_must_not_block_admission_for_ever(text, blocks):
    rendered, own = (make("ConfigMap", name) | {"data": {"config": text}} for name in ("rendered", "own"))
    lines = findings(BLOCKED, kueue(text, rendered), own)
    places = [
        "warning Application/vision/kueue managerConfig.controllerManagerConfigYaml",
        "warning ConfigMap/vision/own data.config",
    ]
    assert [line.partition(":")[0] for line in lines] == (places if blocks else [])
