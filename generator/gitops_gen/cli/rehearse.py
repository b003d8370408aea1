"""`gitops-gen rehearse`: tries an environment on a throwaway control plane, with or without Argo CD."""

import sys
import time
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import click

from gitops_gen.cli import _findings, _options

if TYPE_CHECKING:
    from gitops_gen.model.findings import Verdict
    from gitops_gen.rehearsal.live.application import LiveApplication
    from gitops_gen.workflows.judging.subjects import CheckOptions

_ARGUMENTS = "gitops_gen.arguments"


class _Repeatable(click.Command):
    """Keeps its arguments, so that it can run itself again inside a sandbox."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)


@click.command("rehearse", cls=_Repeatable)
@_options.environment
@click.option("--argocd", is_flag=True, help="Follow bootstrap, and let a real Argo CD sync it.")
@click.option("--job", "jobs", metavar="FILE", multiple=True, help="Also try this job; each gets all the nodes.")
@click.option("-n", "--namespace", metavar="NAME", help="The namespace of jobs that name none.")
@_options.crds
@click.option("--base", metavar="REF", help="Apply this revision first, to rehearse the upgrade.")
@click.option(
    "--missing-image", "missing", metavar="PATTERN", multiple=True, help="With --argocd: these images cannot be pulled."
)
@click.option(
    "--failing-image", "failing", metavar="PATTERN", multiple=True, help="With --argocd: these exit with an error."
)
@click.option("--keep", is_flag=True, help="Leave the control plane up for a while, and print its kubeconfig.")
@click.option("--keep-minutes", type=click.FloatRange(0, 24 * 60), default=30, show_default=True, help="How long.")
@_findings.options
def command(
    environment: str,
    argocd: bool,
    jobs: tuple[str, ...],
    namespace: str | None,
    crds: tuple[str, ...],
    base: str | None,
    missing: tuple[str, ...],
    failing: tuple[str, ...],
    keep: bool,
    keep_minutes: float,
    **output: Any,
) -> None:
    """Apply an environment to a throwaway real control plane with simulated nodes."""
    from gitops_gen.clients import process
    from gitops_gen.workflows.judging.subjects import CheckOptions

    if argocd and jobs:
        raise click.UsageError("Argo CD syncs no --job. Rehearse the job without --argocd.")
    if (missing or failing) and not argocd:
        raise click.UsageError("--missing-image and --failing-image go with --argocd.")
    request, minutes = CheckOptions((environment,), jobs, crds, namespace), keep_minutes if keep else None
    with process.stopping_gently():
        if argocd:
            _under_argo_cd(request, base, missing, failing, minutes, output)
        else:
            _alone(request, base, minutes, output)


def _alone(request: "CheckOptions", base: str | None, minutes: float | None, output: dict[str, Any]) -> None:
    from gitops_gen.workflows import rehearse

    with rehearse.rehearse(request, base) as rehearsal:
        _finish(rehearsal.notes, rehearsal.verdict, [f"export KUBECONFIG={rehearsal.kubeconfig}"], minutes, output)


def _under_argo_cd(
    request: "CheckOptions",
    base: str | None,
    missing: tuple[str, ...],
    failing: tuple[str, ...],
    minutes: float | None,
    output: dict[str, Any],
) -> None:
    from gitops_gen.clients import sandbox
    from gitops_gen.reports import rehearsal as report
    from gitops_gen.workflows.live import rehearsal

    if not sandbox.is_inside():
        arguments = click.get_current_context().meta[_ARGUMENTS]
        itself = [sys.executable, "-P", "-P", "-m", "gitops_gen", "rehearse", *arguments]
        raise SystemExit(sandbox.run(itself, rehearsal.DOORS if minutes is not None else ()))

    doors = sandbox.enter()
    with ExitStack() as stack:
        with report.progress() as progress:

            def show(applications: "list[LiveApplication]") -> None:
                progress.show([report.Row(each.wave, each.name, each.state, each.is_green) for each in applications])

            options = rehearsal.Options(base, missing, failing, show, progress.say)
            result = stack.enter_context(rehearsal.rehearse(request, options))
        notes = [report.cast(*result.cast())]
        if result.happened is not None:
            notes.append(report.happenings((outcome, str(name)) for outcome, name in result.happened))
        _finish(notes, result.verdict, result.open_doors(doors) if doors else [], minutes, output)


def _finish(
    notes: list[str], verdict: "Verdict", ways_in: list[str], minutes: float | None, output: dict[str, Any]
) -> None:
    aside = output["output_format"] != "text"
    click.echo("\n".join(notes), err=aside)
    try:
        _findings.finish(verdict, **output)
    except SystemExit:  # a cluster with findings is the one most worth a look
        _keep_up(minutes, ways_in, aside)
        raise
    _keep_up(minutes, ways_in, aside)


def _keep_up(minutes: float | None, ways_in: list[str], aside: bool) -> None:
    if minutes is not None:
        with suppress(KeyboardInterrupt):
            click.echo("\n".join([f"Up for {minutes:g} minutes, or until Ctrl-C:", *ways_in]), err=aside)
            time.sleep(minutes * 60)
