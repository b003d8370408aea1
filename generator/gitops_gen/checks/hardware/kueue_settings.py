"""Kueue's own configuration, which is one text in a ConfigMap or in its chart's values."""

from collections.abc import Iterator

from gitops_gen.checks.rules import Rule, check
from gitops_gen.checks.scope import Scope
from gitops_gen.errors import InputError
from gitops_gen.kube import yaml
from gitops_gen.kube.fields import find_strings, get_map, get_str
from gitops_gen.kube.objects import dig
from gitops_gen.model.findings import Finding

BLOCKS_ALL = Rule(
    "queue-blocked-by-one-job",
    "warning",
    "With `blockAdmission`, Kueue admits nothing in any queue while one admitted job is not ready. Without a limit "
    "on requeuing, a job with a mistyped image stops the cluster again and again.",
    "Set `blockAdmission: false`, or `requeuingStrategy.backoffLimitCount`.",
)
_API = "config.kueue.x-k8s.io/"
_IN_VALUES = ("managerConfig", "controllerManagerConfigYaml")
_MESSAGE = f"one job that never starts stops every queue, and is requeued for ever. {BLOCKS_ALL.fix}"


@check(BLOCKS_ALL)
def blocking(scope: Scope) -> Iterator[Finding]:
    for application in scope.build.applications:
        for chart in application.charts:
            if _blocks_for_ever(get_str(chart.values, *_IN_VALUES)):
                yield BLOCKS_ALL.in_values(application, chart, _MESSAGE, _IN_VALUES)
    for config_map in scope.judged("", "ConfigMap"):
        for at, content in () if config_map.chart == "kueue" else find_strings(config_map.manifest, "data.*"):
            if _blocks_for_ever(content):
                yield BLOCKS_ALL.at(config_map, _MESSAGE, at)


def _blocks_for_ever(content: str) -> bool:
    try:
        configuration = yaml.load(content) if _API in content else None
    except InputError:
        return False
    waiting = get_map(configuration, "waitForPodsReady")
    if get_str(configuration, "apiVersion") == f"{_API}v1beta1":  # there it is switched on, and then blocks by default
        blocks = waiting.get("enable") is True and waiting.get("blockAdmission") is not False
    else:
        blocks = waiting.get("blockAdmission") is True
    return blocks and dig(waiting, "requeuingStrategy", "backoffLimitCount") is None
