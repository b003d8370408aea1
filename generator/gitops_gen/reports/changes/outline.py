"""What every report for people says, in which order, and what it folds."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitops_gen.model.changes import Change, Comparison, Field, Risk

_ACTIONS = {
    "diff": {"add": "added", "change": "changed", "remove": "removed"},
    "drift": {"add": "missing", "change": "changed", "remove": "leftover"},
}
# These could move a terminal's cursor, start a line, or reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_LINE = 400
CONTEXT = "\N{MIDDLE DOT}"


@dataclass
class Entry:
    """A change, and every environment in which it is exactly the same."""

    change: Change
    action: str
    environments: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.change.risk} (accepted)" if self.change.accepted else str(self.change.risk)


@dataclass
class Fold:
    """Harmless changes with one reason."""

    environment: str
    reason: str
    changes: list[Change]

    @property
    def title(self) -> str:
        kinds = Counter(change.object.partition("/")[0] for change in self.changes)
        listed = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        return f"{len(self.changes)} more in {self.changes[0].application} ({listed}): {self.reason}"


def entries(comparison: Comparison, *, unfold: bool = False) -> list[Entry]:
    found: dict[str, Entry] = {}
    for change in comparison.ranked():
        if unfold or not change.noise:
            same = repr((change.object, change.action, change.reason, change.fields, change.accepted, change.link))
            entry = found.setdefault(same, Entry(change, action(comparison, change)))
            entry.environments += filter(None, [change.environment])
    return list(found.values())


def folds(comparison: Comparison) -> list[Fold]:
    found: dict[tuple[str, str, str], list[Change]] = {}
    for change in comparison.ranked():
        if change.noise:
            found.setdefault((change.environment, change.application, change.reason), []).append(change)
    return [Fold(environment, reason, changes) for (environment, _, reason), changes in sorted(found.items())]


def action(comparison: Comparison, change: Change) -> str:
    return _ACTIONS[comparison.command][change.action]


def title(comparison: Comparison) -> str:
    return f"{'Changes since' if comparison.command == 'diff' else 'Drift in'} {comparison.subject}"


def summary(comparison: Comparison) -> str:
    """It says that nothing differs only if everything was compared."""
    changes, unchecked = comparison.changes, len(comparison.unchecked)
    tail = f" {unchecked} unchecked." if unchecked else ""
    if not changes:
        nothing = "No changes" if comparison.command == "diff" else "No drift"
        return f"Nothing differs in what could be compared.{tail}" if unchecked else f"{nothing}."
    risks = Counter(change.risk for change in changes)
    gravest_first = sorted(risks, reverse=True)
    counts = ", ".join(f"{risks[risk]} {'without risk' if risk == Risk.NONE else str(risk)}" for risk in gravest_first)
    environments = sorted({change.environment for change in changes} - {""})
    where = ", ".join(environments) if len(environments) < 5 else f"{len(environments)} environments"
    accepted = sum(change.accepted for change in changes)
    total = f"{len(changes)} changes" if len(changes) > 1 else "1 change"
    if where:
        total += f" in {where}"
    if accepted:
        tail = f" {accepted} accepted.{tail}"
    return f"{total}: {counts}.{tail}"


def lines(change: Change) -> Iterator[str]:
    """The fields as a diff. Each line starts with a mark of ours, never with a manifest's text."""
    for each in change.fields:
        for line in _field_lines(each):
            is_cut = len(line) > _LONGEST_LINE
            yield printable(f"{line[:_LONGEST_LINE]}... ({len(line)} characters)" if is_cut else line)


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def _field_lines(each: Field) -> Iterator[str]:
    by = f"  (set by {each.manager})" if each.manager else ""
    if each.diff:
        yield f"# {each.path}{by}"
        for line in each.diff.split("\n"):
            yield f"{line[0].replace(' ', CONTEXT)} {line[1:]}" if line[0] in " +-" else line
    if each.before is not None:
        yield f"- {each.path}: {_value(each.before, each.after)}{by}"
    if each.after is not None:
        yield f"+ {each.path}: {_value(each.after, each.before)}{by if each.before is None else ''}"


def _value(value: object, other: object) -> str:
    """Of a long list, such as a container's arguments, only the entries that the other side lacks."""
    if isinstance(value, list) and isinstance(other, list) and len(json.dumps(value)) > _LONGEST_LINE // 4:
        shared = {json.dumps(entry, sort_keys=True) for entry in other}
        own = [entry for entry in value if json.dumps(entry, sort_keys=True) not in shared]
        if len(own) < len(value) and (own or len(value) != len(other)):
            return f"{json.dumps(own, ensure_ascii=False)} and {len(value) - len(own)} unchanged"
    bare = isinstance(value, str) and re.fullmatch(r"(?!true$|false$|[-+.\d]+$)\S+", value)
    return str(value) if bare else json.dumps(value, ensure_ascii=False)
