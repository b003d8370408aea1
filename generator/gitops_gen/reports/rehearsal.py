"""What `rehearse --argocd` shows while it runs, and what it says at the end besides its findings."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text


class Row(NamedTuple):
    wave: str
    application: str
    state: str
    is_green: bool


class Progress:
    """On a terminal, a table that turns green. In a log, a line each time that an Application's state changes."""

    def __init__(self, live: Live | None) -> None:
        self._live, self._states, self._started = live, dict[str, str](), time.monotonic()

    def say(self, words: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - self._started), 60)
        line = f"{minutes}:{seconds:02} {words}"
        if self._live:
            self._live.console.print(Text(line))
        else:
            print(line, file=sys.stderr, flush=True)

    def show(self, rows: Sequence[Row]) -> None:
        changed = [row for row in rows if self._states.get(row.application) != row.state]
        self._states = {row.application: row.state for row in rows}
        if self._live:
            self._live.update(_table(rows))
            return
        for row in changed:
            self.say(f"{row.application}: {row.state}")


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(None)
        return
    with Live(console=Console(stderr=True), refresh_per_second=2) as live:
        yield Progress(live)


def happenings(happened: Iterable[tuple[str, str]]) -> str:
    """Takes what happened, and to which object."""
    lines = []
    for outcome, pairs in groupby(sorted(happened), key=lambda pair: pair[0]):
        lines += [f"{outcome.capitalize()}:", *(f"  {name}" for _, name in pairs)]
    return "\n".join(lines) or "No object was created, restarted or removed."


def cast(real: Iterable[str], stood_in: Iterable[str]) -> str:
    return "\n".join(["Real:", *(f"  {each}" for each in real), "Stand-ins:", *(f"  {each}" for each in stood_in)])


def _order(row: Row) -> tuple[int, str]:
    try:
        return int(row.wave), row.application
    except ValueError:  # Argo CD takes it for wave 0
        return 0, row.application


def _table(rows: Sequence[Row]) -> Table:
    table = Table("Wave", "Application", "State", box=None)
    for row in sorted(rows, key=_order):
        table.add_row(
            Text(row.wave), Text(row.application), Text(row.state), style="green" if row.is_green else "yellow"
        )
    return table
