"""Times `rehearse` on this repository's site, beside a control plane that is only started and stopped."""

import shlex
import sys
from pathlib import Path

import click

from benchmarks.speed import TOOL, Work, compare

PROJECT = Path(__file__).parent.parent
BARE = "from gitops_gen.rehearsal import control_plane\nwith control_plane.start(): pass"


@click.command(help=__doc__)
@click.option("--crds", metavar="DIR", help="A folder of CRDs, for charts that have not been fetched.")
@click.option("--runs", default=3, show_default=True)
def main(crds: str | None, runs: int) -> None:
    ours = Work(f"{TOOL} rehearse prod" + (f" --crds {shlex.quote(crds)}" if crds else ""), PROJECT)
    compare(
        "`rehearse prod`", ours, "a bare control plane", Work(shlex.join([sys.executable, "-c", BARE]), PROJECT), runs
    )


if __name__ == "__main__":
    main()
