from typing import Literal

import click


@click.command("schema")
@click.argument("file", type=click.Choice(["site", "app"]))
def command(file: Literal["site", "app"]) -> None:
    """Print the JSON Schema of site.yaml or app.yaml, for an editor."""
    import json

    from gitops_gen.site import schema

    click.echo(json.dumps(schema.of(file), indent=2))
