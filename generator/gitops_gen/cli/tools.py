import click


@click.group("tools")
def command() -> None:
    """The pinned programs that other commands call."""


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also the servers that only gitops-gen's own tests use.")
def install(names: tuple[str, ...], everything: bool) -> None:
    """Install them from conda-forge: by default kustomize, helm, kubectl, etcd and the Kubernetes servers."""
    from gitops_gen.clients import tools
    from gitops_gen.errors import UserError, suggest

    for name in set(names) - tools.PACKAGES.keys():
        raise UserError(f'Unknown program "{name}". {suggest(name, tools.PACKAGES)}')
    wanted = tuple(tools.PACKAGES) if everything else names or tools.EVERYDAY
    installed = tools.install(wanted)
    for package in (tools.PACKAGES[name] for name in wanted):
        state = "installed" if package in installed else "already there"
        click.echo(f"{package.name} {package.version}: {state}, in {package.prefix / 'bin'}")
