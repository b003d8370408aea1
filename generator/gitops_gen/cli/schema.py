"""`gitops-gen schema`: prints the JSON Schemas that give editors completion."""

from typing import Literal

import click


@click.command("schema")
@click.argument("file", type=click.Choice(["site", "app", "kinds"]))
def command(file: Literal["site", "app", "kinds"]) -> None:
    """Print the JSON Schema of site.yaml, app.yaml or a file in kinds/, for an editor."""
    import json

    from gitops_gen.site import schema

    click.echo(json.dumps(schema.of(file), indent=2))
