"""Jobs and CronJobs."""

import zoneinfo
from contextlib import suppress

from gitops_gen.checks.server import values as v
from gitops_gen.checks.server.kinds.metadata import selects_its_pods
from gitops_gen.checks.server.kinds.pods import TEMPLATE_HOST_NAMES, template_mounts_resolve
from gitops_gen.checks.server.tables import (
    EVEN_EMPTY,
    REQUIRED,
    Fault,
    Faults,
    between,
    choice,
    forbidden,
    form,
    longest,
    must,
    one_of,
    quoted,
    types,
    unique,
    unless,
    when,
)
from gitops_gen.kube import cron, selectors
from gitops_gen.kube.objects import Manifest, dig

_SPEC = {"spec": REQUIRED}


def _schedule(schedule: str) -> Faults:
    if "TZ" in schedule:
        yield Fault((), "names a time zone", "Move it to timeZone.")
    elif fault := cron.fault(schedule):
        yield Fault((), f"is {quoted(schedule)}, but {fault}", 'Write it like "30 2 * * *".')


def _is_time_zone(name: str) -> bool:
    with suppress(KeyError, ValueError, OSError):
        return bool(zoneinfo.ZoneInfo(name))
    return False


def _job_name_fits(job: Manifest) -> Faults:
    """The name becomes a label of the pods, and with an index their host name."""
    name, spec = dig(job, "metadata", "name", default=""), job.get("spec", {})
    last = spec.get("completions", 0) - 1 if spec.get("completionMode") == "Indexed" else -1
    if last >= 0 and name and list(v.DNS_LABEL(f"{name}-{last}")):
        yield Fault(
            ("metadata", "name"), f'must be a DNS label with "-{last}" after it', "Shorten it, and use no dots."
        )
    if spec.get("manualSelector"):
        return
    if len(name) > 63:
        yield Fault(("metadata", "name"), f"has {len(name)} characters, more than the 63 allowed", "Shorten it.")
    labels = dig(spec, "template", "metadata", "labels", default={})
    own = {
        f"{p}{key}": value
        for p in ("", "batch.kubernetes.io/")
        for key, value in (("job-name", name), ("controller-uid", "?"))
    }
    for key in own.keys() & labels.keys():
        if name and labels[key] != own[key]:
            yield Fault(("spec", "template", "metadata", "labels", key), "is set by the server", "Remove it.")
    if not selectors.matches(spec.get("selector", {}), own):
        yield Fault(("spec", "selector"), "is set by the server unless manualSelector is true", "Remove it.")


def _failure_rules(spec: Manifest) -> Faults:
    pod = dig(spec, "template", "spec", default={})
    containers = [each.get("name") for key in ("containers", "initContainers") for each in pod.get(key, ())]
    for index, rule in enumerate(dig(spec, "podFailurePolicy", "rules", default=())):
        path = ("podFailurePolicy", "rules", index)
        if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield Fault((*path, "action"), "can be FailIndex only with backoffLimitPerIndex", "Set that.")
        if (name := dig(rule, "onExitCodes", "containerName")) is not None and name not in containers:
            yield Fault((*path, "onExitCodes", "containerName"), "names no container of the pod", "Correct the name.")


def _success_rules(spec: Manifest) -> Faults:
    completions = spec.get("completions", 1)
    for index, rule in enumerate(dig(spec, "successPolicy", "rules", default=())):
        path = ("successPolicy", "rules", index)
        if rule.get("succeededCount", 0) > completions:
            yield Fault((*path, "succeededCount"), "is more than completions", "Lower it.")
        if text := rule.get("succeededIndexes"):
            ends = [int(end) if end.isdecimal() else -1 for part in text.split(",") for end in part.split("-", 1)]
            if [-1, *ends, completions] != sorted({-1, *ends, completions}):
                yield Fault((*path, "succeededIndexes"), "must list rising indexes below completions, like 0,2-4")


TYPES = types(
    "batch.v1",
    Job=(_SPEC, _job_name_fits, {"spec": when("manualSelector", {"selector": REQUIRED}, selects_its_pods)}),
    JobSpec=(
        {
            "parallelism completions activeDeadlineSeconds ttlSecondsAfterFinished": v.NOT_NEGATIVE,
            "backoffLimit backoffLimitPerIndex maxFailedIndexes": v.NOT_NEGATIVE,
            "completionMode": (EVEN_EMPTY, one_of("NonIndexed Indexed")),
            "podReplacementPolicy": (EVEN_EMPTY, one_of("Failed TerminatingOrFailed")),
            "managedBy": (EVEN_EMPTY, v.DOMAIN_PATH, longest(63)),
            "template.spec.restartPolicy": form(
                lambda policy: policy in ("Never", "OnFailure"),
                "possible in a Job",
                "Set it to Never or OnFailure.",
            ),
        },
        when("completionMode=Indexed", {"completions": REQUIRED, "parallelism": between(0, 100_000)}),
        unless("completionMode=Indexed", {"backoffLimitPerIndex maxFailedIndexes successPolicy": forbidden}),
        when("maxFailedIndexes", {"backoffLimitPerIndex": REQUIRED}, v.ordered("maxFailedIndexes", "completions")),
        when(
            "podFailurePolicy",
            {"template.spec.restartPolicy": one_of("Never"), "podReplacementPolicy": one_of("Failed")},
        ),
        template_mounts_resolve,
        TEMPLATE_HOST_NAMES,
        _failure_rules,
        _success_rules,
    ),
    PodFailurePolicy={"rules": longest(20)},
    PodFailurePolicyRule=(
        {"action": one_of("FailJob FailIndex Ignore Count")},
        choice("onExitCodes onPodConditions"),
    ),
    PodFailurePolicyOnExitCodesRequirement=(
        {
            "operator": one_of("In NotIn"),
            "values": (unique(), must(lambda codes: codes == sorted(codes), "be in order")),
        },
        when("operator=In", {"values.*": must(bool, "not be 0")}),
    ),
    PodFailurePolicyOnPodConditionsPattern={"type": v.QUALIFIED, "status": one_of("True False Unknown")},
    SuccessPolicyRule=(choice("succeededIndexes succeededCount", most=2), {"succeededCount": v.NOT_NEGATIVE}),
    CronJob=_SPEC,
    CronJobSpec={
        "schedule": _schedule,
        "timeZone": (EVEN_EMPTY, form(_is_time_zone, "a time zone", "Write it like Europe/Berlin.")),
        "concurrencyPolicy": one_of("Allow Forbid Replace"),
        "startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit": v.NOT_NEGATIVE,
        "jobTemplate": {"spec": (REQUIRED, {"selector manualSelector": forbidden})},
    },
)
