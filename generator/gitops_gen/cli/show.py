"""`gitops-gen show`: prints what the input comes to, and where each setting came from."""

import click

from gitops_gen.cli import _options


@click.command("show")
@_options.environment
@click.argument("name", required=False)
@click.option("--manifests", "what", flag_value="manifests", help="The objects that Argo CD would apply.")
@click.option("--images", "what", flag_value="images", help="The images that it pulls, and their mirrored addresses.")
@click.option("--prerequisites", "what", flag_value="prerequisites", help="What the site must bring.")
@click.option("--health-checks", "what", flag_value="health", help="A patch for argocd-cm of somebody else's Argo CD.")
def command(environment: str, name: str | None, what: str | None) -> None:
    """Print the settings in effect, and where each came from.

    NAME is a component, a project, an app or a pool.
    """
    from gitops_gen.reports import settings
    from gitops_gen.workflows import images, show

    env = _options.load_site().environment(environment)
    if name:
        settings.require_name(env, name)
    if what == "manifests":
        build = show.built(env, name)
        click.echo(show.manifests(build), nl=False)
        for missing in build.faults.unchecked:
            click.echo(f"Left out of {missing.object}: {missing.reason}", err=True)
    elif what == "images":
        lines, gaps = images.lines(env, show.built(env, name))
        click.echo("".join(f"{line}\n" for line in lines), nl=False)
        for gap in gaps:
            click.echo(f"Not listed: {gap}.", err=True)
    elif what == "health":
        click.echo(show.health_patch(env), nl=False)
    else:
        click.echo(show.prerequisites(env) if what else settings.as_text(env, name), nl=False)
