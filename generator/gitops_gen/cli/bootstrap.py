"""`gitops-gen bootstrap`: prints the steps from an empty cluster to one that Argo CD runs."""

import click

from gitops_gen.cli import _options


@click.command("bootstrap")
@_options.environment
def command(environment: str) -> None:
    """Print day one: what to run, in order, before Argo CD takes over. It changes nothing."""
    from gitops_gen.workflows import bootstrap

    click.echo(bootstrap.text(_options.load_site().environment(environment)), nl=False)
