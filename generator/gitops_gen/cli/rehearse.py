import click

from gitops_gen.cli import _findings, _options


@click.command("rehearse")
@_options.environment
@click.option("--job", "jobs", metavar="FILE", multiple=True, help="Also try this job; each gets all the nodes.")
@click.option("-n", "--namespace", metavar="NAME", help="The namespace of jobs that name none.")
@_options.crds
@click.option("--base", metavar="REF", help="Apply this revision first, to rehearse the upgrade.")
@click.option("--keep", is_flag=True, help="Leave the control plane up for a while, and print its kubeconfig.")
@click.option("--keep-minutes", type=click.FloatRange(0, 24 * 60), default=30, show_default=True, help="How long.")
@_findings.options
def command(
    environment: str,
    jobs: tuple[str, ...],
    namespace: str | None,
    crds: tuple[str, ...],
    base: str | None,
    keep: bool,
    keep_minutes: float,
    strict: bool,
    output_format: str,
    reports: _findings.Reports,
) -> None:
    """Apply an environment to a throwaway real control plane with simulated nodes."""
    import time
    from contextlib import suppress

    from gitops_gen.clients import process
    from gitops_gen.workflows import rehearse
    from gitops_gen.workflows.judging.subjects import Request

    request, is_text = Request((environment,), jobs, crds, namespace), output_format == "text"
    with process.stopping_gently(), rehearse.rehearse(request, base) as rehearsal:
        click.echo("\n".join(rehearsal.notes), err=not is_text)
        try:
            _findings.finish(rehearsal.verdict, output_format, reports, strict=strict)
        finally:
            if keep:
                with suppress(KeyboardInterrupt):
                    click.echo(f"Up for {keep_minutes:g} minutes, or until Ctrl-C:", err=not is_text)
                    click.echo(f"export KUBECONFIG={rehearsal.kubeconfig}", err=not is_text)
                    time.sleep(keep_minutes * 60)
