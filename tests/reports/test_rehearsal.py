import io

from rich.console import Console
from rich.live import Live

from gitops_gen.reports import rehearsal
from gitops_gen.reports.rehearsal import Row


def test_a_log_gets_a_line_for_each_change_of_state(capsys):
    with rehearsal.progress() as progress:
        for state in ("syncing", "syncing", "Synced, Healthy"):
            progress.show([Row("0", "web", state, False), Row("1", "db", "syncing", False)])
    printed = capsys.readouterr()
    assert [line.partition(" ")[2] for line in printed.err.splitlines()] == [
        "web: syncing",
        "db: syncing",
        "web: Synced, Healthy",
    ]
    assert printed.out == ""


def test_a_terminal_gets_a_table_in_the_order_of_the_waves():
    screen = io.StringIO()
    with Live(console=Console(file=screen), auto_refresh=False) as live:
        rehearsal.Progress(live).show([Row(wave, "[red]", "syncing", False) for wave in ("10", "-1", "x", "2", "-2")])
    rows = [line.split()[:2] for line in screen.getvalue().splitlines()[1:]]
    assert rows == [[wave, "[red]"] for wave in ("-2", "-1", "x", "2", "10")]


def test_happenings_are_grouped_by_outcome():
    happened = [("pruned", "Service/a/b"), ("created", "Job/a/c"), ("pruned", "Deployment/a/b")]
    assert rehearsal.happenings(happened) == "Created:\n  Job/a/c\nPruned:\n  Deployment/a/b\n  Service/a/b"
    assert rehearsal.happenings([]) == "No object was created, restarted or removed."


def test_the_real_programs_are_named_apart_from_the_stand_ins():
    assert rehearsal.cast(["Vault"], ["Kueue", "GitLab"]) == "Real:\n  Vault\nStand-ins:\n  Kueue\n  GitLab"
