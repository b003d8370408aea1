"""Small clusters for the GPU, RDMA and Kueue rules. Nothing is rendered or built, so a case takes a millisecond."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gitops_gen.checks import rules
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import InputError
from gitops_gen.kube import yaml
from gitops_gen.model.built import Application, Build, ChartUse
from gitops_gen.model.findings import Finding
from tests.support.in_memory import ORIGIN, application, bare
from tests.support.repository import HEADER, Repository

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


def inline(text):
    """The map of which this is the inside."""
    return yaml.load(f"{{{text}}}")


def load(*arguments, **options):
    """The environment of a site. The arguments are those of `_site_text`."""
    return _load(_site_text(*arguments, **options))


def refusals(*arguments, **options):
    """What `render` refuses in such a site. Each message comes after the dotted path of the line that it points to."""
    text = _site_text(*arguments, **options)
    try:
        _load(text)
    except InputError as error:
        lines = (HEADER + text).splitlines()
        return [f"{_path_of_last(lines[: each.origin.line])}: {each.message}" for each in error.problems]
    return []


def _path_of_last(lines):
    keys = []
    for line in lines:
        depth = (len(line) - len(line.lstrip())) // 2
        keys[depth:] = [line.strip().partition(":")[0]]
    return ".".join(keys)


def prerequisites(environment):
    return "\n".join(f"{each.description} {each.object or ''}".strip() for each in environment.prerequisites)


def _site_text(pools, platform="", projects="", cluster=""):
    """Each argument is the inside of a flow map. The text has a line for each key."""
    prod = {"cluster": inline(f"version: '1.34', {cluster}"), "pools": inline(pools)}
    return yaml.dump({"platform": inline(platform), "projects": inline(projects), "environments": {"prod": prod}})


def _load(text):
    with TemporaryDirectory() as folder:
        return Repository(Path(folder).resolve()).site(text).load().environments["prod"]


@cache
def _with_rdma(pools):
    return load(pools, "rdma: {}")


def chart(name, values=None, *manifests, namespace="vision", owner=None):
    """An Application that installs a chart, which renders the manifests."""
    found = application(owner or name, *manifests)
    found.manifest["spec"]["destination"]["namespace"] = namespace
    found.charts = [ChartUse("https://charts.example.org", name, "1", values or {}, ORIGIN)]
    for resource in found.resources:
        resource.chart = name
    return found


def findings(rule_ids, *contents, pools=BOTH_POOLS, environment=None, beside=(), fragment=False):
    """What these rules say of some manifests and Applications: `error Kind/name spec.field: message` for each.

    The site has these pools and `rdma`, or is the `environment`; with `pools=None` there is none.
    What is `beside` them is in the cluster, and not judged.
    """
    if not environment and pools is not None:
        environment = _with_rdma(pools)
    scope = Scope(_build(contents), "1.34", environment, [_build(beside)], fragment=fragment)
    wanted, lines = rule_ids.split(), []
    for check, its_rules in rules.registered():
        for found in check(scope) if any(rule.id in wanted for rule in its_rules) else ():
            if not isinstance(found, Finding):
                lines.append(f"unchecked {found.object}: {found.reason}")
            elif found.rule in wanted:
                lines.append(f"{found.severity} {found.object} {'.'.join(map(str, found.field))}: {found.message}")
    return lines


def assert_finds(lines, expected):
    """`expected` is None for silence, or parts of the only line with ` … ` between them. No part starts in a word."""
    assert len(lines) == (expected is not None), lines
    for part in expected.split(" … ") if expected else ():
        assert re.search(rf"(?<!\w){re.escape(part.strip())}", lines[0]), lines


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
