"""Small clusters for the GPU, RDMA and Kueue rules. Nothing is rendered or built, so a case takes a millisecond."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gitops_gen.checks import rules
from gitops_gen.checks.scope import Scope
from gitops_gen.model.built import Application, Build, ChartUse
from gitops_gen.model.findings import Finding
from tests.support.in_memory import ORIGIN, application, bare
from tests.support.repository import Repository

GPU_POOL = (
    "gpu: {cpu: 8, memory: 8Gi, gpus: 4, count: 2, nodeSelector: {pool: gpu}, taints: [{key: nvidia.com/gpu}], "
    "fabric: roce, nics: {device: '1021', interfaces: [eth0, eth1]}}"
)
CPU_POOL = "cpu: {cpu: 4, memory: 4Gi, count: 3, nodeSelector: {pool: cpu}}"
BOTH_POOLS = f"{GPU_POOL}, {CPU_POOL}"
ON_GPU, ON_CPU = "nodeSelector: {pool: gpu}", "nodeSelector: {pool: cpu}"
IN_A_ZONE = "nodeSelector: {topology.kubernetes.io/zone: a}"
"""Whether a node has this label cannot be known."""
TOLERATES_ALL = "tolerations: [{operator: Exists}]"


def load(pools, platform="", projects="", cluster=""):
    """The environment of a site. Each argument is the inside of a flow map."""
    with TemporaryDirectory() as folder:
        repository = Repository(Path(folder).resolve()).site(f"""
            platform: {{{platform}}}
            projects: {{{projects}}}
            environments:
              prod:
                cluster: {{version: "1.34", {cluster}}}
                pools: {{{pools}}}
        """)
        return repository.load().environments["prod"]


@cache
def _with_rdma(pools, cluster):
    return load(pools, "rdma: {}", cluster=cluster)


def chart(name, values=None, *manifests, namespace="vision", owner=None):
    """An Application that installs a chart, which renders the manifests."""
    found = application(owner or name, *manifests)
    found.manifest["spec"]["destination"]["namespace"] = namespace
    found.charts = [ChartUse("https://charts.example.org", name, "1", values or {}, ORIGIN)]
    for resource in found.resources:
        resource.chart = name
    return found


def findings(rule_ids, *contents, pools=BOTH_POOLS, cluster="", beside=(), fragment=False):
    """What these rules say of some manifests and Applications: `error Kind/name spec.field: message` for each.

    With `pools=None` there is no site file. What is `beside` them is in the cluster, and not judged.
    """
    environment = None if pools is None else _with_rdma(pools, cluster)
    scope = Scope(_build(contents), "1.34", environment, [_build(beside)], fragment=fragment)
    wanted, lines = rule_ids.split(), []
    for check, its_rules in rules.registered():
        for found in check(scope) if any(rule.id in wanted for rule in its_rules) else ():
            if not isinstance(found, Finding):
                lines.append(f"unchecked {found.object}: {found.reason}")
            elif found.rule in wanted:
                lines.append(f"{found.severity} {found.object} {'.'.join(map(str, found.field))}: {found.message}")
    return lines


def _build(contents):
    applications = [each for each in contents if isinstance(each, Application)]
    manifests = [each for each in contents if not isinstance(each, Application)]
    return Build(None, [*applications, bare(*manifests)])


def affinity(*terms):
    """A required node affinity. Each term is the inside of a flow map."""
    listed = ", ".join(f"{{{term}}}" for term in terms)
    return f"nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{listed}]}}}}"


def term(key, operator, values=""):
    return f"matchExpressions: [{{key: {key}, operator: {operator}, values: [{values}]}}]"


def limits(amounts):
    return f"resources: {{limits: {{{amounts}}}}}"
