"""One page that needs no other file. Its filters are CSS alone, so it may forbid every script."""

from collections import Counter

import jinja2

from gitops_gen.model.changes import Comparison, Risk
from gitops_gen.reports.changes import outline


def render(comparison: Comparison) -> str:
    loader = jinja2.PackageLoader(__package__, ".")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.finalize = lambda value: outline.printable(value) if type(value) is str else value
    risks = Counter(change.risk for change in comparison.changes)
    return templates.get_template("page.html.j2").render(
        comparison=comparison,
        outline=outline,
        environments=sorted({change.environment for change in comparison.changes} - {""}),
        risks=[(str(risk), risks[risk]) for risk in reversed(Risk) if risks[risk]],
    )
