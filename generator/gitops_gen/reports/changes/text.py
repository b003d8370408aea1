"""For a terminal or a job's log. The colours are plain escape codes, which the command strips where they don't suit."""

from collections.abc import Iterator

from gitops_gen.model.changes import Comparison, Risk
from gitops_gen.reports.changes import outline
from gitops_gen.reports.changes.outline import printable

_BOLD, _DIM, _YELLOW = "1", "2", "33"
_RISKS = {Risk.NONE: "32", Risk.RESTART: "36", Risk.DISRUPTIVE: "1;33", Risk.BLOCKED: "1;35", Risk.DESTRUCTIVE: "1;31"}
_MARKS = {"+": "32", "-": "31", "@": "36"}
_LINES = 24


def render(comparison: Comparison, *, unfold: bool = False) -> str:
    return "\n".join(_lines(comparison, unfold)) + "\n"


def _lines(comparison: Comparison, unfold: bool) -> Iterator[str]:
    yield _paint(outline.summary(comparison), _BOLD)
    if comparison.gap:
        yield _paint(comparison.gap, _YELLOW)
    for entry in outline.entries(comparison, unfold=unfold):
        change, where = entry.change, ", ".join(entry.environments) or entry.change.application
        yield ""
        risk, name = _paint(entry.label, _RISKS[change.risk]), _paint(change.object, _BOLD)
        yield f"{risk}  {name} {entry.action} in {printable(where)}"
        yield from (f"  {printable(text)}" for text in (change.reason, change.link) if text)
        lines = list(outline.lines(change))
        yield from (f"    {_paint(line, _MARKS.get(line[0], _DIM))}" for line in (lines if unfold else lines[:_LINES]))
        if lines[_LINES:] and not unfold:
            yield _paint(f"    and {len(lines) - _LINES} more lines; --all shows them", _DIM)
    if not unfold and (folds := outline.folds(comparison)):
        yield from ("", _paint("Folded; --all shows them:", _BOLD))
        yield from (f"  {printable(fold.title)}" for fold in folds)
    if comparison.unchecked:
        yield from ("", _paint("Unchecked:", _YELLOW))
        yield from (printable(f"  {each.object}: {each.reason}") for each in comparison.unchecked)


def _paint(text: str, code: str) -> str:
    return f"\x1b[{code}m{printable(text)}\x1b[0m"
