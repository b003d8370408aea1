"""One cause is one finding, however many environments or overlays show it."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from gitops_gen.model.findings import Finding, Verdict


def merge(verdicts: Iterable[Verdict]) -> Verdict:
    """Errors first, then in the order of the files."""
    merged = Verdict()
    for verdict in verdicts:
        merged.findings += verdict.findings
        merged.unchecked += verdict.unchecked
        merged.waived += verdict.waived
        merged.objects += verdict.objects
    return Verdict(_once(merged.findings), list(dict.fromkeys(merged.unchecked)), _once(merged.waived), merged.objects)


def _once(findings: list[Finding]) -> list[Finding]:
    by_cause: dict[Hashable, list[Finding]] = {}
    for finding in dict.fromkeys(findings):
        alike = by_cause.setdefault(_cause(finding), [])
        # Within one build of one source, two findings are two faults, however alike they read.
        index = next((index for index, each in enumerate(alike) if _is_repeat(each, finding)), None)
        if index is None:
            alike.append(finding)
        else:
            environments = tuple(dict.fromkeys(alike[index].environments + finding.environments))
            alike[index] = replace(alike[index], environments=environments)
    unique = _by_setting([finding for alike in by_cause.values() for finding in alike])
    return sorted(unique, key=lambda each: (each.severity != "error", each.origin, each.rule, each.object))


def _by_setting(findings: list[Finding]) -> list[Finding]:
    """One setting, such as an app's tag, can break many objects in the same way."""
    groups: dict[Hashable, list[Finding]] = {}
    for index, each in enumerate(findings):
        is_setting = each.object and PurePosixPath(each.origin.file).stem in ("site", "app") and each.environments
        key = (each.rule, each.severity, each.origin, each.message, each.environments) if is_setting else index
        groups.setdefault(key, []).append(each)
    merged = []
    for first, *others in groups.values():
        if others:
            also = ", ".join(each.object for each in others)
            first = replace(first, message=f"{first.message} The same goes for {also}.")
        merged.append(first)
    return merged


def _is_repeat(first: Finding, other: Finding) -> bool:
    if (first.object, first.message) == (other.object, other.message):
        return True
    if other.environments:
        return other.environments[0] not in first.environments
    return first.application != other.application


def _cause(finding: Finding) -> Hashable:
    """What is left without the names and numbers that differ from one environment to the next.

    One rule can find two faults in one field, as two policies do, and only the message tells those apart. Messages are
    compared with each other and never searched for a word, so any of them can be reworded.
    """
    kind, *names = finding.object.split("/")
    message = finding.message
    for name in sorted(filter(None, [*names, finding.application, *finding.environments]), key=len, reverse=True):
        message = re.sub(rf"\b{re.escape(name)}\b", "", message)
    return finding.rule, finding.severity, finding.origin, kind, finding.field, re.sub(r"[\d.]+", "", message)
