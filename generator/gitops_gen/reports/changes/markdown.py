"""The merge request's note.

Manifest text is untrusted. GitLab runs a line that starts with a slash as a command, and resolves mentions anywhere but
in code. So every line starts with our own text, and whatever is not a plain word is quoted as code.
"""

import re
from collections.abc import Iterable, Iterator

from gitops_gen.model.changes import Comparison, Risk
from gitops_gen.reports.changes import outline
from gitops_gen.reports.changes.outline import Entry

_SIGNS = {Risk.NONE: "🟢", Risk.RESTART: "🔵", Risk.DISRUPTIVE: "🟠", Risk.BLOCKED: "⛔", Risk.DESTRUCTIVE: "🔴"}
_PLAIN_WORD = re.compile(r"\(?(?!www\.)[A-Za-z0-9][A-Za-z0-9.'=-]*\)?[.,;:]?")
_LINES = 60
_CUT = "\n\n_Cut to fit. The HTML and JSON reports have the rest._\n"


def render(comparison: Comparison, *, max_bytes: int) -> str:
    """Cut between blocks, so never inside a fence. What matters most comes first."""
    kept, room = list[str](), max_bytes - len(_CUT)
    for block in _blocks(comparison):
        room -= len(block.encode()) + 1
        if room < 0:
            return "\n".join(kept) + _CUT
        kept.append(block)
    return "\n".join(kept) + "\n"


def _blocks(comparison: Comparison) -> Iterator[str]:
    worst = max((change.risk for change in comparison.changes), default=Risk.NONE)
    sign = "⚠️" if worst < Risk.DISRUPTIVE and comparison.unchecked else _SIGNS[worst]
    yield f"### {sign} {_prose(outline.summary(comparison))}"
    if comparison.gap:
        yield f"\n**{_prose(comparison.gap)}**"
    entries = outline.entries(comparison)
    if entries:
        yield "\n| Risk | Object | Where | What happens |\n|---|---|---|---|"
        yield from map(_row, entries)
    if comparison.command == "diff" and (stopped := comparison.reaching(Risk.BLOCKED)):
        line = _code(f"accept: {stopped[0].object}")
        yield f"\nIf a change is deliberate, add a line such as {line} to the description and start a new pipeline."
    if comparison.unchecked:
        yield "\n#### Unchecked\n"
        yield from (f"- {_code(each.object)}: {_prose(each.reason)}" for each in comparison.unchecked)
    if detailed := [entry for entry in entries if entry.change.fields]:
        yield "\n#### Fields"
        for entry in detailed:
            heading = f"{_SIGNS[entry.change.risk]} {_code(entry.change.object)} in {_where(entry)}"
            yield f"\n{heading}\n{_fence(outline.lines(entry.change))}"
    if folds := outline.folds(comparison):
        yield "\n#### Folded\n"
        yield from (f"- {_prose(fold.title)}" for fold in folds)
    yield f"\n_{_prose(outline.title(comparison))}._"


def _row(entry: Entry) -> str:
    change = entry.change
    risk, subject = f"{_SIGNS[change.risk]} {entry.label}", f"{_code(change.object)} {entry.action}"
    link = f" [Argo CD]({change.link})" if change.link else ""
    return f"| {risk} | {subject} | {_where(entry)} | {_prose(change.reason)}{link} |"


def _where(entry: Entry) -> str:
    return _prose(", ".join(entry.environments) or entry.change.application)


def _fence(all_lines: Iterable[str]) -> str:
    lines = list(all_lines)
    text = "\n".join(lines[:_LINES] + ([f"# and {len(lines) - _LINES} more lines"] if lines[_LINES:] else []))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{fence}diff\n{text}\n{fence}"


def _prose(text: str) -> str:
    """Spans that an author marked as code stay whole."""
    words = re.findall(r"`[^`]+`[.,]?(?!\S)|\S+", outline.printable(text))
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _quoted(word) for word in words)


def _quoted(word: str) -> str:
    text = word.rstrip(".,;:") or word
    return _code(text.strip("`") or text) + word[len(text) :]


def _code(text: str) -> str:
    """A backtick would end the span, and a bar the table's cell."""
    return "`" + outline.printable(text).replace("`", "'").replace("|", "\N{BROKEN BAR}") + "`"
