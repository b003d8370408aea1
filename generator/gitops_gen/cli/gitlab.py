"""`gitops-gen gitlab`: the pipeline's own steps, kept here so that each job is one command."""

from typing import TextIO

import click

from gitops_gen.cli import _options


@click.group("gitlab")
def command() -> None:
    """Steps of the pipeline. They read GitLab's CI variables."""


@command.command()
@click.argument("file", type=click.File(encoding="utf-8", errors="replace"))
def note(file: TextIO) -> None:
    """Post a Markdown diff on the merge request, as one note that is updated in place.

    Without GITLAB_TOKEN it posts nothing, and passes.
    """
    from gitops_gen.workflows import merge_requests

    click.echo(merge_requests.post_note(file.read()))


@command.command()
def regenerate() -> None:
    """Render the merge request's branch, and push the result to it.

    Without GITLAB_TOKEN it pushes nothing, and passes.
    """
    from pathlib import Path

    from gitops_gen.site import reading
    from gitops_gen.workflows import merge_requests

    click.echo(merge_requests.regenerate(reading.require_root(Path.cwd())))


@command.command()
@click.option("--index", envvar="CI_NODE_INDEX", type=click.IntRange(1), default=1, show_envvar=True, help="This job.")
@click.option("--total", envvar="CI_NODE_TOTAL", type=click.IntRange(1), default=1, show_envvar=True, help="All jobs.")
def share(index: int, total: int) -> None:
    """Print the environments that fall to one of several parallel jobs.

    Those that share a cluster stay together. No job gets none, since to other commands none means all.
    """
    clusters = [env for env in _options.load_site().select(()) if env.host is env]
    ours = clusters[(index - 1) % len(clusters) :: total]
    click.echo(" ".join(env.name for host in ours for env in (host, *host.guests)))
