"""`gitops-gen tools`: installs the pinned programs that the other commands run."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from gitops_gen.clients.tools import Package


@click.group("tools")
def command() -> None:
    """The pinned programs that other commands call."""


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also the servers that only gitops-gen's own tests use.")
@click.option("--mirror", metavar="URL", help="Where Argo CD's releases are, with a folder such as v3.4.4 for each.")
@click.option(
    "--ca-file", type=click.Path(exists=True, dir_okay=False), help="A private certificate authority of that mirror."
)
def install(names: tuple[str, ...], everything: bool, mirror: str | None, ca_file: str | None) -> None:
    """Install them from conda-forge: by default kustomize, helm, kubectl, etcd and the Kubernetes servers.

    `argocd` is installed only by name. It brings Redis, and the makers' release of the site's Argo CD.
    """
    from pathlib import Path

    from gitops_gen.clients import tools

    if (mirror or ca_file) and "argocd" not in names:
        raise click.UsageError("--mirror and --ca-file go only with argocd.")
    packages = tools.select([*tools.FOR_TESTS, *names] if everything else names or tools.EVERYDAY)
    installed = tools.install(packages)
    for package in packages:
        _report(package, package in installed)
    if "argocd" in names:
        from gitops_gen.workflows import argocd_program

        for package, is_new in argocd_program.install(Path.cwd(), mirror, Path(ca_file) if ca_file else None):
            _report(package, is_new)


def _report(package: "Package", is_new: bool) -> None:
    state = "installed" if is_new else "already there"
    click.echo(f"{package.name} {package.version}: {state}, in {package.prefix / 'bin'}")


@command.command()
@click.argument("name", type=click.Choice(["helm3", "helm4"]))
def which(name: str) -> None:
    """Print the path of the helm of this major that other commands call."""
    from gitops_gen.clients import helm

    click.echo(helm.program(int(name.removeprefix("helm"))))
