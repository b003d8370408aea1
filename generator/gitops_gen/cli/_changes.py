"""What `diff` and `drift` share: their reports."""

import os
from typing import TYPE_CHECKING

import click

from gitops_gen.cli import _options

if TYPE_CHECKING:
    from gitops_gen.model.changes import Comparison

_FORMATS = ("text", "json", "markdown", "html")
_ENDINGS = {".txt": "text", ".json": "json", ".md": "markdown", ".html": "html"}


def _format_of(file: str) -> str:
    if not (ending := next((ending for ending in _ENDINGS if file.endswith(ending)), None)):
        raise click.BadParameter(f"{file} must end in one of {', '.join(_ENDINGS)}.")
    return _ENDINGS[ending]


options = _options.together(
    click.option("--format", "form", type=click.Choice(_FORMATS), default="text", help="What to print."),
    click.option(
        "--report",
        "files",
        metavar="FILE",
        multiple=True,
        callback=lambda ctx, option, files: {file: _format_of(file) for file in files},
        help="Also write a report, in the format of its ending: .md, .html, .json or .txt.",
    ),
    click.option("--all", "unfold", is_flag=True, help="Fold and shorten nothing in the text."),
    click.option(
        "--max-bytes", type=click.IntRange(200), metavar="N", default=800_000, help="Cut the Markdown to this size."
    ),
    click.option("--strict", is_flag=True, help="Exit 1 if anything could not be compared."),
)


def report(comparison: "Comparison", *, form: str, files: dict[str, str], unfold: bool, max_bytes: int) -> None:

    from gitops_gen.reports.changes import as_json, markdown, text

    def render(form: str) -> str:
        if form == "html":
            from gitops_gen.reports.changes import html  # slow to import

            return html.render(comparison)
        if form == "markdown":
            return markdown.render(comparison, max_bytes=max_bytes)
        return as_json.render(comparison) if form == "json" else text.render(comparison, unfold=unfold)

    for file, its_form in files.items():
        _options.save(file, click.unstyle(render(its_form)).encode())
    click.echo(render(form), nl=False, color=False if os.environ.get("NO_COLOR") else None)
